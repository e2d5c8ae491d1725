const VAULT_PLACEHOLDER = /<path:[^#>]+#[^>]+>/;

// A user name alone is no secret over SSH (git@host), but over HTTP it is how tokens are often passed.
const URL_CREDENTIALS = /^\s*(https?:\/\/[^/@\s]{20,}|[a-z][\w+.-]*:\/\/[^/:@\s]*:[^/@\s]+)@/i;

/** The first argocd-vault-plugin placeholder in a text. */
export function vaultPlaceholderIn(text: string): string | undefined {
  return VAULT_PLACEHOLDER.exec(text)?.[0];
}

/** True for a URL with a password, or with a user name as long as a token. */
export function hasCredentials(url: string): boolean {
  return URL_CREDENTIALS.test(url) && vaultPlaceholderIn(url) === undefined;
}

/** A URL that is safe to print. */
export function withoutUserInfo(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//***@');
}
