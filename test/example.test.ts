import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { filesIn, ROOT, tempDir } from './support/fleet';

const committed = filesIn(join(ROOT, 'dist'));
const run = (args: string[], env: object) =>
  execFileSync(process.execPath, args, { cwd: ROOT, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });

test('dist/ is what main.ts synthesizes', () => {
  const outdir = tempDir();
  run([require.resolve('tsx/cli'), 'main.ts'], { CDK8S_OUTDIR: outdir });
  expect(filesIn(outdir)).toEqual(committed);
}, 60_000);

test('cdk8s synth gives the same output', () => {
  const outdir = join(tempDir(), 'dist');
  run([join(ROOT, 'node_modules/cdk8s-cli/bin/cdk8s'), 'synth', '--output', outdir], { CDK8S_CHECK_UPGRADE: 'false' });
  expect(filesIn(outdir)).toEqual(committed);
}, 60_000);
