// Whole-process CPU time and peak memory of synthesis, beside stock cdk8s. Each figure is the median of five runs.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const RUNS = 5;

const CASES = [
  { name: 'stock cdk8s', library: 'stock', applications: 10_000, charts: 1, fresh: true },
  { name: 'into an existing output', library: 'ours', applications: 10_000, charts: 1, fresh: false },
  { name: 'into an empty output', library: 'ours', applications: 10_000, charts: 1, fresh: true },
  { name: '50 chained charts', library: 'ours', applications: 10_000, charts: 50, fresh: false },
  { name: 'a chained chart each', library: 'ours', applications: 10_000, charts: 10_000, fresh: false },
  { name: '5,000 Applications', library: 'ours', applications: 5_000, charts: 1, fresh: false },
  { name: '50,000 Applications', library: 'ours', applications: 50_000, charts: 1, fresh: false },
];

function measure({ library, applications, charts, fresh }: (typeof CASES)[number], outdir: string): number[] {
  if (fresh) rmSync(outdir, { recursive: true, force: true });
  const args = [join(__dirname, 'synth-app.js'), library, outdir, String(applications), String(charts)];
  // Loading extra certificates would add to every start.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  return execFileSync(process.execPath, args, { env, encoding: 'utf8' }).split(' ').map(Number);
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

const scratch = mkdtempSync(join(tmpdir(), 'gitops-bench-'));
try {
  // The cases take turns, so that a busy spell slows them alike. The first round only fills the outputs.
  const rounds = Array.from({ length: RUNS + 1 }, () =>
    CASES.map((each, index) => measure(each, join(scratch, String(index)))),
  ).slice(1);
  const figure = (index: number, column: number): number =>
    median(rounds.map((round) => round[index]?.[column] ?? NaN));
  const rows = CASES.map(({ name }, index) => ({
    case: name,
    'CPU s': figure(index, 0).toFixed(2),
    'of stock': (figure(index, 0) / figure(0, 0)).toFixed(2),
    MiB: figure(index, 1).toFixed(0),
  }));
  console.table(rows);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
