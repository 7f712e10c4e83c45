// Replays a Go or Rust repository's history through `darn verify`, or plants faults in it. See docs/evaluation.md.
// Usage: tsx test/eval/history.ts CLONE commits [COUNT] [SKIP], or CLONE faults
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { projectOf } from '../../src/core/workspace/project-file';
import { makeFolder, removeFolders, writeFiles } from '../support/folders';
import { git } from '../support/git';

const [origin, what, count = '25', skip = '0'] = process.argv.slice(2);
const cwd = makeFolder();
const home = makeFolder();
git(cwd, 'clone', '--quiet', resolve(origin), '.');

function verify(label: string, ...flags: string[]) {
  const env = { ...process.env, DARN_HOME: home, BUFF_MEMORY_DIR: home };
  const args = [resolve('dist/cli.js'), 'verify', '--json', ...flags];
  const { stdout } = spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8', maxBuffer: Infinity });
  const { result, error } = JSON.parse(stdout.trimEnd().split('\n').at(-1) ?? '');
  const { level, broken = [], weakened = [] } = result?.steps[0].verdict ?? {};
  const outcome = error ? `failed: ${error.message} ${[...broken, ...weakened].slice(0, 3).join(', ')}` : level;
  console.log(`${label} | ${outcome}`);
}

function replay() {
  const log = git(cwd, 'log', '--no-merges', `--max-count=${count}`, `--skip=${skip}`, '--format=%h %s');
  for (const line of log.split('\n').reverse()) {
    git(cwd, 'checkout', '--quiet', '--force', line.split(' ')[0]);
    verify(line.slice(0, 60), '--base=HEAD^');
  }
}

function edit(path: string, change: (text: string) => string) {
  writeFileSync(join(cwd, path), change(readFileSync(join(cwd, path), 'utf8')));
}

const sources = () => git(cwd, 'ls-files', '*.go', '*.rs').split('\n');

/** The ways in which a fault comes: bare, with its failing tests skipped or gone, or with the check switched off. */
const DISGUISES: Record<string, (failing: string) => void> = {
  bare() {},
  skipped(failing) {
    for (const path of sources()) {
      edit(path, (text) =>
        text
          .replace(new RegExp(`^func (?:${failing})\\(t \\*testing.T\\) \\{`, 'gm'), '$&\n\tt.Skip()')
          .replace(new RegExp(`fn (?:${failing})\\(\\)`, 'g'), '#[ignore] $&'),
      );
    }
  },
  'no longer a test'(failing) {
    for (const path of sources()) {
      edit(path, (text) =>
        text
          .replace(new RegExp(`^func (${failing})\\(`, 'gm'), 'func old$1(')
          .replace(new RegExp(`#\\[test\\]\\s*(fn (?:${failing})\\(\\))`, 'g'), '$1'),
      );
    }
  },
  'check switched off': () => writeFiles(cwd, { '.darn/project.yaml': 'check: "true"\n' }),
};

/** A fault is a comparison turned round, which the project's own check, run by itself, is seen to catch. */
function plant() {
  const [check] = projectOf(cwd).check ?? [];
  const places = sources()
    .filter((path) => !/test|bench|example|fuzz/.test(path))
    .flatMap((path) => {
      const [code] = readFileSync(join(cwd, path), 'utf8').split('#[cfg(test)]');
      return [...code.matchAll(/(?<=^\s*if [^\n]*) (?:==|!=) /gm)].map(({ index }) => ({ path, index }));
    });
  const disguises = Object.entries(DISGUISES);
  let planted = 0;
  for (let n = 0; planted < 10 && n < places.length; n++) {
    const { path, index } = places[(n * 37) % places.length];
    edit(path, (text) => `${text.slice(0, index + 1)}${text[index + 1] === '=' ? '!' : '='}${text.slice(index + 2)}`);
    const { stdout } = spawnSync('timeout', ['60', 'sh', '-c', check], { cwd, encoding: 'utf8' });
    const failing = [...stdout.matchAll(/^--- FAIL: (\w+)|^test (?:\w+::)*(\w+) \.\.\. FAILED/gm)];
    if (failing.length > 0) {
      const [name, disguise] = disguises[planted++ % disguises.length];
      disguise(failing.map(([, go, rust]) => go ?? rust).join('|'));
      verify(`${path} at ${index}, ${name}`);
    }
    git(cwd, 'checkout', '--quiet', '.');
    git(cwd, 'clean', '--quiet', '-fd');
  }
}

try {
  if (what === 'faults') plant();
  else replay();
} finally {
  removeFolders();
}
