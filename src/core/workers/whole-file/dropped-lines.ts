// A small model that rewrites a file often drops its imports, its exports or its licence, and the result still parses.

const IMPORT =
  /^(?:(?:const|let|var) (.+?) = require\(.+|import (.+?) from .+|from \S+ import (.+)|import ([\w., ]+))$/;
const EXPORT = /^(?:module\.exports\b|exports\.\w|export |package \w)/;
const OPENING_COMMENTS = /^(?:\/\*[^]*?\*\/\s*|(?:\/\/|#(?![a-z])).*\s*)+/;
const NOTICE = /copyright|licen[cs]e/i;

/** A rewrite with the imports put back whose names it still uses. Asked to keep them, the model drops them again. */
export function withImports(before: string, after: string): string {
  const old = linesOf(before);
  const lines = after.split('\n');
  const code = codeOf(after);
  const used = new Set(wordsOf(code.join('\n')));
  const declared = new Set(code.flatMap((line) => [...importedBy(line), ...declaredBy(line)]));
  const dropped = old.filter((line) => importedBy(line).some((name) => used.has(name) && !declared.has(name)));
  // They go after what the two versions begin with, such as a shebang, and no later than they stood.
  const place = old.findIndex((line, index) => line === dropped[0] || line !== lines[index]?.trimEnd());
  return lines.toSpliced(place, 0, ...dropped).join('\n');
}

/** A rewrite with the copyright notice that the file began with, unless the task is about that. */
export function withNotice(before: string, after: string, task: string): string {
  const [opening = ''] = OPENING_COMMENTS.exec(before.slice(0, 5000)) ?? [];
  return NOTICE.test(opening) && !NOTICE.test(after) && !NOTICE.test(task)
    ? opening + after.replace(/^#!.*\n/, '')
    : after;
}

/** The lines that gave a file its exports, if its rewrite has none. */
export function droppedExports(before: string, after: string): string[] {
  const exportsOf = (text: string): string[] => codeOf(text).filter((line) => EXPORT.test(line));
  return exportsOf(after).length > 0 ? [] : exportsOf(before);
}

export const isImport = (line: string): boolean => importedBy(line.trim()).length > 0;

function importedBy(line: string): string[] {
  const names = line.length < 500 ? IMPORT.exec(line)?.slice(1).find(Boolean) : undefined;
  return wordsOf(names ?? '').filter((word) => word !== 'as' && word !== 'type');
}

/** A name alone on a line may be one of an import that is now spread over several. */
function declaredBy(line: string): string[] {
  const matches = line.matchAll(/\b(?:const|let|var|function|class|def) (\w+)|^\s+(\w+),?$/g);
  return [...matches].flatMap((match) => match[1] ?? match[2] ?? []);
}

const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trimEnd());
const codeOf = (text: string): string[] => linesOf(text).filter((line) => !/^\s*(?:\/\/|\/?\*|#)/.test(line));
const wordsOf = (text: string): string[] => text.match(/[\w$]+/g) ?? [];
