import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from './support/compile';

const ROOT = join(__dirname, '..');
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

function examplesIn(page: string) {
  const blocks = [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```ts\n([^]*?)^```/gm)];
  return blocks.map(([, code], index) => [`${page.replace('/', '-')}-${index + 1}.ts`, code ?? '']);
}

const examples = Object.fromEntries(PAGES.flatMap(examplesIn));
// One program for all, since loading the libraries' types takes most of the time.
const errors = compile({ ...examples, 'canary.ts': 'const wrong: string = 1;' }, [
  join(__dirname, 'types/mistakes.ts'),
]);

test('the compiler does report errors', () => {
  expect(errors.filter((error) => error.includes('canary.ts'))).toHaveLength(1);
});

test('each mistake fails to compile, and its mended twin compiles', () => {
  expect(errors.filter((error) => error.includes('mistakes.ts'))).toEqual([]);
});

test("the docs' examples compile", () => {
  expect(Object.keys(examples).length).toBeGreaterThan(5);
  expect(errors.filter((error) => error.includes('.md-'))).toEqual([]);
});
