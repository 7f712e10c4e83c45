import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { parseContents } from '../../../src/core/lessons/format';
import { makeFolder, readFiles } from '../../support/folders';
import { fileOf, ids, onDisk, plant, record, reply, store, storedLesson, storedRun, times } from './support';

const posix = process.platform === 'win32' ? it.skip : it;
const goals = () => store.getFailedRuns().map(({ goal }) => goal);
const beside = () => readdirSync(dirname(store.path));
const whole = { failedRuns: [storedRun('r1'), storedRun('r2')], lessons: [storedLesson('l1'), storedLesson('l2')] };
const text = fileOf(whole);

describe('the lessons file', () => {
  it('opens version 1 whole and keeps the fields that it does not know', () => {
    const failedRuns = [storedRun('r1', { branch: 'main' }), storedRun('r2')];
    const lessons = [storedLesson('l1', JSON.parse('{"__proto__":{"a":1},"stars":5}'))];
    writeFileSync(
      store.path,
      `\uFEFF${fileOf({ failedRuns, lessons, distilledCount: 1, team: 'x' }).replaceAll('\n', '\r\n')}`,
    );
    assert.deepEqual(ids(store.getPendingFailures()), ['r2']);
    record('new');
    const saved = JSON.parse(onDisk());
    assert.deepEqual(
      { ...saved, failedRuns: saved.failedRuns.slice(0, 2) },
      { failedRuns, lessons, distilledCount: 1, team: 'x', version: 1 },
    );
    assert.deepEqual(store.takeNotices(), []);
  });

  it('is not made by reading, and follows BUFF_MEMORY_DIR', () => {
    record('first');
    const root = makeFolder();
    process.env.BUFF_MEMORY_DIR = join(root, 'a', 'b');
    assert.deepEqual([goals(), store.formatAsPrompt(), readdirSync(root)], [[], '', []]);
    record('second');
    assert.deepEqual(goals(), ['second']);
  });

  const damage: [string, string, string[]][] = [
    ['cut off', text.slice(0, text.indexOf('Advice l2')), ['r1', 'r2', 'l1']],
    ['cut at the start', text.slice(text.indexOf('Goal r1')), ['r2', 'l1', 'l2']],
    ['overwritten in the middle', text.replace('Goal r2",', '\0\0\0{'), ['r1', 'l1', 'l2']],
    ['followed by rubbish', `${text}}]x`, ['r1', 'r2', 'l1', 'l2']],
    ['empty', '', []],
    ['null', 'null', []],
    ['a bare list', JSON.stringify(whole.lessons), ['l1', 'l2']],
    ['deeply nested', '{"a":'.repeat(50_000) + '}'.repeat(50_000), []],
    ['short of a list', fileOf({ ...whole, failedRuns: 'x' }), ['l1', 'l2']],
    ['holding odd entries', fileOf({ failedRuns: [null, storedRun('r1')], lessons: [7, { title: 3 }] }), ['r1']],
    ['holding odd fields', fileOf({ lessons: [storedLesson('l1', { applicableDomains: 3, outcomes: 1 })] }), ['l1']],
  ];
  for (const [name, content, salvaged] of damage) {
    it(`is copied, salvaged and reported once when ${name}`, () => {
      writeFileSync(store.path, content);
      assert.deepEqual(ids([...store.getFailedRuns(), ...store.getLessons()]), salvaged);
      assert.ok(record('new'));
      const copies = Object.entries(readFiles(dirname(store.path))).filter(([path]) => path.includes('damaged'));
      assert.deepEqual(
        copies.map(([, copy]) => copy),
        [content],
      );
      assert.deepEqual(
        store.takeNotices().map((notice) => notice.includes(copies[0][0])),
        [true],
      );
      assert.equal(goals().at(-1), 'new');
      assert.deepEqual(store.takeNotices(), []);
    });
  }

  it('gives up only whole entries, and all of them, when cut at any byte', () => {
    const entries = [...whole.failedRuns, ...whole.lessons];
    for (let end = 0; end < text.length; end++) {
      const { failedRuns, lessons } = parseContents(text.slice(0, end)).memory;
      const closed = text.slice(0, end).match(/\n {4}\}/g)?.length ?? 0;
      assert.deepEqual([...failedRuns, ...lessons], entries.slice(0, closed));
    }
  });

  const untouchable: [string, () => void, RegExp][] = [
    ['newer', () => plant({ ...whole, version: 2 }), /newer version/],
    ['newer and cut off', () => writeFileSync(store.path, `{"version":2,${text.slice(1, -40)}`), /newer version/],
    ['read-only', () => (plant(whole), chmodSync(store.path, 0o444)), /read-only/],
  ];
  for (const [name, prepare, notice] of untouchable) {
    it(`is read but never changed when ${name}`, async () => {
      prepare();
      const before = onDisk();
      let calls = 0;
      assert.equal(record('new'), '');
      assert.match(store.formatAsPrompt(), /Advice l1/);
      assert.equal(await store.extractLessons(async () => reply(`${calls++}`)), 0);
      store.clear();
      assert.throws(() => store.deleteLesson('l1'), notice);
      assert.deepEqual([onDisk(), beside(), calls], [before, ['failure-lessons.json'], 0]);
      assert.deepEqual(
        store.takeNotices().map((told) => notice.test(told)),
        [true],
      );
      record('again');
      assert.deepEqual(store.takeNotices(), []);
    });
  }

  it('does not stop a run when a folder is in its place, or a file in the place of its folder', () => {
    mkdirSync(store.path);
    assert.deepEqual([record('a'), goals()], ['', []]);
    assert.match(store.takeNotices().join(), /not a file/);
    process.env.BUFF_MEMORY_DIR = join(makeFolder({ taken: '' }), 'taken');
    assert.deepEqual([record('a'), goals()], ['', []]);
    assert.match(store.takeNotices().join(), /cannot save/);
  });

  posix('is private to the user, and stays a link if it is one', () => {
    record('a');
    const target = store.path;
    process.env.BUFF_MEMORY_DIR = makeFolder();
    symlinkSync(target, store.path);
    record('b');
    assert.deepEqual(
      [lstatSync(store.path).isSymbolicLink(), statSync(target).mode & 0o777, goals()],
      [true, 0o600, ['a', 'b']],
    );
  });
});

describe('processes that share the lessons file', () => {
  const children: ChildProcess[] = [];
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  // Compiled once, since that is most of what each process would cost.
  let program: string;
  before(() => {
    program = join(makeFolder(), 'writer.js');
    buildSync({
      entryPoints: [join(__dirname, 'writer.ts')],
      outfile: program,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
    });
  });

  async function writer(...args: string[]) {
    const child = spawn(process.execPath, [program, ...args]);
    children.push(child);
    const exited = once(child, 'exit');
    await once(child.stdout, 'data');
    return { child, go: () => (child.stdin.write('go'), exited) };
  }

  it('lose nothing in a race', async () => {
    const writers = await Promise.all(times(8, (i) => writer(`p${i}`, '10')));
    await Promise.all(writers.map(({ go }) => go()));
    assert.deepEqual([new Set(goals()).size, beside()], [80, ['failure-lessons.json']]);
  });

  it('lose nothing to one that is killed in mid-write', async () => {
    record('before');
    await (await writer('killed', '1', 'SIGKILL')).go();
    assert.ok(beside().includes('failure-lessons.json.lock'));
    record('after');
    assert.deepEqual([goals(), beside(), store.takeNotices()], [['before', 'after'], ['failure-lessons.json'], []]);
  });

  posix('lose nothing to one that stalls in mid-write and wakes later', async () => {
    const { child, go } = await writer('stalled', '1', 'SIGSTOP');
    const exited = go();
    await once(child.stdout, 'data');
    record('meanwhile');
    child.kill('SIGCONT');
    await exited;
    assert.deepEqual(goals(), ['meanwhile', 'stalled-0']);
  });
});
