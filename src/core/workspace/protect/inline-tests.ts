// Tests that live inside source files: Rust's test modules and doc tests, and Python's doctests.

interface Region {
  /** The same in two versions of a file, as long as the test stays with what it tests. */
  key: string;
  start: number;
  end: number;
}

const PATTERNS: [path: RegExp, region: RegExp, owner: (text: string, region: RegExpExecArray) => string][] = [
  [
    /\.rs$/,
    /^([ \t]*)#\[cfg\(test\)\]\s{0,40}(?:pub )?mod (\w+) \{\r?\n(?:.*\r?\n)*?\1\}.*(?:\r?\n)?/gm,
    (_, [, , name]) => `mod ${name}`,
  ],
  [
    /\.rs$/,
    /^[ \t]*#\[test\]\r?\n(?:[ \t]*#\[.*\r?\n)*([ \t]*)(?:async )?fn (\w+).*\r?\n(?:.*\r?\n)*?\1\}.*(?:\r?\n)?/gm,
    (_, [, , name]) => `mod fn ${name}`,
  ],
  [/\.rs$/, /^[ \t]*\/\/[/!] ?```.*\r?\n(?:[ \t]*\/\/[/!].*\r?\n)*?[ \t]*\/\/[/!] ?```\r?\n/gm, itemAfter],
  [/\.py$/, /^[ \t]*>>> .*\r?\n(?:(?![ \t]*(?:"""|'''|\r?\n)).*\r?\n)*/gm, definitionBefore],
];

/** The text of a source file's tests. */
export function inlineTestsOf(path: string, text: string): string[] {
  return regionsOf(path, text).map(({ start, end }) => text.slice(start, end));
}

/** `code` with the tests of `other`, another version of the file. A doc test whose function is gone is left out. */
export function withTestsOf(path: string, code: string, other: string): string {
  const tests = new Map(regionsOf(path, other).map(({ key, start, end }) => [key, other.slice(start, end)]));
  let result = '';
  let from = 0;
  for (const { key, start, end } of regionsOf(path, code)) {
    result += code.slice(from, start) + (tests.get(key) ?? '');
    tests.delete(key);
    from = end;
  }
  const modules = [...tests].flatMap(([key, text]) => (key.startsWith('mod ') ? `\n${text}` : []));
  return result + code.slice(from) + modules.join('');
}

/** A source file with its tests blanked, so that its lines keep their numbers. */
export function withoutTests(path: string, text: string): string {
  return regionsOf(path, text).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + rest.slice(start, end).replace(/[^\n]+/g, '') + rest.slice(end),
    text,
  );
}

/** Whether a test that was in a source file is gone or changed. More may be added. */
export function losesInlineTests(path: string, before = '', after = ''): boolean {
  const kept = new Set(inlineTestsOf(path, after).flatMap(itemsOf));
  return inlineTestsOf(path, before).some((region) => itemsOf(region).some((item) => !kept.has(item)));
}

/** The functions and imports of a test module, without what a formatter may change. */
function itemsOf(region: string): string[] {
  const body = /^[^{]*\bmod \w+ \{\r?\n([^]*)\}\s*$/.exec(region)?.[1];
  const items = body?.split(/(?<=^(?: {4}|\t)(?:\}|\S.*[;}])\r?\n)/m) ?? [region];
  return items.map((item) => item.replace(/[\s,]/g, '')).filter(Boolean);
}

function regionsOf(path: string, text: string): Region[] {
  const regions = PATTERNS.filter(([kind]) => kind.test(path)).flatMap(([, pattern, owner]) =>
    [...text.matchAll(pattern)].map((match) => ({
      key: owner(text, match),
      start: match.index,
      end: match.index + match[0].length,
    })),
  );
  const counts = new Map<string, number>();
  const outermost: Region[] = [];
  for (const region of regions.sort((a, b) => a.start - b.start)) {
    if (region.start < (outermost.at(-1)?.end ?? 0)) continue;
    counts.set(region.key, (counts.get(region.key) ?? 0) + 1);
    outermost.push({ ...region, key: `${region.key} ${counts.get(region.key)}` });
  }
  return outermost;
}

const NEARBY_CHARS = 5000;

function itemAfter(text: string, { index }: RegExpExecArray): string {
  return /^[ \t]*[a-z][\w() ]*/m.exec(text.slice(index, index + NEARBY_CHARS))?.[0] ?? '';
}

function definitionBefore(text: string, { index }: RegExpExecArray): string {
  return (
    text
      .slice(Math.max(0, index - NEARBY_CHARS), index)
      .match(/^[ \t]*(?:async )?(?:def|class) \w+/gm)
      ?.at(-1) ?? ''
  );
}
