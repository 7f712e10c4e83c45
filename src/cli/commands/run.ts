import { basename } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import {
  backlogRequest,
  type EachFile,
  eachFileRequest,
  fixTestsRequest,
  goalRequest,
  invalid,
  readTickets,
  resumeRun,
  runFolder,
  type RunOptions,
  runPipeline,
  type RunRequest,
  ticketsIn,
  workspaceAround,
} from '../../core';
import { follow, type RunFlags } from '../follow';
import { settingsOf } from '../model-flags';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

interface StartFlags extends RunFlags, Omit<RunOptions, 'pipeline' | 'after'> {
  input?: Record<string, string>;
  dryRun?: boolean;
  after?: string | true;
}

export function run(pipeline: string, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  return start({ pipeline, inputs: flags.input }, flags, terminal);
}

export function goal(text: string, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  return start(goalRequest(text), flags, terminal);
}

export function fix(hint: string | undefined, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  return start(fixTestsRequest(flags.check, hint), flags, terminal);
}

/** The user names the list, so it may lie anywhere. */
export async function backlog(list: string, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  const source = list === '-' ? 'The standard input' : list;
  const tickets = list === '-' ? ticketsIn(await textOf(process.stdin), source) : readTickets(list);
  return start(backlogRequest(source, tickets), flags, terminal);
}

export function each(
  instruction: string,
  files: string[],
  flags: StartFlags & EachFile,
  terminal: Terminal,
): Promise<Outcome> {
  if (files.length > 0 === (flags.from !== undefined)) {
    throw invalid('Give either files or --from.', 'See `darn each --help`.');
  }
  const request = eachFileRequest(process.cwd(), { ...flags, instruction, files });
  // The check is the step's own now, and no longer stands for the project's.
  return start(request, { ...flags, check: undefined }, terminal);
}

export function resume(runId: string | undefined, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  const workspace = workspaceAround(process.cwd(), runId);
  return follow(terminal, flags, (host) => resumeRun({ ...flags, ...host, workspace, runId, inputs: flags.input }));
}

async function start(asked: RunRequest, flags: StartFlags, terminal: Terminal): Promise<Outcome> {
  const after = flags.after === true ? basename(runFolder(process.cwd())) : flags.after;
  const request = { ...flags, after, ...asked };
  if (flags.dryRun) return (await import('./dry-run')).dryRun({ ...request, settings: settingsOf(flags) });
  return follow(terminal, flags, (host) => runPipeline({ ...request, ...host }));
}
