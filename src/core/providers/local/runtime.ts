import { execa } from 'execa';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SurfaceError } from '../../errors';
import { redact } from '../../redact';
import { oneLine } from '../../text';
import type { InstallControl } from './download';
import { RUNTIME_VERSION, runtimeFolder } from './models';

const BINARIES: Record<string, string> = {
  'darwin-arm64': 'mac-arm64-metal',
  'darwin-x64': 'mac-x64',
  'linux-arm': 'linux-armv7l',
  'linux-arm64': 'linux-arm64',
  'linux-x64': 'linux-x64',
  'win32-arm64': 'win-arm64',
  'win32-x64': 'win-x64',
};

/** The optional packages are the GPU builds, gigabytes in all; the install script would compile from source. */
const NPM_FLAGS = ['--omit=optional', '--ignore-scripts', '--no-audit', '--no-fund', '--no-global', '--loglevel=error'];

/** Installs node-llama-cpp, with this platform's binary alone. */
export async function installRuntime({ signal, onProgress }: InstallControl): Promise<void> {
  const platform = `${process.platform}-${process.arch}`;
  const binary = BINARIES[platform];
  if (!binary) {
    throw new SurfaceError('dependency_missing', `The local runtime has no build for ${platform}.`, {
      hint: 'Use Ollama or a hosted provider instead.',
    });
  }
  onProgress({ stage: 'Installing the llama.cpp runtime' });
  const folder = `${runtimeFolder()}.partial`;
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const dependencies = { 'node-llama-cpp': RUNTIME_VERSION, [`@node-llama-cpp/${binary}`]: RUNTIME_VERSION };
  await writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies }));
  const options = { cwd: folder, cancelSignal: signal, stdin: 'ignore', reject: false } as const;
  const npm = await execa('npm', ['install', '--prefix', folder, ...NPM_FLAGS], options);
  if (!npm.failed) return rename(folder, runtimeFolder());
  const cause = npm.code === 'ENOENT' ? 'npm was not found.' : npm.stderr.replace(/^npm (error|ERR!)/gm, '');
  const said = oneLine(redact(cause || (npm.shortMessage ?? '')), 300);
  throw new SurfaceError('dependency_missing', `The local runtime, node-llama-cpp, was not installed: ${said}`, {
    hint: 'It needs npm (part of Node.js) on the PATH and a way to reach the npm registry. Or use Ollama instead.',
  });
}
