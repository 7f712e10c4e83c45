import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Deadline } from '../../../src/core/base/time';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { AGENTS, type Arm, DARN } from './agents';
import { type MeterOptions, startMeter } from './meter';
import type { Result } from './summary';
import type { Task } from './tasks';

export interface Terms extends Omit<MeterOptions, 'log'> {
  model: string;
  contextTokens: number;
  minutes: number;
  check: string;
}

/** What an agent keeps for itself, and Python's caches. */
const NOT_WORK = /^\.(?:git|darn|aider[^/]*)(?:\/|$)|__pycache__|\.pytest_cache/;
const GRACE_MS = 30_000;
/** As often as a hook sends work back. */
const MOST_SENT_BACK = 3;

interface Place {
  workspace: string;
  record: string;
}

/** One agent on one task. Its output and its calls are kept in `record`. */
export async function attempt(task: Task, arm: Arm, terms: Terms, record: string): Promise<Result> {
  const before = exitOn(task.files, terms);
  if (before !== 1)
    throw new Error(`The tests of ${task.id} exit with ${before}, not 1. Are pytest and pytest-timeout installed?`);
  rmSync(record, { recursive: true, force: true });
  const workspace = makeRepository(task.files);
  const round = await work(task, arm, terms, { workspace, record });
  return { id: task.id, arm, ...round, ...outcomeOf(task, terms, { workspace, record }) };
}

/** Sends what an agent did `alone` back to it, for as long as `darn verify` fails it. Only Darn claims a success. */
export async function attemptVerified(task: Task, alone: Result, terms: Terms, record: string): Promise<Result> {
  rmSync(record, { recursive: true, force: true });
  const workspace = makeRepository(task.files);
  writeFiles(workspace, JSON.parse(readFileSync(join(record, '../..', alone.arm, task.id, 'left.json'), 'utf8')));
  const result: Result = { ...alone, arm: 'aider-verified' };
  for (let sentBack = 0; ; sentBack++) {
    const { status, stdout, stderr } = spawnSync(DARN[0], [DARN[1], 'verify', '--check', terms.check], {
      cwd: workspace,
      env: { ...process.env, DARN_HOME: makeFolder() },
      encoding: 'utf8',
    });
    writeFiles(record, { [`verify-${sentBack}.txt`]: stdout + stderr });
    const maxCalls = terms.maxCalls - result.calls;
    if (status === 0 || sentBack === MOST_SENT_BACK || maxCalls <= 0)
      return { ...result, claimed: status === 0, ...outcomeOf(task, terms, { workspace, record }) };
    const place = { workspace, record: join(record, `round-${sentBack + 1}`) };
    const round = await work(task, result.arm, { ...terms, maxCalls }, place, stdout + stderr);
    for (const sum of ['calls', 'tokens', 'seconds'] as const) result[sum] += round[sum];
    result.stoppedBy = round.stoppedBy;
  }
}

async function work({ program }: Task, arm: Arm, terms: Terms, { workspace, record }: Place, feedback?: string) {
  writeFiles(record, { 'calls.jsonl': '' });
  const home = join(record, 'home');
  const output = join(record, 'output.txt');
  const meter = await startMeter({ ...terms, log: join(record, 'calls.jsonl') });
  const { command, settings, env } = AGENTS[arm]({ ...terms, url: meter.url, program, home, feedback });
  for (const [name, value] of Object.entries(settings))
    writeFiles(home, { [name]: typeof value === 'string' ? value : JSON.stringify(value) });
  // Node 20 collects an AbortSignal.timeout that only AbortSignal.any holds, and it then never fires.
  const deadline = new Deadline(terms.minutes * 60_000, meter.signal);
  const limit = deadline.signal;
  const start = Date.now();
  const exit = await run(command, workspace, env, output, limit).finally(() => {
    deadline.dispose();
    return meter.close();
  });
  const used = await meter.close();
  if (meter.signal.reason instanceof Error) throw meter.signal.reason;
  if (used.calls === 0) throw new Error(`${arm} made no call. See ${output}.`);
  const limitMet = meter.signal.aborted ? ('calls' as const) : ('time' as const);
  return {
    claimed: exit === 0 && !limit.aborted,
    fellBack: readFileSync(output, 'utf8').includes('rewrote whole files'),
    stoppedBy: limit.aborted ? limitMet : undefined,
    ...used,
    seconds: Math.round((Date.now() - start) / 1000),
  };
}

function outcomeOf({ files, program }: Task, terms: Terms, { workspace, record }: Place) {
  const left = readFiles(workspace);
  const changed = Object.keys({ ...files, ...left }).filter(
    (path) => !NOT_WORK.test(path) && files[path] !== left[path],
  );
  writeFiles(record, { 'left.json': JSON.stringify(Object.fromEntries(changed.map((path) => [path, left[path]]))) });
  const solved = exitOn({ ...files, [program]: left[program] ?? '' }, terms) === 0;
  return { solved, leftChanged: solved ? [] : changed };
}

function exitOn(files: Task['files'], { check }: Terms) {
  return spawnSync(check, { cwd: makeFolder(files), shell: true }).status;
}

/** At a limit the agent gets Ctrl+C, as from a user, and some time to clear up. */
async function run([file, ...args]: string[], cwd: string, env: object, output: string, limit: AbortSignal) {
  const log = openSync(output, 'w');
  const child = spawn(file, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', log, log] });
  closeSync(log);
  limit.addEventListener('abort', () => {
    child.kill('SIGINT');
    setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref();
  });
  const [exit] = await once(child, 'exit').catch((error: Error) => {
    throw new Error(`${file} could not be started (${error.message}). Install it, or choose others with --arm.`);
  });
  return exit as number | null;
}
