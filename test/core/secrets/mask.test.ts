import { parse } from 'yaml';
import type { JsonMap } from '../../../lib/core/manifest/json';
import { Masker, maskMessage, maskObject, secretsIn } from '../../../lib/core/secrets/mask';
import { NAMED, NAMES, TOKENS, UNNAMED } from './plants';

const S = 'hunter2-planted';
const secret = (body, metadata = {}) => ({ apiVersion: 'v1', kind: 'Secret', metadata, ...body });
const ARGO = { labels: { 'argocd.argoproj.io/secret-type': 'repository' } };
const schemaOf = (password: JsonMap) => ({ schema: { openAPIV3Schema: { properties: { password } } } });

test("a repository's address stays readable though a Secret holds it, and another address does not", () => {
  const [url, hook] = ['https://git.example.com/orchard/deploy.git', 'https://push.example.com/orchard/alerts'];
  const set = { kind: 'ApplicationSet', spec: { generators: [{ git: { repoURL: url } }] } };
  const masker = new Masker([secret({ stringData: { url, hook } }), set]);
  expect(masker.message(`Add ${url}, or ${hook}`)).toBe(`Add ${url}, or ***`);
});

test.each<[string, JsonMap]>([
  ['stringData', secret({ stringData: { anything: S } })],
  ['data', secret({ data: { anything: btoa(S) } })],
  ['data of the wrong shape', secret({ data: [{ a: S }], stringData: S })],
  ["a repository's password", secret({ stringData: { password: S } }, ARGO)],
  ["a repository's URL, encoded", secret({ data: { url: btoa(`https://u:${S}@example.com`) } }, ARGO)],
  ['the last-applied copy', { metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': S } } }],
  ['an annotation that repeats the data', secret({ data: { a: btoa(S) } }, { annotations: { note: `was ${S}` } })],
  ['a Secret among Helm values', { extraObjects: [secret({ stringData: { a: S } })] }],
  ['a field by its name', { auth: { adminPassword: S, apiKey: S, tokens: [S], SECRET_KEY_BASE: S } }],
  ['an alias of a map', { values: `base: &base\n  db: ${S}\nsecrets: *base\n` }],
  ['a merged map', { values: `base: &base\n  db: ${S}\nsecrets:\n  <<: *base\n` }],
  ['an anchor that holds itself', { values: `secrets: &a\n  db: ${S}\n  more: *a\n` }],
  ["a rule of Redis's ACL", { acl: `user default on ~* >${S} +@all` }],
  ["PgBouncer's list of users", { userlist: `"app" "${S}"\n` }],
  ['a map of users below auth', { auth: { users: { admin: S } } }],
  ['a map of secrets', { secrets: { database: S } }],
  ['a variable', { env: [{ name: 'DB_PASS', value: S }] }],
  [
    'a value that starts with a hyphen',
    { command: `db --password -${S} --token --${S}!`, args: ['--token', `--${S}!`] },
  ],
  ['flags', { args: [`--api-token=${S}`, '--password', S] }],
  ['a URL', { note: `see postgres://app:${S}@db/app` }],
  ['a URL whose password holds a slash', { note: `see postgres://app:a/b+${S.replace('-', '_')}=@db/app` }],
  ['YAML in a string', { values: `auth:\n  password: |\n    ${S}\nenv:\n- name: TOKEN\n  value: ${S}2\n` }],
  ['JSON in a string', { config: JSON.stringify({ a: { bearerToken: S } }) }],
  ['a map of users of whom one has no password', { auth: { users: { a: S, b: null } } }],
  ['the same in JSON', { config: JSON.stringify({ auth: { users: { a: S, b: null } } }) }],
  ['a map of secrets in JSON', { config: JSON.stringify({ secrets: { database: S } }, null, 2) }],
  ['the first of two equal keys in JSON', { config: `{"secrets": {"database": "${S}"}, "secrets": {}}` }],
  ['a template in a string', { patch: `{{ if .a }}\npassword: "${S}"\n{{ end }}` }],
  ["a default in a CRD's schema", schemaOf({ default: S })],
  ["a URL in a CRD's description", schemaOf({ description: `As in https://me:${S}@example.com` })],
  ['a random value, encoded for a URL', { result: 'aB3%2BxK9mQ2%2FzR7tLp4W8vN1c%3D' }],
  ['an INI file', { ini: `[db]\npassword = two words ${S}\n` }],
  ['a private key', { pem: `-----BEGIN OPENSSH PRIVATE KEY-----\n${S}\n-----END OPENSSH PRIVATE KEY-----` }],
  ['a token of a known form', { note: `glpat-${S}-0123456789` }],
])('masks %s', (_, object) => {
  const shown = JSON.stringify(maskObject(object));
  expect(shown).toContain('***');
  for (const form of [S, btoa(S), btoa(`https://u:${S}@example.com`)]) expect(shown).not.toContain(form);
});

test.each<[string, JsonMap]>([
  ['placeholders', secret({ stringData: { password: '<path:kv/data/a#password>' } })],
  ["a repository's address", secret({ stringData: { url: 'https://example.com/a.git', type: 'git' } }, ARGO)],
  ['names of Secrets', { secret: { secretName: 'a', items: [{ key: 'b', path: 'c' }] }, existingSecret: 'd' }],
  ['a key of an ExternalSecret', { secretKey: 'password', remoteRef: { key: 'a' } }],
  ['references', { password: '{{ .password }}', clientSecret: '$dex.github.secret', token: '${TOKEN}' }],
  ['names and roles of users', { auth: { users: ['admin'] }, rbac: { users: { admin: 'editor' } } }],
  ['a port before a digest', { image: 'oci://registry:5000/web@sha256:0a' }],
  ['an encoded query', { result: '%3Ca+href%3D%22x%22%3E%26%3C%2Fa%3E+b' }],
  ['a quoted name and count', { result: '"web" "3"' }],
  ['a switch in nginx.conf', { conf: 'http {\n  server_tokens off;\n}' }],
  ['what a script reads from a file', { run: 'export PASSWORD="$(< "${FILE}")"\ncurl -f --user me:$(< $FILE) host' }],
  ["a CRD's schema", schemaOf({ description: 'The password to use', format: 'int64', required: ['tokenRef'] })],
  ['switches', { createToken: true, automountServiceAccountToken: 'false', bypass: 'all' }],
])('shows %s', (_, object) => {
  expect(secretsIn(object)).toEqual([]);
});

test.each(Object.entries(NAMED))('masks %s under every name', (_, plant) => {
  const leaks = NAMES.filter((name) => JSON.stringify(maskObject(plant(name, S))).includes('planted'));
  expect(leaks).toEqual([]);
});

test.each(Object.entries(UNNAMED))('masks %s', (_, plant) => {
  const shown = JSON.stringify(maskObject(plant(S)));
  expect(shown).toContain('***');
  expect(shown).not.toContain('planted');
});

test.each(Object.entries(TOKENS))('masks a token in prose: %s', (_, token) => {
  expect(new Masker().message(`It has "${token('planted')}".`)).not.toContain('planted');
});

test.each([
  'passwordPolicy: {minLength: 12, mode: strict}',
  'tokenTTL: 5m',
  'maxTokens: 100000',
  'token: {enabled: true, ttl: 1h30m}',
  'secretName: db-7f9g8h6k5m',
  'existingSecret: db',
  'existingSecretPasswordKey: password2',
  'adminPasswordKey: admin-password',
  'passwordFile: /run/secrets/db',
  'imagePullSecrets: [{name: registry}]',
  'secretKeyRef: {name: db, key: password}',
  'key: tls.crt',
  'tolerations: [{key: node-role.kubernetes.io/control-plane, value: gpu, effect: NoSchedule}]',
  'topologyKey: topology.kubernetes.io/zone',
  `image: ghcr.io/example/token-service:1.2@sha256:${'0a1b'.repeat(16)}`,
  'image: external-secrets:v0.9.1',
  `checksum/secret: ${'0a1b'.repeat(16)}`,
  `targetRevision: ${'0a1b'.repeat(10)}`,
  'token: $slack-token',
  'clientSecret: $githubSecret',
  'contact: mailto:ops@example.com',
  'password: $__env{GF_PASSWORD}',
  'password: "{{ .password }}" # from the row',
  'authorization: Bearer ${TOKEN}',
  'tokenUrl: https://example.com/oauth/token',
  'repoURL: git@example.com:team/secrets.git',
  'external-secrets: {replicaCount: 2, logLevel: info}',
  'argocd.argoproj.io/secret-type: repository',
  'conf: proxy_pass http://web:80;',
  'command: login --password-stdin --user robot',
  'command: psql --password -h db --password --host=db',
  'description: Basic authentication for the password reset page',
  'policy: p, role:ci, applications, get, */*, allow',
])('shows %s, as data and as text', (line) => {
  expect(secretsIn([parse(line), `a: {{env}}\n${line}\n`])).toEqual([]);
});

test("masks a Secret's value in other objects, but no ordinary word or name", () => {
  const stringData = { a: S, user: 'postgres', port: '5432', namespace: 'shop-production' };
  const other = { metadata: { namespace: 'shop-production' }, chart: 'postgres', port: 5432, note: `is ${S}.` };
  expect(new Masker([secret({ stringData }), other]).object(other)).toEqual({ ...other, note: 'is ***.' });
});

test('is quick on many secrets and many texts', () => {
  const texts = Array.from({ length: 10_000 }, (_, index) => `${S}-${index}-end`);
  const started = process.cpuUsage();
  const masker = new Masker([], texts);
  expect(new Set(texts.map((text) => masker.text(`a ${text}`)))).toEqual(new Set(['a ***']));
  expect(process.cpuUsage(started).user).toBeLessThan(3e6);
});

test('keeps the rest of a text', () => {
  const values = `replicas: 2\npassword: ${S}\nimage: web\n`;
  expect(maskObject({ values })).toEqual({ values: 'replicas: 2\npassword: ***\nimage: web\n' });
});

test("masks a server's message that quotes a value", () => {
  expect(maskMessage(`Invalid value: "${btoa(S)}"`, secret({ stringData: { a: S } }))).toBe('Invalid value: "***"');
});

test.each([
  'a',
  'key=',
  'a:',
  'a://a:',
  'mysql ',
  '{{',
  '[',
  ' ',
  'key: {',
  'a:\n ',
  '$(',
  '--key ',
  'password=',
  'token: "',
  '-----BEGIN PRIVATE KEY',
  'eyJ',
  'secret',
])('is quick on many "%s"', (part) => {
  const started = process.cpuUsage();
  maskObject({ text: `${part.repeat(20_000)} token` });
  expect(process.cpuUsage(started).user).toBeLessThan(2e6);
});

test('a text past the limit on nesting is masked whole', () => {
  const values = `secrets: ${'['.repeat(20_000)}${S}${']'.repeat(20_000)}\n`;
  expect(maskObject({ values })).toEqual({ values: '***' });
});

test.each(['LOG_TOKENS', 'LOG_STREAM'])('%s does not make the parser print a text', (name) => {
  const spies = [jest.spyOn(console, 'log').mockImplementation(), jest.spyOn(console, 'dir').mockImplementation()];
  process.env[name] = '1';
  try {
    expect(maskObject({ values: `secrets:\n  db: ${S}\n` })).toEqual({ values: 'secrets:\n  db: ***\n' });
    for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  } finally {
    Reflect.deleteProperty(process.env, name);
    for (const spy of spies) spy.mockRestore();
  }
});

test.each([
  ['erlangCookie', 'secretcookievalue'],
  ['ADMIN_PSWD', 'sunshine'],
  ['SNMP_COMMUNITY', 'sunshine'],
  ['password', '$ecret4you'],
])('%s: %s is masked', (name, value) => {
  expect(maskObject({ [name]: value })).toEqual({ [name]: '***' });
});
