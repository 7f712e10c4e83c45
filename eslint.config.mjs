import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { noCircles } from './test/lint/no-circles.mjs';

const surfaces = ['extension', 'cli', 'mcp'];
const middle = ['pipeline', 'providers', 'repair', 'workspace', 'lessons', 'verdict'];

/** Imports point downward, and only the extension knows the editor. */
function layer(files, forbidden) {
  const paths = [{ name: 'vscode', message: 'Only src/extension may import vscode.' }];
  const patterns = [{ regex: `^\\.\\.?/(.*/)?(${forbidden.join('|')})/`, message: 'Imports point downward.' }];
  return { files: [files], rules: { 'no-restricted-imports': ['error', { paths, patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.js', '**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['test/**'], languageOptions: { globals: globals.mocha } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { darn: { rules: { 'no-circles': noCircles } } },
    rules: {
      'darn/no-circles': 'error',
      eqeqeq: 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  layer('src/**', ['extension']),
  layer('src/core/**', surfaces),
  layer('src/core/workers/**', [...surfaces, 'run']),
  middle.map((own) => layer(`src/core/${own}/**`, [...surfaces, 'run', 'workers', ...middle.filter((m) => m !== own)])),
  layer('src/core/base/**', [...surfaces, 'run', 'workers', ...middle]),
  layer('src/core/diagnosis/**', [...surfaces, 'run', 'workers', ...middle]),
  { files: ['src/extension/**'], rules: { 'no-restricted-imports': 'off' } },
  {
    files: surfaces.map((surface) => `src/${surface}/**`),
    rules: {
      // This rule, unlike the one above, also sees import() and types.
      'no-restricted-syntax': [
        'error',
        {
          selector: `:matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType) > Literal[value=/^[.\\x2f]+core\\x2f/]`,
          message: 'A surface reaches the core only through its front door, src/core/index.ts.',
        },
      ],
    },
  },
);
