import type { Host } from './invocation';

const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\u001b[K';

/** Runs `work`, which may say how far it is. On a terminal, a long run shows that in one line, erased at the end. */
export function withProgress<T>({ stderr, env }: Host, work: (show: (status: string) => void) => T): T {
  if (stderr.isTTY !== true || env.TERM === 'dumb') return work(() => undefined);
  const start = Date.now() + QUIET_MS;
  let next = start;
  try {
    return work((status) => {
      if (Date.now() < next) return;
      next = Date.now() + REDRAW_MS;
      stderr.write(`${ERASE_LINE}${status}`);
    });
  } finally {
    if (next !== start) stderr.write(ERASE_LINE);
  }
}
