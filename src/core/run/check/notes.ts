import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Evidence } from '../../verdict/readers/readers';
import { entriesOf } from '../../workspace/files/disk';
import type { CommandResult } from '../../workspace/shell/commands';
import { readReport } from './reports';
import { MAX_READ_BYTES, type Piece, PIECE_MARK } from './strict-shell';

/** What one piece of a check did, in all the times that it ran. */
export interface PieceRun extends Piece, Pick<Evidence, 'output' | 'reports'> {
  /** That of its first failure that counts, or 0. */
  status: number;
  folder: string;
  /** It put more into a pipe than is kept. */
  isCut?: boolean;
}

/** Puts together the notes that the script from `strictly` left, and what it printed. */
export function piecesRun(
  notes: string,
  pieces: Piece[],
  { whole = '', exitCode }: CommandResult,
  cwd: string,
): PieceRun[] {
  const runs = new Map<number, PieceRun>();
  let last = 0;
  const runOf = (n: number): PieceRun => {
    const run = runs.get(n) ?? {
      text: '',
      mayFail: false,
      ...pieces[n],
      status: 0,
      folder: cwd,
      output: '',
      reports: [],
    };
    runs.set(n, run);
    return run;
  };
  const names = entriesOf(notes).map(({ name }) => name);
  const log = names.includes('log') ? readFileSync(join(notes, 'log'), 'utf8') : '';
  for (const [, n, status, folder] of log.matchAll(/^(\w+) (\d+) (.*)$/gm)) {
    if (n !== 'last') last = Number(n);
    const run = runOf(last);
    if (run.status === 0) Object.assign(run, { status: Number(status), folder });
  }
  // A script that leaves by `exit`, `exec` or `set -e` takes no note of that.
  const isNoted = [...runs.values()].some(({ status }) => status !== 0);
  if (!isNoted || runOf(last).text.startsWith('exec ')) runOf(last).status = exitCode;

  const texts = whole.split(PIECE_MARK);
  for (let n = 0; n < texts.length; n += 2) {
    const piece = Number(texts[n - 1] ?? 0);
    (runs.get(piece) ?? runOf(last)).output += stripVTControlCharacters(texts[n] ?? '');
  }
  for (const name of names.filter((some) => /^\d|^new$/.test(some))) {
    const run = runOf(name === 'new' ? last : parseInt(name));
    if (name.endsWith('.pipe')) addPiped(run, readFileSync(join(notes, name)));
    for (const { name: file } of entriesOf(join(notes, name)))
      run.reports.push({ runner: file.replace(/\..*/, ''), text: readReport(join(notes, name, file)) ?? '' });
  }
  return [...runs.values()];
}

/** What came out of the pipe mostly repeats what went in. */
function addPiped(run: PieceRun, bytes: Buffer): void {
  const piped = stripVTControlCharacters(bytes.toString());
  const lines = new Set(piped.split('\n'));
  run.output = [...run.output.split('\n').filter((line) => !line || !lines.has(line)), piped].join('\n');
  run.isCut = bytes.length >= MAX_READ_BYTES;
}
