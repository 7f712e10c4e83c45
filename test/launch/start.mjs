// `npm start`: Darn in an editor, on a copy of the example. With --headless, `darn fix` on that copy.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quietSettings, startCodeServer, writeSettings } from './code-server.mjs';
import { findDesktop, hasDisplay } from './desktop.mjs';
import { build, cachePath, example, install, launch, must, npm, root, run, vsix } from './project.mjs';

const NO_MODEL_EXIT = 10;
const NEXT = 'The example has a failing test. Press F1 and run "Darn: Fix Failing Tests".';
const NO_MODEL = `
No model could be used, and there is no terminal to choose one in. Do one of these, then start again:
  - download a small one that runs on this machine:  node dist/cli.js models install --yes
  - name one, with its provider's key set:           npm start -- --headless --model provider/model`;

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
  const status = run(process.execPath, [join(root, 'dist', 'cli.js'), 'fix', ...args], { cwd });
  if (status === NO_MODEL_EXIT && !process.stdin.isTTY) console.error(NO_MODEL);
  return status;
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
