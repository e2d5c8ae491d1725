// Input past each stated limit, given to the real command with a small heap.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { application, folderWith, list, numbered, set } from '../support/manifests';
import { quickBuild, tryRun } from './lab';

const { bin } = quickBuild();
const rows = (count: number) => ({
  list: { elements: numbered('', count).map((name) => ({ [`key${count}`]: name })) },
});
const bomb = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`).join(
  '',
);

const LIMITS: [string, () => string | object[], RegExp][] = [
  ['file size', () => '#'.repeat(257 * 2 ** 20), /256 MiB/],
  ['values', () => `[${'1,'.repeat(5e6)}]`, /5,000,000 values/],
  ['one huge document with an anchor', () => `&a [${'1,'.repeat(1e6)}]`, /1,000,000 tokens/],
  ['many documents', () => '---\n'.repeat(300_000), /200,000 documents/],
  ['nesting', () => '['.repeat(100_000), /200 levels/],
  ['aliases', () => `a0: &a0 x\n${bomb}`, /Aliases repeat more than the limit/],
  [
    'generated Applications',
    () => [set('s', [{ matrix: { generators: [rows(500), rows(501)] } }])],
    /200,000 Applications/,
  ],
  [
    'rows',
    () => [set('s', [{ matrix: { generators: [rows(2000), rows(2001)] } }])],
    /limit of [\d,]+ (rows|Applications)/,
  ],
  [
    "a template's steps",
    () => [set('s', [list('a')], { name: '{{range 1000000000000}}{{end}}' })],
    /limit of \d+ steps/,
  ],
  [
    "a template's output",
    () => [set('s', [list('a')], { name: '{{repeat 1000000000 "a"}}' })],
    /limit of \d+ characters/,
  ],
];

const COMMANDS: ((folder: string) => string[])[] = [
  (folder) => ['expand', folder],
  (folder) => ['check', folder],
  (folder) => ['graph', folder, '--offline'],
  (folder) => ['diff', folderWith({}), folder],
];

const importing = (folder: string) => ['import', folder, '--out', join(folderWith({}), 'fleet')];

/** It is ended after 20 s of CPU time. Elapsed time would depend on the other tests that run. */
function command(args: string[]) {
  const limited = ['-c', 'ulimit -t 20 && exec "$@"', 'sh'];
  return tryRun('sh', [...limited, process.execPath, '--max-old-space-size=512', bin, ...args]);
}

test.each(LIMITS)('%s', (_, content, limit) => {
  const folder = folderWith({ 'big.yaml': content() });
  for (const args of [...COMMANDS, importing]) {
    const { status, stdout, stderr } = command(args(folder));
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(limit) });
    expect(stderr).toContain('big.yaml');
  }
});

test('link loops end', () => {
  const folder = folderWith({ 'a/web.yaml': [application('web')] });
  symlinkSync(folder, join(folder, 'a/up'));
  symlinkSync('self.yaml', join(folder, 'self.yaml'));
  for (const args of COMMANDS) expect(command([...args(folder), '--repo', folder]).status).toBeLessThan(2);
});
