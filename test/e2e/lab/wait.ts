import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

const POLL_INTERVAL_MS = 400;

/**
 * Polls until the condition returns exactly `true`. Whatever else it returns or throws is the observation that a
 * timeout reports, so write `() => phase() === 'Succeeded' || phase()`.
 */
export async function waitFor(description: string, condition: () => unknown, timeoutMs = 60_000): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const observed = await observe(condition);
    if (observed === true) return;
    if (Date.now() >= deadline) {
      const last = inspect(observed, { depth: 6 });
      throw new Error(`Timed out after ${timeoutMs / 1000} s waiting for ${description}. Last observed: ${last}`);
    }
    await sleep(POLL_INTERVAL_MS);
  }
}

async function observe(condition: () => unknown): Promise<unknown> {
  try {
    return await condition();
  } catch (error) {
    return String(error);
  }
}
