import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Blobs } from '../../src/core/workspace/checkout/blobs';
import { Checkouts } from '../../src/core/workspace/checkout/checkouts';
import { makeFolder } from '../support/folders';
import { git, makeRepository } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { startScriptedServer } from '../support/scripted-server';
import { homeFor, timeStep } from './command';
import { median, medianMs, type Row } from './row';

const FILES = 50_000;
const fileNumber = (n: number) => `pkg${n % 500}/file${n}.js`;

/** Writers side by side, and what watching a large tree costs beside `git status`. */
export async function* measureCheckouts(): AsyncGenerator<Row> {
  yield await sideBySide();

  const files = Array.from({ length: FILES }, (_, n) => [fileNumber(n), `export const n${n} = ${n};\n`.repeat(40)]);
  const tree = makeRepository({ ...Object.fromEntries(files), ...oldFiles(1) });
  git(tree, 'status');
  const status = await medianMs(9, () => git(tree, 'status', '--porcelain'));
  const row = (measure: string, ms: number, most: number): Row => ({
    measure,
    result: `${ms.toFixed(0)} ms (${(ms / status).toFixed(1)} × the ${status.toFixed(0)} ms of \`git status\`)`,
    target: `at most ${most} ×`,
    isMet: ms <= most * status,
  });

  const { noticing, reusing } = await watching(tree);
  yield row("Noticing a command's changes among 50,000 files", noticing, 2);
  yield row('Getting a used copy of them ready', reusing, 3);

  const [large, small] = [await fixes(tree), await fixes(makeRepository(oldFiles(1)))];
  yield row('What they add to a one-file fix in place: first run', large.first - small.first, 20);
  yield row('What they add to a one-file fix in place: later runs', large.later - small.later, 5);
}

async function sideBySide(): Promise<Row> {
  const writer = migrating();
  const { provider } = await startScriptedServer((request) => {
    const turn = writer(request);
    return { ...(typeof turn === 'string' ? { text: turn } : turn), delayMs: 1000 };
  });
  const time = async (concurrency: number) =>
    (await timeStep(makeRepository(oldFiles(100)), homeFor(provider.baseUrl), { ...migrate, concurrency })).seconds;
  const [eight, one] = [await time(8), await time(1)];
  return {
    measure: '100 files, a writer with a check, 1 s a turn: 8 at once against 1',
    result: `${eight.toFixed(0)} s against ${one.toFixed(0)} s (${(one / eight).toFixed(1)} × faster)`,
    target: 'at least 6 × faster',
    isMet: one >= 6 * eight,
  };
}

async function watching(root: string) {
  process.env.DARN_HOME = makeFolder();
  const runFolder = join(process.env.DARN_HOME, 'run');
  const blobs = new Blobs(join(runFolder, 'blobs'));
  const checkouts = new Checkouts({
    ...{ root, origin: root, runFolder, blobs, signal: new AbortController().signal },
    ...{
      record() {},
      recordStaged() {},
      recordVanished() {},
      notice() {},
      unfinishedIn: () => ({ blobs, changes: [] }),
    },
  });
  const author = { step: 'job', unit: '' };
  /** Changes ten files as a command would, and gives the time from its end until that is known. */
  const command = async (checkout, round: number) => {
    const { result: endedAt, changes } = await checkout.watch('command', [], async ({ cwd }) => {
      for (let n = 0; n < 10; n++) appendFileSync(join(cwd, fileNumber(round * 10 + n)), '// more\n');
      return performance.now();
    });
    if (changes.length !== 10) throw new Error(`${changes.length} of 10 changes were noticed.`);
    return performance.now() - endedAt;
  };

  const [noticing, reusing] = [[], []];
  for (let round = 0; round < 9; round++) noticing.push(await command(checkouts.inPlace(author, 'alone'), round));
  let copy = await checkouts.copy(author);
  for (let round = 0; round < 9; round++) {
    await command(copy, round);
    copy.close();
    // The dearest case: the workspace is scanned again, where a recent scan would do.
    const ready = async () => (copy = await checkouts.watch.refresh().then(() => checkouts.copy(author)));
    reusing.push(await medianMs(1, ready));
  }
  await checkouts.close();
  return { noticing: median(noticing), reusing: median(reusing) };
}

/** Whole processes, in milliseconds. A first run is one with a home of its own. */
async function fixes(cwd: string) {
  const { provider } = await startScriptedServer(migrating());
  const step = { agent: 'writer', prompt: 'Migrate src/0.txt.', check: 'grep -q new src/0.txt', isolation: 'none' };
  let home = '';
  const fix = () => {
    writeFileSync(join(cwd, 'src/0.txt'), 'old\n');
    return timeStep(cwd, home, step);
  };
  const first = await medianMs(3, () => ((home = homeFor(provider.baseUrl)), fix()));
  return { first, later: await medianMs(7, fix) };
}
