import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isWindows } from '../../base/platform';
import type { Reading } from '../../base/results';
import { formatBytes, oneLine } from '../../base/text';
import { missingIn } from '../../verdict/readers/missing';
import { read, together } from '../../verdict/readers/readers';
import type { Reach } from '../../workspace/protect/reach';
import { type CommandOptions, runCommand } from '../../workspace/shell/commands';
import { skippedInScripts } from './chains';
import { Locator } from './locate';
import { type PieceRun, piecesRun } from './notes';
import {
  HOOK_FOLDER,
  keepPytestReports,
  OUTER_RUNNERS_ENV,
  OUTERMOST,
  reportingEnv,
  withoutReportLines,
} from './reporting';
import { ReportFiles } from './reports';
import { MAX_READ_BYTES, strictly } from './strict-shell';

/** One run of a check's command, and what it tells. */
export interface Observed extends Reading {
  /** Not 0 if any line or any part of a pipe failed. -1 if it was aborted. */
  exitCode: number;
  /** The start and the end of what it printed. */
  output: string;
}

export interface ObserveOptions extends CommandOptions {
  workspace: string;
  reach: Reach;
  /** A path or glob of JUnit XML or SARIF files that the command writes. */
  report?: string;
}

/** Runs one check in `cwd`, which is a checkout's root, and reads its results. Nothing is redacted. */
export async function observe(command: string, options: ObserveOptions): Promise<Observed> {
  const notes = await realpath(await mkdtemp(join(tmpdir(), 'darn-check-')));
  const keeper = keepPytestReports(notes);
  try {
    await mkdir(join(notes, 'new'));
    await symlink(join(notes, 'new'), join(notes, OUTERMOST), 'junction');
    return await observeWith(notes, command, options);
  } finally {
    clearInterval(keeper);
    await rm(notes, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function observeWith(notes: string, command: string, options: ObserveOptions): Promise<Observed> {
  const { cwd, reach, report, sandbox } = options;
  const words = [...reach.words];
  const { script, pieces } = isWindows
    ? { script: command, pieces: [{ text: command, mayFail: false }] }
    : strictly(command);
  const files = await ReportFiles.before(cwd, words, report);
  const ran = await runCommand(script, {
    ...options,
    env: { ...options.env, ...reportingEnv(notes, options) },
    hiddenEnv: [...(options.hiddenEnv ?? []), ...OUTER_RUNNERS_ENV],
    sandbox: sandbox && { ...sandbox, writable: [notes], programs: [HOOK_FOLDER] },
    keepsBytes: MAX_READ_BYTES,
  });
  const output = withoutReportLines(ran.output);
  if (ran.exitCode === -1) return { exitCode: -1, output, results: [], gap: 'it did not end' };

  const runs = piecesRun(notes, pieces, ran, cwd);
  const exitCode = ran.exitCode || (runs.find(({ status }) => status !== 0)?.status ?? 0);
  const locator = new Locator(cwd, options.workspace);
  const { named, badReport } = await files.named(runs.map((run) => run.output).join('\n'), exitCode !== 0);
  const readings: Reading[] = [];
  for (const run of runs.filter(({ mayFail, status }) => !mayFail || status !== 0)) {
    run.reports.push(...(await files.ofBuildTools(run)));
    readings.push(await readPiece(run, words, locator, named !== undefined));
  }
  const reading = together(readings);
  const told = named && { ...together([named]), results: await locator.place(named.results, cwd) };
  const isCut = ran.isCut || runs.some((run) => run.isCut);
  const gap = isCut ? `it printed more than the ${formatBytes(MAX_READ_BYTES)} that are read` : reading.gap;
  const missing = readings.find((some) => some.missing)?.missing;
  if (!told) return { exitCode, output, ...reading, gap, badReport, missing };

  // The report speaks for its kind of result, and for one failed piece that named nothing.
  const kinds = new Set(told.results.map(({ kind }) => kind));
  const results = [...told.results, ...reading.results.filter(({ kind }) => !kinds.has(kind))];
  const silent = runs.filter(({ status }) => status !== 0).length - readings.filter(hasFailures).length;
  const unexplained =
    silent > (hasFailures(told) ? 1 : 0) ? 'it failed for a reason that its report does not name' : undefined;
  return {
    exitCode,
    output,
    results,
    testsRun: told.testsRun ?? reading.testsRun,
    gap: told.gap ?? gap ?? unexplained,
    missing,
  };
}

async function readPiece(run: PieceRun, words: string[], locator: Locator, hasReport: boolean): Promise<Reading> {
  const { text, status, output, folder, skips } = run;
  const quoted = (command: string): string => `\`${oneLine(command, 60)}\``;
  const silence = `${quoted(text)} failed and named no test or finding`;
  if (run.mayFail) return { results: [], gap: silence };
  const heard = await read({ output, reports: run.reports, hasFailed: status !== 0, words });
  const reading = { results: await locator.place(heard.results, folder), testsRun: heard.testsRun, gap: heard.gap };
  if (status === 0) return reading;

  const skipped = skips ?? skippedInScripts(text, folder, heard.culprits);
  if (skipped) reading.gap ??= `its failure kept ${quoted(skipped)} from running`;
  if (status > 128) reading.gap ??= `${quoted(text)} was ended by a signal, or exited with ${status}`;
  if (hasFailures(reading)) return reading;
  const missing = missingIn(output, status, text);
  return {
    ...reading,
    gap: heard.gap ?? (hasReport ? reading.gap : silence),
    missing: missing && locator.shorten(missing),
  };
}

function hasFailures({ results }: Reading): boolean {
  return results.some(({ outcome }) => outcome === 'failed');
}
