import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { SurfaceError } from './errors';
import { invalid } from './invalid';
import { SetUpError } from './set-up-error';
import { errnoOf, plural } from './text';

/** A mistake in a file that a person wrote. Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  message: string;
}

/** A problem by its offsets in the text. */
export interface Span {
  start: number;
  end: number;
  message: string;
}

export const MAX_FILE_BYTES = 1024 * 1024;
export const MAX_NESTING = 64;
export const MAX_PROBLEMS = 100;

/** The text of a file that people write, without its BOM; undefined if there is no such file. */
export function readUserFile(path: string, maxBytes: number = MAX_FILE_BYTES): string | undefined {
  let bytes: Buffer;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw invalid(`${path} is not a file.`, 'Name a file.');
    if (stats.size > maxBytes) {
      const message = `${path} is larger than ${maxBytes / 2 ** 20} MiB.`;
      throw invalid(message, 'Make the file smaller.');
    }
    bytes = readFileSync(path);
  } catch (error) {
    const code = errnoOf(error);
    if (error instanceof SurfaceError) throw error;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new SurfaceError('validation_error', `${path} cannot be read (${code}).`, {
      hint: 'Check the path and its permissions.',
      cause: error,
    });
  }
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new SurfaceError('unsupported_format', `${path} is not UTF-8 text.`, { hint: 'Save the file as UTF-8.' });
  }
  return new TextDecoder().decode(bytes);
}

/** The first problems of a file, in its order. */
export function locate(text: string, spans: Span[]): Problem[] {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const position = (offset: number): [number, number] => {
    const line = starts.findLastIndex((start) => start <= offset);
    return [line + 1, offset - (starts[line] ?? 0) + 1];
  };
  return spans
    .toSorted((a, b) => a.start - b.start)
    .slice(0, MAX_PROBLEMS)
    .map(({ start, end, message }) => {
      const [line, column] = position(start);
      const [endLine, endColumn] = position(Math.max(end, start + 1));
      return { line, column, endLine, endColumn, message };
    });
}

export function invalidFile(path: string, problems: Problem[]): SurfaceError {
  const lines = problems.map(({ line, message }) => `  line ${line}: ${message}`);
  const message = [`${path} has ${plural(problems.length, 'problem')}:`, ...lines].join('\n');
  const about = { path, line: problems[0]?.line ?? 1 };
  return new SetUpError('validation_error', message, { about, hint: 'Correct the file and try again.' });
}
