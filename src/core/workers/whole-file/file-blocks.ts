export interface FileBlock {
  /** The file that the text around the block names, if any. */
  path?: string;
  content: string;
}

const FENCE = /^(`{3,}|~{3,})(.*)$/;
const PATH = /(?:[\p{L}\p{N}_.@-]+\/)*[\p{L}\p{N}_.@-]*\.[a-z][a-z\d]*/giu;
const LONGEST_LABEL = 300;

const PROSE_FILE = /\.(?:md|mdx|markdown|rst|txt)$/i;

/**
 * The closed code blocks of an answer, each with the file that the line before it, or its own first line, names.
 * `textOf` gives a known file as it was shown.
 */
export function fileBlocks(answer: string, known: string[], textOf: (path: string) => string | undefined): FileBlock[] {
  const lines = answer.split(/\r?\n/);
  const blocks: FileBlock[] = [];
  let label = '';
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const { fence, info } = fenceOn(line);
    if (fence ? info.includes('.') : line.trim()) label = fence ? info : line;
    if (!fence) continue;
    const inside = known.find((path) => path === lines[at + 1]?.trim());
    const path = inside ?? pathIn(label, known) ?? (known.length === 1 ? known[0] : '') ?? '';
    const mayHoldFences = PROSE_FILE.test(path) || /^(?:md|markdown)$/.test(info) || !!textOf(path)?.includes(fence);
    // A fence may be opened twice, with or without the path between. The second one is the file's.
    if (!mayHoldFences && fenceOn(lines[at + (inside ? 2 : 1)]).info) continue;
    const end = (mayHoldFences ? outerEnd : firstEnd)(lines, at, known);
    if (end < 0) break;
    const body = lines.slice(at + 1, end);
    // A path may have a block to itself, and then names the next one.
    const isLabel = known.includes(body.join('\n').trim());
    if (!isLabel) blocks.push(toBlock(label, body, known));
    [at, label] = [end, isLabel ? body.join('').trim() : ''];
  }
  return blocks;
}

/** A fence with a language opens an inner block, as in a comment or a string, and the next bare one closes only that. */
function firstEnd(lines: string[], start: number): number {
  const opening = fenceOn(lines[start]).fence;
  let isInside = false;
  for (let at = start + 1; at < lines.length; at++) {
    const { fence, info } = fenceOn(lines[at]);
    if (!fence.startsWith(opening)) continue;
    if (!info && !isInside) return at;
    isInside = !!info;
  }
  return -1;
}

/**
 * Models wrap a file in the same fence that it holds. A bare fence may then open an inner block or close the outer
 * one, so the end is the last one that leaves every inner block closed, before the next file's name.
 */
function outerEnd(lines: string[], start: number, known: string[]): number {
  const opening = fenceOn(lines[start]).fence;
  let end = -1;
  let isInside = false;
  let previous = '';
  for (let at = start + 1; at < lines.length; at++) {
    const { fence, info } = fenceOn(lines[at]);
    if (fence.startsWith(opening)) {
      if (end >= 0 && isInside && (isFileName(previous, known) || known.includes(info))) break;
      // A fence with a language can only open, so the bare one before it closed the file.
      if (isInside && info) break;
      if (!isInside && !info) end = at;
      else if (isInside) end = -1;
      isInside = !isInside;
    }
    if (lines[at]?.trim()) previous = lines[at] ?? '';
  }
  return end;
}

function fenceOn(line = ''): { fence: string; info: string } {
  const [, fence = '', info = ''] = FENCE.exec(line.trimEnd()) ?? [];
  return { fence, info: info.trim() };
}

function isFileName(line: string, known: string[]): boolean {
  return pathIn(line, known) === withoutMarkup(line);
}

/** A small model may answer with a file and no fence. Prose neither begins nor ends with a line of that file. */
export function isBareVersionOf(file: string, answer: string): boolean {
  const linesOf = (text: string): string[] =>
    text
      .trim()
      .split('\n')
      .map((line) => line.trim());
  const known = new Set(linesOf(file));
  const lines = linesOf(answer);
  const isFenced = lines.some((line) => FENCE.test(line));
  return lines.length > 1 && !isFenced && [lines[0], lines.at(-1)].every((line = '') => known.has(line));
}

function toBlock(label: string, lines: string[], known: string[]): FileBlock {
  const [first = '', ...rest] = lines;
  const bare = first.replace(/^\s*(?:\/\/|#)/, '').trim();
  const inside = known.find((path) => path === bare);
  return { path: inside ?? pathIn(label, known), content: `${(inside ? rest : lines).join('\n')}\n` };
}

/** In a sentence only a known file counts. A line that is nothing but a path may name a new one. */
function pathIn(label: string, known: string[]): string | undefined {
  const bare = withoutMarkup(label);
  if (bare.length > LONGEST_LABEL || known.includes(bare)) return known.find((path) => path === bare);
  const mentions = (bare.match(PATH) ?? []).map((mention) => mention.replace(/^\.\//, ''));
  const matches = mentions.flatMap((mention) => known.filter((path) => `/${path}`.endsWith(`/${mention}`)));
  return matches[0] ?? (mentions[0] === bare ? bare : undefined);
}

function withoutMarkup(label: string): string {
  return label.replace(/^[\s#*`]*(?:(?:file|path):)?[\s*`]*|[\s*`:]*$/gi, '');
}
