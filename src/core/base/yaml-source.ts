import { stripComments } from 'jsonc-parser';
import { Composer, isAlias, isMap, isNode, isPair, isScalar, isSeq, Lexer, Parser, Scalar, visit } from 'yaml';
import type { CST, Document, YAMLError } from 'yaml';
import { parseJsonc } from './jsonc';
import { quote, type Issue } from './shape';
import { locate, MAX_NESTING, type Problem, type Span } from './user-file';

const MAX_ALIASES = 1000;
const MAX_ALIASED_CHARS = 4 * 1024 * 1024;

/** What one kind of file may hold. */
export interface FileShape<Data> {
  check: (value: unknown) => { data?: Data; issues: Issue[] };
  /** Whether the value under these keys stays as it was typed, where YAML would see a number such as 1.10. */
  isText?: (keys: unknown[]) => boolean;
}

interface Source {
  mistakes: Span[];
  /** Absent if the mistakes leave nothing to read. */
  document?: Document;
  value?: unknown;
}

/** Reads and checks YAML, or JSON with comments. There is `data` only if there are no problems. */
export function readYaml<Data>(
  original: string,
  { check, isText }: FileShape<Data>,
): { data?: Data; problems: Problem[]; root?: unknown } {
  const typed = withLineFeeds(original.replace(/^\uFEFF/, ''));
  const isJson = /^\s*[{/]/.test(typed) && parseJsonc(typed).errors.length === 0;
  const text = isJson ? stripComments(typed, ' ') : typed;
  const { mistakes, document, value } = parse(text, isText);
  if (!document) return { problems: locate(text, mistakes) };
  const { data, issues } = check(value);
  const problems = locate(text, [...mistakes, ...issues.map((issue) => spanOf(document, text, issue))]);
  return problems.length > 0 ? { problems } : { data, problems, root: document.contents };
}

/** Makes a lone CR a line break for the parser. Every offset stays as it is. */
export const withLineFeeds = (text: string): string => text.replace(/\r(?!\n)/g, '\n');

function parse(text: string, isText: FileShape<unknown>['isText']): Source {
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) return { mistakes: [at(conflict, 'Git has left a merge conflict here. Resolve it.')] };
  const tokens = tokenize(text);
  if (!Array.isArray(tokens)) return { mistakes: [tokens] };

  // The library's own check for repeated keys takes quadratic time.
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'silent' });
  const [document, second] = [...composer.compose(tokens, true, text.length)].filter(
    ({ contents }, index) => index === 0 || !(isScalar(contents) && contents.value === null),
  ) as [Document.Parsed, Document.Parsed?];
  const mistakes = tidy(document, text, isText);
  if (second)
    mistakes.push(at(second.range[0], 'A file holds one document. Move what follows --- to a file of its own.'));
  const errors = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (errors.length > 0) return { mistakes: syntaxMistakes(errors, text) };
  const badAlias = aliasMistake(document);
  if (badAlias) return { mistakes: [...mistakes, badAlias] };
  try {
    return { mistakes, document, value: document.toJS({ maxAliasCount: -1 }) };
  } catch {
    return { mistakes: [...mistakes, at(Math.max(0, text.indexOf('<<')), 'After <<, put an alias of a set of keys.')] };
  }
}

function at(start: number, message: string): Span {
  return { start, end: start + 1, message };
}

/** Stops at the limits, before anything recurses. */
function tokenize(text: string): CST.Token[] | Span {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let aliases = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme.startsWith('*') && ++aliases > MAX_ALIASES)
      return at(parser.offset, `A file has at most ${MAX_ALIASES} aliases.`);
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING) return at(parser.offset, `Values are nested more than ${MAX_NESTING} deep.`);
  }
  return [...tokens, ...parser.end()];
}

/** Finds what YAML accepts but nobody means, and keeps text as it was typed. */
function tidy(document: Document, text: string, isText: FileShape<unknown>['isText']): Span[] {
  const mistakes: Span[] = [];
  const report = (node: unknown, message: string): void => void mistakes.push({ ...rangeOf(node), message });
  visit(document, {
    Node(_, node, parents) {
      // YAML drops the ! of `check: ! grep x`, which would turn the check round.
      if (node.tag === '!') report(node, BANG);
      if (isScalar(node) && node.value !== null && node.source !== undefined) {
        const keys = parents.filter(isPair).map(({ key }) => (isScalar(key) ? key.value : undefined));
        if (isText?.(keys) && node.source !== '<<') node.value = node.source;
      }
      if (!isMap(node)) return undefined;
      const { start, end } = rangeOf(node);
      if (node.flow && text.startsWith('{{', start)) {
        report(node, BRACES);
        return Object.assign(new Scalar(text.slice(start, end)), { range: node.range });
      }
      const seen = new Set<string>();
      for (const { key } of node.items) {
        const name = isScalar(key) ? (key.source ?? '') : '';
        if (name.includes('\u00A0')) report(key, NO_BREAK);
        if (seen.has(name) && name !== '<<')
          report(key, `${quote(name)} is set twice. Keep one${node.flow ? '' : ', or start a new item with "- "'}.`);
        seen.add(name);
      }
      return undefined;
    },
  });
  return mistakes;
}

/** An alias that names no anchor, or the one at which a small file grows huge. */
function aliasMistake(document: Document): Span | undefined {
  const anchors = new Map<string, unknown>();
  const sizes = new Map<unknown, number>();
  let mistake: Span | undefined;
  visit(document, {
    Node(_, node, parents) {
      const { start, end } = rangeOf(node);
      if (node.anchor) anchors.set(node.anchor, node);
      if (node.anchor) sizes.set(node, end - start);
      if (!isAlias(node)) return undefined;
      const size = sizes.get(anchors.get(node.source));
      for (const parent of parents) sizes.set(parent, (sizes.get(parent) ?? 0) + (size ?? 0));
      if (size !== undefined && (sizes.get(document) ?? 0) <= MAX_ALIASED_CHARS) return undefined;
      mistake = { start, end, message: size === undefined ? STAR : 'The aliases stand for more than 4 MiB of text.' };
      return visit.BREAK;
    },
  });
  return mistake;
}

const BRACES = 'A value that starts with {{ must be in quotes.';
const NO_BREAK = 'This line has a no-break space. Use an ordinary one.';
const BANG = 'A value that starts with ! must be in quotes.';
const STAR = 'A value that starts with * must be in quotes, unless it is an alias of an earlier &anchor.';
const COLON = 'Check the indentation here, and put text that holds ": " in quotes.';

const FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab. Use spaces.',
  BLOCK_AS_IMPLICIT_KEY: COLON,
  MULTILINE_IMPLICIT_KEY: 'Check the indentation here, and that each key is followed by ": ".',
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Use single quotes, or write \\\\.',
  TAG_RESOLVE_FAILED: BANG,
};

/** One slip makes the parser stumble several times, so each line is reported once. */
function syntaxMistakes(errors: YAMLError[], text: string): Span[] {
  const byLine = new Map<number, Span>();
  for (const { code, pos, message } of errors.slice(0, 1000)) {
    const lineStart = text.lastIndexOf('\n', Math.max(0, pos[0] - 1)) + 1;
    const line = text.slice(lineStart, lineStart + 500).split('\n', 1)[0] ?? '';
    const fix =
      (line.includes('\u00A0') && NO_BREAK) ||
      (/^ *\t/.test(line) && !/^\s*[{/]/.test(text) && FIXES.TAB_AS_INDENT) ||
      (/(?:: +|- +|\[)\{\{|\[[^"'\]]*\{\{/.test(line) && BRACES) ||
      (/(?:: +|- +|\[)\*/.test(line) && STAR) ||
      (FIXES[code] ?? `${message.replace(/(?<=\w): .*/s, '')}.`);
    if (!byLine.has(lineStart)) byLine.set(lineStart, { start: pos[0], end: pos[1], message: fix });
  }
  return [...byLine.values()];
}

/** The place of an issue's value, or of the nearest thing above it that is written down. */
function spanOf(document: Document, text: string, { path, message, atKey, near }: Issue): Span {
  let node: unknown = document.contents;
  let key: unknown;
  for (const part of path) {
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(part))
      : undefined;
    const next: unknown = isSeq(node) && typeof part === 'number' ? node.items[part] : (pair?.value ?? pair?.key);
    if (!next) break;
    node = next;
    key = pair?.key;
  }
  const { start, end } = rangeOf(key && (atKey || !isScalar(node) || node.value === null) ? key : node);
  const source = text.slice(start, end);
  const found = near
    ? new RegExp(`\\{\\{[ \\t]*${near.slice(0, 200).replaceAll('.', '\\.')}[ \\t]*\\}\\}`).exec(source)
    : null;
  if (found) return { start: start + found.index, end: start + found.index + found[0].length, message };
  return { start, end: start + source.search(/[\r\n]|$/), message };
}

function rangeOf(node: unknown): { start: number; end: number } {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return { start, end };
}
