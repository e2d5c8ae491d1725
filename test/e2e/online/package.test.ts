// The package as users get it, installed outside the checkout.
import { cpSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { filesIn, ROOT } from '../../support/fleet';
import { GitRepository, run, scratchDir } from '../lab';

const BODY = `
const source = { repoURL: 'https://git.example.com/apps.git', path: 'web' };
const destination = { name: 'in-cluster', namespace: 'web' };
const app = new GitOpsApp({ outdir: process.argv[2] });
new Application(new Chart(app, 'apps'), 'web', { project: 'default', source, destination });
app.synth();
`;
const ESM = `import { Chart } from 'cdk8s';\nimport { GitOpsApp, Application } from 'cdk8s-gitops';${BODY}`;
const PROGRAMS = {
  'main.cjs': `const { Chart } = require('cdk8s');\nconst { GitOpsApp, Application } = require('cdk8s-gitops');${BODY}`,
  'main.mjs': ESM,
};

/** The working tree as a repository of its own, so that uncommitted changes are tested too. */
function snapshot() {
  const repository = new GitRepository();
  const paths = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT }).split('\0');
  for (const path of paths.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, path), join(repository.dir, path));
  repository.commit('Snapshot');
  return repository;
}

function tarball() {
  const { dir } = snapshot();
  symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'));
  return join(dir, run('npm', ['pack', '--silent'], { cwd: dir }).trim());
}

describe.each([
  ['a tarball', tarball],
  ['a Git URL', () => `git+${snapshot().url}`],
])('installed from %s', (_, locate) => {
  let cwd: string;

  beforeAll(() => {
    cwd = scratchDir('consumer');
    writeFileSync(join(cwd, 'package.json'), '{"private": true}');
    run('npm', ['install', '--prefer-offline', locate(), 'cdk8s', 'constructs'], { cwd });
  });

  test.each(Object.entries(PROGRAMS))('%s synthesizes', (name, program) => {
    writeFileSync(join(cwd, name), program);
    run(process.execPath, [name, `${name}.out`], { cwd });
    const manifest = filesIn(join(cwd, `${name}.out`))['in-cluster/apps/4-application.argocd.web.yaml'];
    expect(parse(manifest ?? '')).toMatchObject({
      metadata: { name: 'web', namespace: 'argocd' },
      spec: { source: { path: 'web' } },
    });
  });

  test('its declarations compile, and still refuse a mistake', () => {
    writeFileSync(join(cwd, 'main.mts'), ESM);
    cpSync(join(ROOT, 'test/types/mistakes.ts'), join(cwd, 'mistakes.cts'));
    const options = [
      '--noEmit',
      '--strict',
      '--module',
      'node20',
      '--types',
      'node',
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
    ];
    expect(
      run(process.execPath, [require.resolve('typescript/bin/tsc'), ...options, 'main.mts', 'mistakes.cts'], { cwd }),
    ).toBe('');
  });
});
