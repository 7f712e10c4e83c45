import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, writeFiles } from '../support/folders';
import { makeRepository } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { startScriptedServer } from '../support/scripted-server';
import { homeFor, timeStep } from './command';
import { median, type Row } from './row';

const many = (count: number, pathOf: (n: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [pathOf(n), `exports.n = ${n};\n`.repeat(40)]));

/** What working in a copy adds, once that copy is there from an earlier run. */
export async function* measureKeptCopies(): AsyncGenerator<Row> {
  const { provider } = await startScriptedServer(migrating());
  const cwd = makeRepository({
    '.gitignore': 'node_modules\n',
    ...oldFiles(8),
    ...many(4991, (n) => `lib/${n % 100}/${n}.js`),
    ...many(40_000, (n) => `node_modules/p${n % 1000}/d${n % 3}/${n}.js`),
  });
  const home = homeFor(provider.baseUrl);
  const time = async (step: object, isolation: string) => {
    writeFiles(cwd, oldFiles(8));
    return (await timeStep(cwd, home, { ...step, isolation })).seconds;
  };
  const jobs = [
    ['A one-file fix', { agent: 'writer', prompt: 'Migrate src/0.txt.', check: 'grep -q new src/0.txt' }, 2],
    ['A batch of 8 files', migrate, 6],
    ['The same, 8 at once', { ...migrate, concurrency: 8 }, 6],
  ] as const;
  for (const [name, step, most] of jobs) {
    const first = await time(step, 'auto');
    const pairs = [];
    for (let n = 0; n < 3; n++) pairs.push([await time(step, 'auto'), await time(step, 'none')]);
    const [copied, inPlace] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    yield {
      measure: `${name}, among 5,000 files and 40,000 ignored`,
      result: `${copied.toFixed(1)} s against ${inPlace.toFixed(1)} s in place; the first run ${first.toFixed(1)} s`,
      target: `at most ${most} s more`,
      isMet: copied - inPlace <= most,
    };
  }
  yield await cargo(homeFor(provider.baseUrl));
}

async function cargo(home: string): Promise<Row> {
  const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\n`;
  const cwd = makeRepository({
    '.gitignore': 'target\n',
    '.cargo/config.toml': '[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "vendor"\n',
    'vendor/leaf/Cargo.toml': crate('leaf'),
    'vendor/leaf/.cargo-checksum.json': '{"files":{}}',
    'vendor/leaf/src/lib.rs': '',
    'Cargo.toml': `${crate('app')}[dependencies]\nleaf = "0.1"\n`,
    'src/main.rs': 'const _WORD: &str = include_str!("0.txt");\nfn main() {}\n',
    ...oldFiles(1),
  });
  execSync('cargo build --offline', { cwd, stdio: 'ignore' });
  const log = join(makeFolder(), 'log');
  const step = { agent: 'writer', prompt: 'Migrate src/0.txt.', check: `cargo build --offline 2>>${log}` };
  const compiled = [];
  for (let run = 0; run < 2; run++) {
    writeFiles(cwd, oldFiles(1));
    writeFileSync(log, '');
    await timeStep(cwd, home, step);
    compiled.push(readFileSync(log, 'utf8').split('Compiling leaf').length - 1);
  }
  return {
    measure: 'Dependencies that a second Cargo run compiles',
    result: `${compiled[1]}; the first run ${compiled[0]}`,
    target: 'none',
    isMet: compiled[1] === 0,
  };
}
