import { join, relative } from 'node:path';
import { Application, ApplicationSet, Cluster, type CustomRule, Manifest, SecretValue, suppress } from 'cdk8s-gitops';
import { application, applicationSet, SOURCE } from '../../analysis/checks/samples';
import { writeFiles } from '../../analysis/checks/support';
import { findingsOf, newChart, placesOf, ROOT, spec } from '../../support/fleet';
import { runCli } from '../../support/run-cli';

const misspelt = (option: string, annotations = '{}') => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: web, namespace: argocd, annotations: ${annotations} }
spec:
  project: default
  source: { repoURL: 'https://git.example.com/a.git', path: web }
  destination: { name: in-cluster }
  syncPolicy:
    automated:
      ${JSON.stringify(option)}: true
`;

async function check(folder: string, ...args: string[]) {
  const { code, stdout } = await runCli(['check', folder, '--format', 'json', ...args]);
  return { code, ...JSON.parse(stdout) };
}

test('the example is clean', async () => {
  expect(await check(join(ROOT, 'dist'), '--complete')).toMatchObject({ code: 0, findings: [] });
});

test('JSON has each finding at the line of its field, and what could not be checked', async () => {
  const git = { repoURL: SOURCE.repoURL, revision: 'main', files: [{ path: '*.json' }] };
  const folder = writeFiles({
    'a.yaml': misspelt('selfheal'),
    'b.yaml': [applicationSet({ generators: [{ git }] })],
    'c.yaml': '{{ a }}: [',
  });
  const object = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', namespace: 'argocd', name: 'web' };
  expect(await check(folder)).toEqual({
    code: 1,
    findings: [
      {
        rule: 'schema-violation',
        severity: 'error',
        message: 'There is no field "selfheal".',
        fix: expect.stringContaining('"selfHeal"'),
        object,
        field: '/spec/syncPolicy/automated/selfheal',
        origin: { file: join(folder, 'a.yaml'), line: 10 },
      },
    ],
    unresolved: [
      expect.objectContaining({
        object: { ...object, kind: 'ApplicationSet' },
        reason: expect.stringContaining(SOURCE.repoURL),
      }),
      expect.objectContaining({ object, field: '/spec/source/repoURL' }),
    ],
    skipped: [expect.objectContaining({ file: join(folder, 'c.yaml') })],
  });
});

test('a warning exits 0, and a missing path 2', async () => {
  const folder = writeFiles([application({ syncPolicy: { syncOptions: ['Prune=True'] } })]);
  expect(await runCli(['check', folder])).toEqual({
    code: 0,
    stdout: expect.stringMatching(
      /^warning \[sync-option-unknown\] at .*fleet\.yaml:\d+ \(Application argocd\/web\)\n/,
    ),
    stderr: expect.stringMatching(
      /^unresolved: .*\nChecked 1 manifest: 0 errors, 1 warning in what could be seen\. Not checked:\n- the objects of 1 of 1 Application, .*\n$/,
    ),
  });
  expect(await runCli(['check', join(folder, 'absent')])).toMatchObject({ code: 2, stdout: '' });
});

describe("users' text stays text", () => {
  const name = 'a,b: 100% [c].yaml';
  const folder = writeFiles({ [name]: misspelt('x\n::error::%0A\u001b[2J[a](b){0}') });
  const output = async (format: string) => (await runCli(['check', folder, '--format', format])).stdout;

  test('on a terminal', async () => {
    const text = await output('text');
    expect(text.trimEnd().split('\n')).toHaveLength(4);
    expect(text).not.toContain('\u001b');
  });

  test('in an annotation', async () => {
    const [line, ...others] = (await output('github')).trimEnd().split('\n');
    expect(others).toEqual([expect.stringMatching(/^::notice .*title=unresolved::/)]);
    expect(line).toContain('/a%2Cb%3A 100%25 [c].yaml,line=10,title=schema-violation::Application argocd/web');
    expect(line).toContain('::error::%250A');
  });

  test('in SARIF', async () => {
    const [{ results, tool }] = JSON.parse(await output('sarif')).runs;
    expect(tool.driver.rules).toContainEqual(expect.objectContaining({ id: 'schema-violation' }));
    expect(results).toMatchObject([
      {
        ruleId: 'schema-violation',
        level: 'error',
        message: { text: expect.stringContaining('\\[a\\](b){{0}}') },
        locations: [
          {
            physicalLocation: {
              artifactLocation: { uri: `file://${folder}/${encodeURIComponent(name)}` },
              region: { startLine: 10 },
            },
          },
        ],
      },
    ]);
  });
});

test.each([
  ['A newer Argo CD has this field.', []],
  ['true', ['suppression-invalid', 'schema-violation']],
])('the suppression %j leaves %j', async (reason, rules) => {
  const folder = writeFiles({
    'a.yaml': misspelt('later', JSON.stringify({ 'suppress.cdk8s-gitops/schema-violation': reason })),
  });
  expect((await check(folder)).findings).toMatchObject(rules.map((rule) => ({ rule })));
});

test('the record carries suppressions and unsafePlainText from synthesis to the command', async () => {
  const { app, chart } = newChart();
  suppress(new Application(chart, 'web', { ...spec, project: 'absent' }), {
    rule: 'project-undefined',
    reason: 'Soon.',
  });
  const credentials = {
    bearerToken: SecretValue.unsafePlainText('s3cret'),
    caData: SecretValue.unsafePlainText(btoa('-----BEGIN CERTIFICATE-----\nY2E=\n-----END CERTIFICATE-----\n')),
  };
  new Cluster(chart, 'prod', { server: 'https://prod.example.com', credentials });
  app.synth();
  expect(await check(relative('.', app.outdir), '--complete')).toMatchObject({ code: 0, findings: [] });

  const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
  const stringData = { url: SOURCE.repoURL, username: 'ci', password: 'hunter2' };
  new Manifest(chart, 'repo', {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: 'argocd', labels },
    stringData,
  });
  expect(placesOf(app)).toEqual(['credential-plaintext apps/repo /stringData/password']);
});

describe('a rule of your own', () => {
  const noDefault: CustomRule = {
    id: 'no-default',
    severity: 'error',
    check: (object, report) => {
      if (object.get('/spec/project') === 'default')
        report({ field: '/spec/project', message: 'Not that one.', fix: 'Choose.' });
    },
  };
  const source = `[{ id: 'no-default', severity: 'error', check: ${String(noDefault.check)} }]`;
  const run = (module: string) => {
    const folder = writeFiles({ 'set.yaml': [applicationSet()], 'rules.cjs': module });
    return runCli(['check', folder, '--rules', join(folder, 'rules.cjs')]);
  };

  test('sees generated Applications in synthesis, and can be suppressed', () => {
    const { app, chart } = newChart({ rules: [noDefault] });
    const set = new ApplicationSet(chart, 'set', {
      generators: [{ clusters: {} }],
      template: { metadata: { name: '{{name}}' }, spec },
    });
    expect(findingsOf(app)).toMatchObject([
      {
        rule: 'no-default',
        field: '/spec/template/spec/project',
        origin: { construct: 'apps/set' },
        message: expect.stringContaining('"in-cluster"'),
      },
    ]);
    suppress(set, { rule: 'no-default', reason: 'A trial.' });
    expect(findingsOf(app)).toEqual([]);
  });

  test('cannot take the id of a built-in one', () => {
    expect(placesOf(newChart({ rules: [{ ...noDefault, id: 'set-refused' }] }).app)).toEqual([
      'construct-invalid  /rules/0/id',
    ]);
  });

  test.each([
    [`module.exports = ${source}`, 1, '"web-a" and 1 more: Not that one.'],
    [`exports.rules = ${source}`, 1, 'error [no-default]'],
    ["exports.rules = [{ id: 'a', severity: 'warning', check: async () => {} }]", 1, 'cannot be asynchronous'],
    ["exports.rules = [{ id: 'a', severity: 'high', check() {} }]", 2, 'rules.0.severity: Give "error" or "warning".'],
    ['exports.rules = [', 2, 'rules.cjs:1: The rules cannot be loaded'],
  ])('from module %#', async (module, code, text) => {
    const result = await run(module);
    expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(text)]);
  });
});
