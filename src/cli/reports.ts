import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import {
  errnoOf,
  junitReport,
  markdownReport,
  type RunError,
  type RunState,
  summaryOf,
  SurfaceError,
  toErrorEnvelope,
} from '../core';
import type { Terminal } from './terminal';
import { isWritable } from './writable';

const FORMATS = new Map<string, (state: RunState) => string>([
  ['.md', markdownReport],
  ['.xml', junitReport],
  ['.json', (state) => `${JSON.stringify(summaryOf(state))}\n`],
]);

/** Refuses a bad path now, before a run is paid for. The function that it returns writes them all, and never throws. */
export function prepareReports(terminal: Terminal, paths: string[]): (state: RunState) => RunError | undefined {
  const reports = paths.map((path) => ({ path, format: formatOf(path) }));
  for (const path of paths) if (!isWritable(path, 'file')) throw unwritable(path, 'read-only, or no place for a file');
  return (state) => {
    let problem: RunError | undefined;
    for (const { path, format } of reports) {
      try {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, format(state));
        terminal.say(`Wrote ${path}.`);
      } catch (error) {
        problem = toErrorEnvelope(unwritable(path, errnoOf(error))).error;
        if (state.error) terminal.warn(problem.message);
      }
    }
    return problem;
  };
}

function formatOf(path: string): (state: RunState) => string {
  const format = FORMATS.get(extname(path).toLowerCase());
  if (format) return format;
  throw new SurfaceError('unsupported_format', `The format of the report ${path} is unknown.`, {
    hint: 'End its name in .md for Markdown, .xml for JUnit, or .json for `darn merge`.',
  });
}

function unwritable(path: string, why: string | undefined): SurfaceError {
  return new SurfaceError('path_not_allowed', `The report ${path} cannot be written (${why}).`, {
    hint: 'Give another path. `darn show --report <file>` also writes the report of a run that has ended.',
  });
}
