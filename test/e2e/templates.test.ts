// What real Argo CD generates from typed templates.
import {
  ApplicationSet,
  type ApplicationSetProps,
  Cluster,
  Generators,
  type Params,
  suppress,
  Template,
  type TypedGenerator,
} from 'cdk8s-gitops';
import { parse } from 'yaml';
import { newChart, source, spec, written } from '../support/fleet';
import { ArgoCd, GitRepository } from './lab';

let argo: ArgoCd;
let git: { repoURL: string; revision: string };

beforeAll(async () => {
  const repository = new GitRepository();
  repository.write(
    'teams/a/Web_1/config.json',
    '{"team": {"name": "a"}, "account": 123456789012, "charts": [{"chart": "x"}, {"chart": "y"}]}',
  );
  repository.commit('Add a team');
  git = { repoURL: repository.url, revision: 'main' };
  argo = await ArgoCd.start({ apiServer: true, controllers: false });

  const { app, chart } = newChart();
  new Cluster(chart, 'prod', {
    server: 'https://prod.example.com',
    access: false,
    labels: { environment: 'production', 'example.com/zone': 'eu' },
  });
  argo.hub.apply(...written(app).objects);
});
afterAll(() => argo?.stop());

async function generate<const G extends readonly TypedGenerator[]>(props: ApplicationSetProps<G>) {
  const { app, chart } = newChart();
  suppress(chart, { rule: 'object-duplicate', reason: 'One name serves for every generator that is tried.' });
  new ApplicationSet(chart, 'set', props);
  return argo.generate(written(app).object('ApplicationSet', 'set'));
}

/** The Helm values of each generated Application. */
async function valuesFrom<Row>(generator: TypedGenerator<Row>, values: (p: Params<Row>) => object) {
  const applications = await generate({
    generators: [generator],
    template: (p) => ({
      metadata: { name: 'x' },
      spec: { ...spec, source: { ...source, helm: { valuesObject: values(p as Params<Row>) } } },
    }),
  });
  return applications.map((application) => {
    const { helm } = application.spec.source as { helm: { values?: string; valuesObject?: object } };
    return helm.valuesObject ?? parse(helm.values ?? '');
  });
}

const AWKWARD = 'a: "b" #\n{{ c }} \\ <é>';
const rows = Generators.list([
  {
    name: 'A_b',
    text: AWKWARD,
    count: 1000000,
    live: false,
    limits: { cpu: 0.5, list: [1] },
    mixed: 1000000,
    'odd-key': 'x',
    only: false,
  },
  { name: 'c', text: 'true', count: 2, live: true, limits: { cpu: 2, list: [2] }, mixed: 'two', 'odd-key': 'y' },
]);

test('parameters keep their types in Helm values', async () => {
  expect(
    await valuesFrom(rows, (p) => ({
      text: p.text,
      count: p.count,
      live: p.live,
      deep: [{ limits: p.limits }],
      [`key-${p.name}`]: null,
      fixed: '0755',
    })),
  ).toEqual([
    {
      text: AWKWARD,
      count: 1000000,
      live: false,
      deep: [{ limits: { cpu: 0.5, list: [1] } }],
      'key-A_b': null,
      fixed: '0755',
    },
    { text: 'true', count: 2, live: true, deep: [{ limits: { cpu: 2, list: [2] } }], 'key-c': null, fixed: '0755' },
  ]);
});

test.each([false, true])('text is right, also beside a typed value: %s', async (typed) => {
  const values = await valuesFrom(rows, (p) => ({
    joined: `${p.count}/${p.live}/${p.mixed}/${p['odd-key']}/${p.limits.list[0]}`,
    braces: `{${p.name}}`,
    literal: Template.literal(`{{ .Release.Name }} \`${p.name}\` {{- end }}\r\n`),
    ...(typed && { count: p.count }),
  }));
  expect(values).toMatchObject([
    { joined: '1000000/false/1000000/x/1', braces: '{A_b}', literal: '{{ .Release.Name }} `A_b` {{- end }}\r\n' },
    { joined: '2/true/two/y/2' },
  ]);
});

test('defaults, conditions and pipelines', async () => {
  const values = await valuesFrom(rows, (p) => ({
    only: Template.optional(p, 'only', true),
    many: Template.equals(p.count, 1000000),
    logic: Template.or(
      Template.and(p.live, Template.equals(p.name, 'c')),
      Template.not(Template.equals(p.live, p.live)),
    ),
    branch: Template.when(p.live, { hosts: [`${p.name}.example.com`], size: 1e20, none: null }, {}),
    piped: Template.pipe(`${p.name}-${p.count}`, 'normalize', ['replace', '-', '.'], ['trunc', 5]),
    list: Template.pipe(p.limits.list, ['join', ','], 'quote'),
    raw: Template.raw(`len ${p.name} | add 1`, 0),
  }));
  expect(values).toEqual([
    { only: false, many: true, logic: false, branch: {}, piped: 'a.b.1', list: '"1"', raw: 4 },
    {
      only: true,
      many: false,
      logic: true,
      branch: { hosts: ['c.example.com'], size: 1e20, none: null },
      piped: 'c.2',
      list: '"2"',
      raw: 2,
    },
  ]);
});

test('every step of a pipeline is a function of Argo CD', async () => {
  const [values] = await valuesFrom(rows, (p) => ({
    case: [
      Template.pipe(p.name, 'lower', 'title'),
      Template.pipe(p.name, 'upper'),
      Template.pipe('aB', 'kebabcase'),
      Template.pipe('aB', 'snakecase'),
      Template.pipe(p.name, 'slugify'),
    ],
    path: [Template.pipe('a/b', 'base'), Template.pipe('a/b', 'dir')],
    trim: Template.pipe(' (xay) ', 'trim', ['trimAll', '()'], ['trimPrefix', 'x'], ['trimSuffix', 'y']),
    code: [
      Template.pipe('a', 'b64enc'),
      Template.pipe('a', 'sha256sum', ['trunc', 4]),
      Template.pipe('', ['default', p.name]),
    ],
    data: [
      Template.pipe(p.limits.list, 'toJson', ['indent', 1]),
      Template.pipe(p.limits.list, 'toYaml', ['nindent', 1]),
    ],
  }));
  expect(values).toEqual({
    case: ['A_b', 'A_B', 'a-b', 'a_b', 'a-b'],
    path: ['b', 'a'],
    trim: 'a',
    code: ['YQ==', 'ca97', 'A_b'],
    data: [' [1]', '\n - 1'],
  });
});

test('clusters supply what their types promise', async () => {
  const selected = Generators.clusters({
    selector: { matchExpressions: [{ key: 'example.com/zone', operator: 'Exists' }] },
    values: (c) => ({ host: `${c.name}.test` }),
  });
  expect(
    await valuesFrom(selected, (p) => ({
      all: [p.name, p.nameNormalized, p.server, p.project, p.metadata.labels['example.com/zone'], p.values.host],
    })),
  ).toEqual([{ all: ['prod', 'prod', 'https://prod.example.com', '', 'eu', 'prod.test'] }]);
  expect(
    await valuesFrom(Generators.clusters(), (p) => ({
      [p.name.toString()]: Template.optional(p, ['metadata', 'labels', 'environment'], 'none'),
    })),
  ).toEqual([{ prod: 'production' }, { 'in-cluster': 'none' }]);
  expect(await valuesFrom(Generators.clusters({ flatList: true }), (p) => ({ first: p.clusters[0].name }))).toEqual([
    { first: 'prod' },
  ]);
});

test('Git generators supply what their types promise, and a matrix chains them', async () => {
  const folders = Generators.gitDirectories({
    ...git,
    directories: [{ path: 'teams/*/*' }],
    pathParamPrefix: 'folder',
    values: { a: '1' },
  });
  const examples = [{ team: { name: '' }, account: 0, charts: [{ chart: '' }] }];
  const matrix = Generators.matrix(folders, ({ folder }) =>
    Generators.gitFiles({ ...git, files: [{ path: `${folder.path.path}/*.json` }], examples, values: { b: '2' } }),
  );
  const values = await valuesFrom(matrix, (p) => ({
    folder: [p.folder.path.basename, p.folder.path.basenameNormalized, p.folder.path.segments[1]],
    file: [p.path.filename, p.path.filenameNormalized, p.team.name, `${p.account}`],
    values: [p.values.a, p.values.b],
  }));
  expect(values).toEqual([
    { folder: ['Web_1', 'web-1', 'a'], file: ['config.json', 'config.json', 'a', '123456789012'], values: ['1', '2'] },
  ]);

  const files = Generators.gitFiles({ ...git, files: [{ path: '**/config.json' }], examples });
  const charts = Generators.matrix(files, (file) =>
    Generators.listFromYaml(Template.pipe(file.charts, 'toJson'), [{ chart: '' }]),
  );
  expect(await valuesFrom(charts, (p) => ({ chart: p.chart }))).toEqual([{ chart: 'x' }, { chart: 'y' }]);
});

test('a merge overrides rows, and a selector filters them', async () => {
  const merged = Generators.merge(['name'], rows, Generators.list([{ name: 'c', count: 5, extra: 'yes' }])).where({
    matchLabels: { live: 'true' },
  });
  expect(await valuesFrom(merged, (p) => ({ count: p.count, extra: Template.optional(p, 'extra', 'no') }))).toEqual([
    { count: 5, extra: 'yes' },
  ]);
});

test("a patch sets booleans and whole blocks, and a generator's template overrides the set's", async () => {
  const applications = await generate({
    generators: [rows.withTemplate((p) => ({ spec: { destination: { namespace: p['odd-key'] } } }))],
    template: (p) => ({ metadata: { name: p['odd-key'] }, spec }),
    templatePatch: (p) =>
      Template.when(
        p.live,
        { spec: { revisionHistoryLimit: p.count, syncPolicy: { automated: { prune: p.live } } } },
        {},
      ),
  });
  expect(applications.map((application) => application.spec)).toEqual([
    { ...spec, destination: { name: 'in-cluster', namespace: 'x' } },
    {
      ...spec,
      destination: { name: 'in-cluster', namespace: 'y' },
      revisionHistoryLimit: 2,
      syncPolicy: { automated: { prune: true } },
    },
  ]);
});
