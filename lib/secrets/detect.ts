import { placeholderIn } from './placeholder';

// A user name alone is no secret over SSH (git@host), but over HTTP it is how tokens are often passed.
const URL_CREDENTIALS = /^\s*(https?:\/\/[^/@\s]{20,}|[a-z][\w+.-]*:\/\/[^/:@\s]*:[^/@\s]+)@/i;

/** True for a URL with a password, or with a user name as long as a token. */
export function hasCredentials(url: string): boolean {
  return URL_CREDENTIALS.test(url) && placeholderIn(url) === undefined;
}

/** A URL that is safe to print. */
export function withoutUserInfo(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//***@');
}
