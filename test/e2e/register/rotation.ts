import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, waitFor } from '../lab';
import { afterStep, type Downstream, type Site } from './site';

export const BIN = ['--import', require.resolve('tsx'), require.resolve('../../../lib/cli/bin.ts')];

/** The calls of a rotation up to its switch are: get, get, create, get, auth, patch. */
export const [PROVED, SWITCHED] = [5, 6];

/** Starts a rotation, and holds it after a step until the returned function is called. */
export async function pausedRotation(site: Site, cluster: Downstream, step: number) {
  const { env, steps } = afterStep(step, 'until [ -e "$STEPS.resume" ]; do sleep 0.1; done');
  const result = site.cli(['register', cluster, '--rotate', '--timeout=200'], env);
  await waitFor(`step ${step}`, () => steps().length === step || steps());
  return () => {
    writeFileSync(`${env.STEPS}.resume`, '');
    return result;
  };
}

/**
 * Kills a rotation after its first call, the next after its second, and so on until one has nothing left to write.
 * Nothing is cleaned up in between. Returns the last call of each, and whether the hub then held a valid token.
 */
export async function killAtEveryStep(site: Site, cluster: Downstream) {
  const outcomes: { call: string | undefined; signal: string; works: boolean }[] = [];
  const tokens = new Set<string>();
  // Other cases synthesize meanwhile, and an unfinished output is refused.
  const dist = scratchDir('dist');
  cpSync(site.dist, dist, { recursive: true });
  for (let step = 1; step <= SWITCHED || outcomes.at(-1)?.call !== 'auth'; step++) {
    const { env, steps } = afterStep(step, 'kill -9 "$COMMAND"');
    const command = [process.execPath, ...BIN, 'register', cluster, '--rotate', `--dist=${dist}`];
    const child = spawn('sh', ['-c', 'COMMAND=$$ exec "$@"', 'sh', ...command], {
      // The user's TMPDIR is searched for secrets, and is no place for the compiler's cache.
      env: { ...site.env, ...env, TMPDIR: join(site.home, '..') },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const [, signal] = await once(child, 'exit');
    const held = site.hubConfig(cluster).bearerToken;
    const valid = Object.values(site.tokensOn(site[cluster]));
    valid.forEach((token) => tokens.add(token));
    // The server's cache would accept a revoked token for a while, so its Secret must exist too.
    outcomes.push({ call: steps().at(-1), signal, works: valid.includes(held) && site.accepts(site[cluster], held) });
    if (signal === null) break;
  }
  return { outcomes, tokens };
}
