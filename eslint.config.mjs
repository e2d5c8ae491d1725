import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// A folder of lib/ imports only from imports/ and from the folders before it.
const layers = [
  ...['manifest', 'gotemplate', 'secrets', 'compare', 'expand', 'fleet', 'report', 'checks', 'diff', 'drift', 'graph'],
  ...['io', 'synth', 'vault', 'argocd', 'flux', 'rke2', 'proxmox', 'importer', 'testing', 'operations', 'cli'],
];
const pureLayers = layers.slice(0, layers.indexOf('io'));

const layerZones = layers.map((layer, index) => ({
  target: `lib/${layer}`,
  from: '.',
  except: ['node_modules', 'imports', ...layers.slice(0, index + 1).map((allowed) => `lib/${allowed}`)],
  message: 'A folder of lib/ imports only from the folders before it; see docs/architecture.md.',
}));
const exampleZone = {
  target: ['main.ts', 'charts'],
  from: ['lib/*/**', 'imports/**'],
  message: 'The example uses the public API only: import from cdk8s-gitops.',
};

export default defineConfig(
  { ignores: ['build/', 'dist/', 'imports/'] },
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { process: 'readonly', console: 'readonly' } },
  },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.strictTypeChecked, importX.flatConfigs.typescript],
    languageOptions: { parserOptions: { projectService: true } },
    settings: { 'import-x/resolver-next': [createTypeScriptImportResolver({ project: 'tsconfig.json' })] },
    rules: {
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allow: ['Param'], allowNumber: true }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones: [...layerZones, exampleZone] }],
      'import-x/order': [
        'error',
        {
          groups: ['builtin', ['external', 'internal'], 'parent', ['sibling', 'index']],
          alphabetize: { order: 'asc' },
          'newlines-between': 'never',
        },
      ],
    },
  },
  {
    files: pureLayers.map((layer) => `lib/${layer}/**`),
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(cdk8s|constructs|(node:)?(fs|child_process))(/|$)',
              message: 'The folders before io/ work on plain manifests and are handed their readers.',
            },
          ],
        },
      ],
    },
  },
  {
    files: ['test/**/*.ts'],
    extends: [ts.configs.disableTypeChecked],
    rules: {
      '@typescript-eslint/consistent-type-assertions': 'off',
      '@typescript-eslint/explicit-function-return-type': 'off',
    },
  },
);
