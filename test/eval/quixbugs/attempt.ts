import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Deadline } from '../../../src/core/base/time';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { AGENTS, type Arm } from './agents';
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

/** One agent on one task. Its output and its calls are kept in `record`. */
export async function attempt({ id, files, program }: Task, arm: Arm, terms: Terms, record: string): Promise<Result> {
  const exitOn = (some: typeof files) => spawnSync(terms.check, { cwd: makeFolder(some), shell: true }).status;
  const before = exitOn(files);
  if (before !== 1)
    throw new Error(`The tests of ${id} exit with ${before}, not 1. Are pytest and pytest-timeout installed?`);
  rmSync(record, { recursive: true, force: true });
  writeFiles(record, { 'calls.jsonl': '' });

  const [workspace, home, output] = [makeRepository(files), join(record, 'home'), join(record, 'output.txt')];
  const meter = await startMeter({ ...terms, log: join(record, 'calls.jsonl') });
  const { command, settings, env } = AGENTS[arm]({ ...terms, url: meter.url, program, home });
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

  const left = readFiles(workspace);
  writeFiles(record, { 'program.py': left[program] ?? '' });
  const solved = exitOn({ ...files, [program]: left[program] ?? '' }) === 0;
  const changed = Object.keys({ ...files, ...left }).filter(
    (path) => !NOT_WORK.test(path) && files[path] !== left[path],
  );
  return {
    id,
    arm,
    solved,
    claimed: exit === 0 && !limit.aborted,
    leftChanged: solved ? [] : changed,
    fellBack: readFileSync(output, 'utf8').includes('rewrote whole files'),
    stoppedBy: limit.aborted ? (meter.signal.aborted ? 'calls' : 'time') : undefined,
    ...used,
    seconds: Math.round((Date.now() - start) / 1000),
  };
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
