import { hasCredentials } from './detect';

const URL_START = /\b[a-z][a-z\d+]{0,20}:\/\/([^/\s"'`]+)@/gi;
// `${PASSWORD}`, `$(PASSWORD)`, `$PASSWORD`, `{{ .password }}` and `<password>` stand for a value that is filled in later.
const REFERENCE = /\$[{(]|\{\{|<[^<>]*>|(^|:)\$[A-Z_\d]+$/;

/** Any text, with `***` for the credentials of each URL in it. */
export function maskUrls(text: string): string {
  return text.replace(URL_START, (start, user: string) =>
    hasCredentials(start.replace(/@(?=.)/g, '_')) && !REFERENCE.test(user)
      ? start.replace(`//${user}`, '//***')
      : start,
  );
}

/** A mistyped argument that is safe to quote. Nobody has encoded it, so its password may hold any character. */
export function maskArgument(argument: string): string {
  const start = argument.indexOf('://') + '://'.length;
  if (start < '://'.length) return argument.replace(/^[^/:@]*:[^/]*@/, '***@');
  const rest = argument.slice(start).replace(/^.*@/s, '***@');
  return argument.slice(0, start) + rest.replace(/\?.*/s, '?***');
}
