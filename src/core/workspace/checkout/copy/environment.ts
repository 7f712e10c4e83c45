import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packagePath } from '../../../base/paths';
import { isWindows } from '../../../base/platform';
import { relocated } from '../checkout';

type Variables = Record<string, string>;

/** The variables that make a command in `cwd`, which is in a copy, load the copy's code and never the original's. */
export function environmentFor(original: string, copy: string, cwd: string): Variables {
  const env: Variables = {};
  for (const [name, value = ''] of Object.entries(process.env)) {
    const own = relocated(value, original, copy);
    if (own !== value && name !== 'DARN_HOME') env[name] = own;
  }
  // An editable install may be in any Python on the machine. Each runs the hook in this folder as it starts.
  const pythonPath = [packagePath('media', 'copy'), env.PYTHONPATH ?? process.env.PYTHONPATH];
  env.PYTHONPATH = pythonPath.filter(Boolean).join(delimiter);
  env.DARN_WORKSPACE = original;
  env.DARN_COPY = copy;
  // Cargo goes by relative paths and times, so trees that share one target folder run each other's builds.
  const crate = [copy, cwd].find((folder) => existsSync(join(folder, 'Cargo.toml')));
  if (crate) env.CARGO_TARGET_DIR = join(crate, 'target');
  // These would install hard links, through which an edit reaches the user's own packages.
  env.UV_LINK_MODE = 'copy';
  if (existsSync(join(copy, 'pnpm-lock.yaml'))) env.npm_config_package_import_method = 'clone-or-copy';
  return env;
}

/** An installer that is not Python, such as uv, may have pointed the user's environment at the copy. The hook mends that. */
export async function mendPython(env: Variables): Promise<void> {
  const name = ['VIRTUAL_ENV', 'CONDA_PREFIX'].find((variable) => process.env[variable]);
  if (!name || env[name]) return;
  const program = join(process.env[name] ?? '', isWindows ? 'Scripts/python.exe' : 'bin/python');
  await new Promise((ended) =>
    execFile(program, ['-B', '-c', ''], { env: { ...process.env, ...env }, timeout: 10_000 }, ended),
  );
}
