// Runs test/host/*.test.ts, or those whose names hold one of the arguments, inside a real extension host.
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { profileArguments, quietSettings, writeSettings } from '../launch/code-server.mjs';
import { findDesktop } from '../launch/desktop.mjs';
import { example, launch, root } from '../launch/project.mjs';
import { isolatedEnv } from '../support/editor-env';
import { makeFolder, removeFolders } from '../support/folders';

// Inside the repository, so that the editor takes the tests for Darn's own code and they can load its packages.
const bundles = join(root, '.vscode-test', 'host');

void launch(async () => {
  if (!existsSync(join(root, 'dist', 'extension.js'))) throw new Error('Run "npm run build" first.');
  await bundle(process.argv.slice(2));
  const [workspace, profile] = [join(makeFolder(), 'example'), makeFolder()];
  const result = process.env.DARN_TEST_RESULT ?? join(profile, 'result.json');
  cpSync(example, workspace, { recursive: true });
  writeSettings(profile, quietSettings);
  try {
    await runTests({
      vscodeExecutablePath: (await findDesktop()) ?? join(root, 'test', 'launch', 'as-desktop.mjs'),
      extensionDevelopmentPath: [root, ...furtherExtensions()],
      extensionTestsPath: join(bundles, 'suite.js'),
      extensionTestsEnv: { ...(await isolatedEnv()), DARN_TEST_RESULT: result },
      launchArgs: [workspace, ...profileArguments(profile)],
    });
    // A host that was killed and a suite that is empty both exit with 0.
    if (!existsSync(result) || JSON.parse(readFileSync(result, 'utf8')).passed === 0)
      throw new Error('The extension host ended without passing a test.');
    return 0;
  } finally {
    removeFolders();
  }
});

async function bundle(wanted: string[]) {
  const tests = readdirSync(__dirname).filter(
    (name) => name.endsWith('.test.ts') && (wanted.length === 0 || wanted.some((part) => name.includes(part))),
  );
  rmSync(bundles, { recursive: true, force: true });
  await build({
    entryPoints: ['suite.ts', ...tests].map((name) => join(__dirname, name)),
    outdir: bundles,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', 'mocha'],
    define: { 'import.meta.url': '__filename' },
    logLevel: 'warning',
  });
}

function furtherExtensions() {
  const folder = join(__dirname, 'extensions');
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
