const IMPORT =
  /^(?:(?:const|let|var) (.+?) = require\(.+|import (.+?) from .+|from \S+ import (.+)|import ([\w., ]+))$/;
const EXPORT = /^(?:module\.exports\b|exports\.\w|export |package \w)/;

/**
 * The lines of a file that its rewrite dropped and cannot do without: the import of a name that it still uses, and
 * its exports if none is left. Small models drop both, and the result still parses.
 */
export function lostLines(before: string, after: string): string[] {
  const lines = (text: string): string[] => text.split('\n').map((line) => line.trimEnd());
  const code = lines(after).filter((line) => !/^\s*(?:\/\/|\/?\*|#)/.test(line));
  const used = new Set(wordsOf(code.join('\n')));
  const declared = new Set(code.flatMap((line) => [...importedBy(line), ...declaredBy(line)]));
  const hasExports = code.some((line) => EXPORT.test(line));
  return lines(before).filter((line) =>
    EXPORT.test(line) ? !hasExports : importedBy(line).some((name) => used.has(name) && !declared.has(name)),
  );
}

function importedBy(line: string): string[] {
  const names = line.length < 500 ? IMPORT.exec(line)?.slice(1).find(Boolean) : undefined;
  return wordsOf(names ?? '').filter((word) => word !== 'as' && word !== 'type');
}

/** A name alone on a line may be one of an import that is now spread over several. */
function declaredBy(line: string): string[] {
  return [...line.matchAll(/\b(?:const|let|var|function|class|def) (\w+)|^\s+(\w+),?$/g)].flatMap(
    (match) => match[1] ?? match[2] ?? [],
  );
}

function wordsOf(text: string): string[] {
  return text.match(/[\w$]+/g) ?? [];
}
