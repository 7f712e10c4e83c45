// Asked for a file, or for an edit, a small model often answers with just the function that it changed.

import { isImport } from './dropped-lines';

const FUNCTION = /^(?:(?:export|default|pub|async) )*(?:def|function\*?|func|fn) +((?:\([^)]*\) *)?[\w$]+)/;
const COMMENT = /^(?:#|\/\/)/;
/** A comment or a decorator belongs to the function below it. */
const LEADS_IN = /^(?:#(?!!)|\/[/*]|@)/;

interface Part {
  /** Only a function has one. */
  name?: string;
  text: string;
}

/**
 * `file` with the functions of `block` in place of its own, and the block's new imports. Nothing if the file does not have
 * each function exactly once, or if the block holds other code that is new, since there is no telling where that goes.
 */
export function withFunctions(file: string, block: string): string | undefined {
  const given = partsOf(block);
  const old = rejoined(partsOf(file), given);
  const isNew = ({ text }: Part): boolean => !old.some((part) => part.text.trim() === text.trim());
  const fits = ({ name, text }: Part): boolean => {
    if (!name) return isAside(text) || !isNew({ text });
    const [twin, ...others] = [...old, ...given].filter((part) => part.name === name);
    // A long function may be shown only as far as the line that changed.
    return !!twin && old.includes(twin) && others.length === 1 && 2 * text.length >= twin.text.length;
  };
  if (!given.some(({ name }) => name) || !given.every(fits)) return undefined;
  const parts = old.map(({ name, text }) => {
    const fresh = name && given.find((part) => part.name === name);
    return fresh ? fresh.text.trimEnd() + text.slice(text.trimEnd().length) : text;
  });
  const imports = given.filter((part) => isImport(part.text) && isNew(part)).map(({ text }) => `${text.trim()}\n`);
  return imports.length > 0 ? withMoreImports(parts, imports.join('')) : parts.join('');
}

/** What `withFunctions` would do to `file`, line endings aside. Nothing if the block has no place there. */
export function effectOn(file: string, block: string): 'changes' | 'repeats' | undefined {
  const placed = withFunctions(file, block);
  if (placed === undefined) return undefined;
  return placed === file.replaceAll('\r\n', '\n') ? 'repeats' : 'changes';
}

/** A line in the first column, as a bad edit leaves, cuts a function in two. Its new version shows what belongs to it. */
function rejoined(parts: Part[], given: Part[]): Part[] {
  const linesOf = (text: string): string[] => text.split('\n').filter((line) => /^\s.*\w/.test(line));
  const joined: Part[] = [];
  let start = 0;
  let missing = new Set<string>();
  for (const part of parts) {
    joined.push(part);
    const lines = linesOf(part.text);
    if (part.name) {
      start = joined.length - 1;
      missing = new Set(linesOf(given.find(({ name }) => name === part.name)?.text ?? ''));
      for (const line of lines) missing.delete(line);
    } else if (2 * lines.filter((line) => missing.has(line)).length > lines.length) {
      const pieces = joined.splice(start);
      joined.push({ name: pieces[0]?.name, text: pieces.map(({ text }) => text).join('') });
    }
  }
  return joined;
}

/** They go below the file's last import, or else above its first function. */
function withMoreImports(parts: string[], imports: string): string {
  const last = parts.findLastIndex(isImport);
  if (last >= 0)
    return parts.map((text, index) => (index === last ? text.replace('\n', () => `\n${imports}`) : text)).join('');
  const first = parts.findIndex((text) => FUNCTION.test(text));
  const above = parts.slice(0, first).findLastIndex((text) => !LEADS_IN.test(text) || text.endsWith('\n\n'));
  return parts.toSpliced(above + 1, 0, `${imports}\n`).join('');
}

export const isOnlyFunctions = (block: string): boolean =>
  partsOf(block).every(({ name, text }) => name ?? isAside(text));

const isAside = (text: string): boolean =>
  !text.trim() || isImport(text) || (COMMENT.test(text) && !text.trim().includes('\n'));

/** A part begins at each line in the first column that neither opens nor closes a body. */
function partsOf(source: string): Part[] {
  return source
    .replaceAll('\r\n', '\n')
    .split(/^(?=[^\s{})\]])/m)
    .map((text) => ({ name: FUNCTION.exec(text)?.[1], text }));
}
