// Argo CD's half of bench/expand.ts, which names a folder that holds the set and takes the answer.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ArgoCd } from './lab';

const folder = process.env.EXPAND_BENCH_DIR ?? '';

(folder ? test : test.skip)(
  'Argo CD generates the set of the benchmark',
  async () => {
    const set = JSON.parse(readFileSync(join(folder, 'set.json'), 'utf8'));
    const argoCd = await ArgoCd.start({ apiServer: true, controllers: false });
    try {
      const seconds = [];
      let applications;
      for (let run = 0; run < Number(process.env.EXPAND_BENCH_RUNS); run++) {
        const start = performance.now();
        applications = await argoCd.generate(set);
        seconds.push((performance.now() - start) / 1000);
      }
      expect(applications?.length).toBeGreaterThan(0);
      writeFileSync(join(folder, 'argo-cd.json'), JSON.stringify({ seconds, applications }));
    } finally {
      await argoCd.stop();
    }
  },
  900_000,
);
