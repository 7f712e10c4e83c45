import { basename } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import {
  backlogRequest,
  type EachFile,
  eachFileRequest,
  fixTestsRequest,
  goalRequest,
  readTickets,
  type RepairMode,
  type ResumeOptions,
  resumeRun,
  runFolder,
  type RunOptions,
  runPipeline,
  type RunRequest,
  SurfaceError,
  ticketsIn,
  workspaceAround,
} from '../../core';
import { follow } from '../follow';
import { type ModelFlags, settingsOf } from '../model-flags';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export interface StartFlags
  extends
    ModelFlags,
    Pick<
      RunOptions,
      | 'limit'
      | 'maxFailures'
      | 'branch'
      | 'squash'
      | 'sandbox'
      | 'check'
      | 'shard'
      | 'isolation'
      | 'setup'
      | 'testEdits'
      | 'only'
      | 'protect'
      | 'allow'
      | 'expect'
      | 'prove'
      | 'format'
      | 'concurrency'
    > {
  mode?: RepairMode;
  report?: string[];
  input?: Record<string, string>;
  dryRun?: boolean;
}

export type ResumeFlags = StartFlags & Pick<ResumeOptions, 'redo' | 'reload' | 'group' | 'hint'>;

export type GoalFlags = StartFlags & { after?: string | true };

export type EachFlags = StartFlags & Pick<EachFile, 'saveAs' | 'from'>;

export function run(terminal: Terminal, pipeline: string, flags: StartFlags): Promise<Outcome> {
  return start(terminal, { pipeline, inputs: flags.input, check: flags.check }, flags);
}

export function goal(terminal: Terminal, text: string, flags: GoalFlags): Promise<Outcome> {
  const after = flags.after === true ? basename(runFolder(process.cwd())) : flags.after;
  return start(terminal, goalRequest(text, { check: flags.check, after }), flags);
}

export function fix(terminal: Terminal, hint: string | undefined, flags: StartFlags): Promise<Outcome> {
  return start(terminal, fixTestsRequest(flags.check, hint), flags);
}

/** The user names the list, so it may lie anywhere. */
export async function backlog(terminal: Terminal, list: string, flags: StartFlags): Promise<Outcome> {
  const source = list === '-' ? 'The standard input' : list;
  const tickets = list === '-' ? ticketsIn(await textOf(process.stdin), source) : readTickets(list);
  return start(terminal, { ...backlogRequest(source, tickets), check: flags.check }, flags);
}

export function each(terminal: Terminal, instruction: string, files: string[], flags: EachFlags): Promise<Outcome> {
  const { check, saveAs, concurrency, from } = flags;
  if (files.length > 0 === (from !== undefined)) {
    throw new SurfaceError('validation_error', 'Give either files or --from.', { hint: 'See `darn each --help`.' });
  }
  return start(
    terminal,
    eachFileRequest(process.cwd(), { instruction, files, from, check, saveAs, concurrency }),
    flags,
  );
}

export function resume(terminal: Terminal, runId: string | undefined, flags: ResumeFlags): Promise<Outcome> {
  const { mode, input: inputs, check, redo, reload, group, hint, limit, maxFailures, sandbox } = flags;
  const options = { runId, mode, inputs, check, redo, reload, group, hint, limit, maxFailures, sandbox };
  const plan = { settings: settingsOf(flags), reports: flags.report };
  return follow(terminal, plan, (host) =>
    resumeRun({ ...host, workspace: workspaceAround(process.cwd(), runId), ...options }),
  );
}

async function start(terminal: Terminal, asked: RunRequest, flags: StartFlags): Promise<Outcome> {
  const { mode, shard, setup, isolation, testEdits, only, protect, allow, limit, maxFailures, branch, sandbox } = flags;
  const { prove, expect, format, concurrency, squash } = flags;
  const rights = { testEdits, only, protect, allow, expect, prove, format, concurrency };
  const request = { ...asked, ...rights, mode, shard, setup, isolation, limit, maxFailures, branch, squash, sandbox };
  const settings = settingsOf(flags);
  if (flags.dryRun) return (await import('./dry-run')).dryRun({ ...request, settings });
  return follow(terminal, { settings, reports: flags.report }, (host) => runPipeline({ ...request, ...host }));
}
