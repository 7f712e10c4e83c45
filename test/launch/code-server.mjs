import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { cachePath, firstFound, onPath, run } from './project.mjs';

const VERSION = '4.114.0';
const MISSING = `code-server was not found and could not be installed. Do one of these:
  - install micromamba, which then fetches code-server ${VERSION} from conda-forge;
  - install code-server and put it on PATH, or give its path in DARN_CODE_SERVER.
code-server does not run on Windows: use WSL there.`;

/** Keeps the editor off the network and its window clear. */
export const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'telemetry.telemetryLevel': 'off',
  'extensions.ignoreRecommendations': true,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
};

/**
 * Starts code-server on loopback, with all its state in `profile`. Only tests may leave out the password.
 * Gives its `origin`, the `address` at which it opens a folder or a workspace file, `ended` and `stop`.
 */
export async function startCodeServer({ profile, vsix, password, env = process.env, args = [] }) {
  const [program, ...entry] = findCodeServer();
  mkdirSync(profile, { recursive: true });
  const config = join(profile, 'config.yaml');
  const auth = password ? `auth: password\npassword: "${password}"` : 'auth: none';
  writeFileSync(config, `bind-addr: 127.0.0.1:0\n${auth}\n`, { mode: 0o600 });
  const common = [...entry, '--config', config, ...profileArguments(profile)];
  const options = { env: { ...env, EXTENSIONS_GALLERY: '{}', XDG_DATA_HOME: profile } };
  // These would hand the work to the editor whose terminal this is, or override the file above.
  for (const name of ['VSCODE_IPC_HOOK_CLI', 'PORT', 'PASSWORD', 'HASHED_PASSWORD']) delete options.env[name];
  if (vsix) await promisify(execFile)(program, [...common, '--install-extension', vsix, '--force'], options);

  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened'];
  const server = spawn(program, [...common, ...quiet, ...args], { ...options, detached: true, stdio: 'pipe' });
  const ended = once(server, 'exit');
  const endGroup = () => {
    try {
      process.kill(-server.pid, 'SIGKILL');
    } catch {
      // It has ended by itself.
    }
  };
  // A signal to this process does not reach a detached group, and by default skips the exit event.
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  const leave = () => process.exit(130);
  process.once('exit', endGroup);
  for (const signal of signals) process.once(signal, leave);
  const origin = await listening(server, ended);
  return {
    origin,
    ended,
    address: (path) =>
      `${origin}/?${path?.endsWith('.code-workspace') ? 'workspace=' : path ? 'folder=' : 'ew='}${encodeURIComponent(path ?? true)}`,
    async stop() {
      process.off('exit', endGroup);
      for (const signal of signals) process.off(signal, leave);
      endGroup();
      await ended;
    },
  };
}

/** The command that starts code-server: as DARN_CODE_SERVER names it, else from PATH, else installed in the cache. */
export function findCodeServer() {
  const named = process.env.DARN_CODE_SERVER;
  if (named && !existsSync(named)) throw new Error(`DARN_CODE_SERVER is ${named}, which does not exist.`);
  const cached = cachePath('code-server', 'bin', 'code-server');
  const script = named || firstFound([...onPath('code-server'), cached]) || (install() && cached);
  if (!script) throw new Error(MISSING);
  // conda-forge's wrapper script splits arguments and takes any Node from PATH, so go around it.
  const prefix = join(dirname(realpathSync(script)), '..');
  const entry = join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');
  return existsSync(entry) ? [join(prefix, 'bin', 'node'), entry] : [script];
}

/** Desktop VS Code takes the same arguments and keeps the same layout. */
export function profileArguments(profile) {
  return [`--user-data-dir=${join(profile, 'user')}`, `--extensions-dir=${join(profile, 'extensions')}`];
}

export function writeSettings(profile, settings) {
  mkdirSync(join(profile, 'user', 'User'), { recursive: true });
  writeFileSync(join(profile, 'user', 'User', 'settings.json'), JSON.stringify(settings, undefined, 2));
}

function install() {
  const micromamba = firstFound(onPath('micromamba'));
  if (!micromamba) return false;
  console.log(`Installing code-server ${VERSION} in ${cachePath('code-server')}`);
  const from = ['--override-channels', '-c', 'conda-forge', `code-server=${VERSION}`];
  return run(micromamba, ['create', '--yes', '--quiet', '--prefix', cachePath('code-server'), ...from]) === 0;
}

function listening(server, ended) {
  const said = [];
  return new Promise((resolve, reject) => {
    for (const input of [server.stdout, server.stderr]) {
      createInterface({ input }).on('line', (line) => {
        if (said.length < 50) said.push(line);
        const origin = /HTTP server listening on (http:\/\/[\d.:]+)/.exec(line)?.[1];
        if (origin) resolve(origin);
      });
    }
    ended.then(() => reject(new Error(`code-server did not start:\n${said.join('\n')}`)), reject);
  });
}
