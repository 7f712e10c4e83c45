import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { cachePath, firstFound, onPath } from './project.mjs';

const DOWNLOAD_IDLE_MS = 5000;

/** The executable of desktop VS Code: installed, else downloaded. Nothing where it cannot be had or shown. */
export async function findDesktop() {
  if (process.env.DARN_VSCODE) return process.env.DARN_VSCODE;
  if (process.env.DARN_CODE_SERVER || !hasDisplay()) return undefined;
  return installed() ?? (await download());
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The `code` on PATH is a script that returns at once and hides the exit status, so this finds the program behind it. */
function installed() {
  const script = firstFound(onPath('code'));
  const besideScript = (...names) => names.map((name) => script && join(dirname(realpathSync(script)), '..', name));
  if (process.platform === 'win32') {
    const folders = [join(process.env.LOCALAPPDATA ?? '', 'Programs'), process.env.ProgramFiles ?? ''];
    return firstFound([...besideScript('Code.exe'), ...folders.map((at) => join(at, 'Microsoft VS Code', 'Code.exe'))]);
  }
  if (process.platform === 'darwin') {
    const apps = ['/', homedir()].map((at) => join(at, 'Applications', 'Visual Studio Code.app', 'Contents', 'MacOS'));
    return firstFound(apps.flatMap((at) => [join(at, 'Code'), join(at, 'Electron')]));
  }
  return firstFound([...besideScript('code'), '/usr/share/code/code', '/snap/code/current/usr/share/code/code']);
}

async function download() {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  mkdirSync(cachePath('vscode'), { recursive: true });
  try {
    return await downloadAndUnzipVSCode({ cachePath: cachePath('vscode'), timeout: DOWNLOAD_IDLE_MS });
  } catch (error) {
    console.log(`VS Code could not be downloaded (${error.message}). Trying code-server.`);
    return undefined;
  }
}
