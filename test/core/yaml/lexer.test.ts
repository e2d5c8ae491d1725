import { devDependencies } from '../../../package.json';

test('yaml is pinned to one version, since its private methods are wrapped', () => {
  expect(devDependencies.yaml).toMatch(/^\d+\.\d+\.\d+$/);
});

test.each([
  'parseFlowCollection',
  'parseQuotedScalar',
  'parseBlockScalar',
  'pushToIndex',
  'charAt',
  'pushTag',
  'pushUntil',
])('a lexer without %s is refused by name', (name) => {
  jest.isolateModules(() => {
    const { Lexer } = jest.requireActual<{ Lexer: typeof Function }>('yaml');
    Reflect.deleteProperty(Lexer.prototype, name);
    expect(() => jest.requireActual('../../../lib/core/yaml/reader/lexer')).toThrow(`has no ${name}`);
  });
});
