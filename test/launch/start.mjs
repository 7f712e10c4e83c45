// `npm start`: Darn in an editor, on a copy of the example. With --headless, `darn fix` on that copy.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quietSettings, startCodeServer, writeSettings } from './code-server.mjs';
import { findDesktop, hasDisplay } from './desktop.mjs';
import { build, cachePath, example, install, launch, must, npm, root, run, vsix } from './project.mjs';

const NEXT = 'The example has a failing test. Press F1 and run "Darn: Fix Failing Tests".';
const NO_MODEL = `No model is chosen, and there is no terminal to choose one in, so a small open one is installed on this machine.
To use another, stop this and name it: npm start -- --headless --model provider/model`;

await launch(async () => {
  const args = process.argv.slice(2);
  const isHeadless = args.includes('--headless');
  if (!isHeadless && args.length > 0) throw new Error('Usage: npm start [-- --headless [options of darn fix]]');
  install();
  if (isHeadless) return fixInTerminal(args.filter((arg) => arg !== '--headless'));
  const desktop = await findDesktop();
  return desktop ? openDesktop(desktop) : serve();
});

function fixInTerminal(args) {
  build();
  const cwd = copyExample();
  const cli = join(root, 'dist', 'cli.js');
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !process.env.CI && !args.includes('--json');
  if (!canAsk && lacksModel(cli, args)) {
    console.error(NO_MODEL);
    const status = run(process.execPath, [cli, 'models', 'install', '--yes'], { cwd, stdio: ['ignore', 2, 2] });
    if (status !== 0) return status;
  }
  return run(process.execPath, [cli, 'fix', ...args], { cwd });
}

function lacksModel(cli, args) {
  if (args.some((arg) => /^(?:-[mh]|--model|--help|--dry-run)/.test(arg))) return false;
  const { stdout } = spawnSync(process.execPath, [cli, 'models', '--json'], { encoding: 'utf8' });
  return JSON.parse(stdout.trim().split('\n').at(-1)).result?.models.length === 0;
}

/** Darn is loaded into this one window and not installed, so the user's own editor, with its models, stays as it is. */
function openDesktop(executable) {
  build();
  const args = [`--extensionDevelopmentPath=${root}`, '--new-window', copyExample()];
  // A copy that was only unpacked lacks the rights that Chromium's sandbox needs.
  if (process.platform === 'linux' && executable.startsWith(cachePath())) args.push('--no-sandbox');
  console.log(NEXT);
  return run(executable, args, { stdio: 'ignore', env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined } });
}

async function serve() {
  must(npm('run package'), 'Darn could not be packaged.');
  const [profile, password] = [mkdtempSync(join(tmpdir(), 'darn-editor-')), randomBytes(12).toString('hex')];
  writeSettings(profile, quietSettings);
  const server = await startCodeServer({ profile, vsix, password, args: ['--disable-workspace-trust'] });
  process.once('exit', () => rmSync(profile, { recursive: true, force: true, maxRetries: 5 }));
  const address = server.address(copyExample());
  console.log(`\nEditor:   ${address}\nPassword: ${password}\n\n${NEXT}\nCtrl+C stops the editor.`);
  if (hasDisplay()) {
    const opener = spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [address], { stdio: 'ignore' });
    opener.on('error', () => console.log('Open the address in a browser.'));
  }
  const [status] = await server.ended;
  return status ?? 1;
}

/** The copy stays after the end, so that the fix can be read. */
function copyExample() {
  const folder = join(mkdtempSync(join(tmpdir(), 'darn-')), 'example');
  cpSync(example, folder, { recursive: true });
  console.error(`The example is copied to ${folder}`);
  return folder;
}
