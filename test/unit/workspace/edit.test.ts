import assert from 'node:assert/strict';
import fc from 'fast-check';
import { REDACTION_MARK as MARK } from '../../../src/core/base/redact';
import { applyEdit, applyRewrite } from '../../../src/core/workspace/edit/edit';
import { findPlaceholder } from '../../../src/core/workspace/edit/placeholder';

const [one, two] = [`ghp_${'a1B2c3'.repeat(6)}`, `ghp_${'z9Y8x7'.repeat(6)}`];
const latin1 = (text: string) => Buffer.from(text, 'latin1');
type Bytes = string | Buffer;

function expectBytes(make: () => Buffer, expected: Bytes | RegExp) {
  if (expected instanceof RegExp) assert.throws(make, { kind: 'invalid', message: expected });
  else assert.equal(make().toString('latin1'), Buffer.from(expected).toString('latin1'));
}

const edits: Record<string, [before: Bytes, oldText: string, newText: string, after: Bytes | RegExp]> = {
  'keeps a BOM and CRLF': ['\ufeffa\r\nb\r\nc\r\n', 'a\nb', 'a\n2\n3', '\ufeffa\r\n2\r\n3\r\nc\r\n'],
  'gives new lines the ending of their neighbour': ['a\nb\r\nc\n', 'b', 'b\n2', 'a\nb\r\n2\r\nc\n'],
  'keeps mixed endings inside the match': ['a\r\nb\nc\r\n', 'a\nb\nc', 'a\nb\n3', 'a\r\nb\n3\r\n'],
  'starts at a line feed without doubling the return': ['a\r\nb\r\n', '\nb', '\n2', 'a\r\n2\r\n'],
  'takes CRLF for LF': ['a\nb\n', 'a\r\nb', '1\r\n2', '1\n2\n'],
  'keeps dollar signs': ['x = OLD', 'OLD', "$& $$ $'", "x = $& $$ $'"],
  'keeps legacy bytes': [latin1('caf\xe9\nx = 1\n'), 'x = 1', 'x = 2', latin1('caf\xe9\nx = 2\n')],
  'refuses to mix encodings': [latin1('caf\xe9\nx\n'), 'x', 'é', /not in UTF-8/],
  'explains U+FFFD': [latin1('caf\xe9\n'), 'caf\ufffd', 'tea', /not UTF-8/],
  'edits beyond ASCII': ['voilà\n日本\n', '日本', '😀', 'voilà\n😀\n'],
  'prefers the exact match': ['  a\n\ta\n', '\ta', '\tb', '  a\n\tb\n'],
  'ignores indentation': [
    '{\n    if (a)\n        b;\n}\n',
    'if (a)\n  b;',
    'if (a)\n  if (c)\n    b;',
    '{\n    if (a)\n        if (c)\n            b;\n}\n',
  ],
  'indents with the file’s tabs': [
    '\tif a:\r\n\t\tb\r\n',
    '    if a:\n        b\n',
    '    if a:\n        b\n        c\n',
    '\tif a:\r\n\t\tb\r\n\t\tc\r\n',
  ],
  'deepens a tab by a tab': ['\tb\n', '    b', '    if a:\n        b', '\tif a:\n\t\tb\n'],
  'restores flattened lines': ['  if a:\n    b\n', 'if a:\nb', 'if a:\nc', '  if a:\n    c\n'],
  'trusts new text that is indented as the file is': ['    a\n    b\n', 'a\nb', '    a\n    c', '    a\n    c\n'],
  'ignores indentation only for whole lines': ['max = 1\n', '  x = 1', '  x = 2', /not in the file/],
  'refuses two matches on one line': ['b\na a\n', 'a', 'c', /more than one place \(all on line 2\)/],
  'refuses two matches': ['a\nb\na\n', 'a', 'c', /more than one place \(lines 1, 3\)/],
  'refuses overlapping matches': ['aaa', 'aa', 'b', /more than one/],
  'refuses two loose matches': ['  a\n  b\n\ta\n\tb\n', 'a\nb', 'c', /more than one/],
  'refuses empty old text': ['a', '', 'b', /empty/],
  'shows the nearest lines': [`${'filler\n'.repeat(50)}return a - b;\n`, 'return a-b', '', /line 49:[^]*return a - b;/],
  'refuses a placeholder': ['a();\nb();\n', 'a();\nb();', 'c();\n// ... existing code ...', /placeholder/],
  'edits after a secret': [`k = ${one}\nx = 1\n`, '1', '2', `k = ${one}\nx = 2\n`],
  'edits across a secret': [
    `k = ${one}\nx = 1\n`,
    `k = ${MARK}\nx = 1`,
    `key = ${MARK}\nx = 2`,
    `key = ${one}\nx = 2\n`,
  ],
  'replaces a secret': [`k = "${one}"\n`, `"${MARK}"`, 'env.K', 'k = env.K\n'],
  'refuses a new mark': [`k = ${one}\nx = 1\n`, 'x = 1', `x = ${MARK}`, /stands for a secret/],
  'never matches a part of a mark': [`k = ${one}\n`, 'REDACTED', 'x', /not in the file/],
  'refuses to uncover a secret': ['password = "hunter2-x"\n', 'password', 'name', /stands for a secret/],
};

const rewrites: Record<string, [before: Bytes | undefined, content: string, after: Bytes | RegExp]> = {
  'writes a new file as given': [undefined, 'a\r\nb\n', 'a\r\nb\n'],
  'keeps a BOM and CRLF': ['\ufeffa\r\n', 'b\nc\n', '\ufeffb\r\nc\r\n'],
  'does not double a BOM': ['\ufeffa\n', '\ufeffb\n', '\ufeffb\n'],
  'keeps mixed endings': ['a\r\nb\nc\r\n', 'a\nb\nnew\nc\n', 'a\r\nb\nnew\r\nc\r\n'],
  'keeps legacy lines': [latin1('caf\xe9\r\n1\r\n'), 'caf\ufffd\n2\n', latin1('caf\xe9\r\n2\r\n')],
  'refuses to lose legacy bytes': [latin1('caf\xe9 1\n'), 'caf\ufffd 2\n', /not in UTF-8/],
  'gives secrets back by their names': [
    `a = ${one}\nb = ${two}\n`,
    `b = ${MARK}\na = ${MARK}\n`,
    `b = ${two}\na = ${one}\n`,
  ],
  'refuses to guess a secret': [`a = ${one}\nb = ${two}\n`, `c = ${MARK}\n`, /stands for a secret/],
  'refuses a mark in a new file': [undefined, MARK, /stands for a secret/],
  'keeps a mark that the file really holds': [
    `Shown as ${MARK}.\n`,
    `# Marks\nShown as ${MARK}.\n`,
    `# Marks\nShown as ${MARK}.\n`,
  ],
};

describe('an edit', () => {
  for (const [name, [before, oldText, newText, after]] of Object.entries(edits)) {
    it(name, () => expectBytes(() => applyEdit(Buffer.from(before), oldText, newText).bytes, after));
  }

  it('replaces a long text everywhere, whatever its line endings', () => {
    const old = 'a line of the licence\n'.repeat(9000) + 'end';
    const file = `1\r\n${old.replaceAll('\n', '\r\n')}\r\n2\n${old}\n`;
    assert.equal(applyEdit(Buffer.from(file), old, 'gone', true).bytes.toString(), '1\r\ngone\r\n2\ngone\n');
  });

  it('changes no byte outside its match', () => {
    const noise = fc.oneof(
      fc.uint8Array({ maxLength: 8 }),
      fc.constantFrom('\r\n', '\n', '\r', '\ufeff', 'à', '$&', ` ${one} `),
    );
    const side = fc.array(noise).map((pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
    const [ending, indent] = [fc.constantFrom('\n', '\r\n'), fc.constantFrom('', '  ', '\t')];
    const property = fc.property(side, side, ending, indent, fc.string(), (head, tail, eol, blank, text) => {
      const [above, below] = [Buffer.concat([head, Buffer.from(eol)]), Buffer.concat([Buffer.from(eol), tail])];
      const around = (middle: string) => Buffer.concat([above, Buffer.from(middle), below]);
      const { bytes } = applyEdit(
        around(`${blank}first line${eol}${blank}second line`),
        'first line\nsecond line',
        `x${text}`,
      );
      assert.deepEqual(bytes, around(`${blank}x${text}`));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('a rewrite', () => {
  for (const [name, [before, content, after]] of Object.entries(rewrites)) {
    it(name, () =>
      expectBytes(() => applyRewrite(before === undefined ? undefined : Buffer.from(before), content), after),
    );
  }
});

describe('a placeholder', () => {
  const code = Array.from({ length: 20 }, (_, n) => `f${n}();\n`).join('');
  const placeholders = [
    '// ... rest of the file unchanged ...',
    '# ... existing code ...',
    '/* rest of the code */',
    '<!-- remaining content unchanged -->',
    '{/* ... */}',
    '// (other functions remain the same)',
    '[previous code here]',
    '-- omitted for brevity',
    '// f1 to f19 as before',
    '...',
    '…',
    '[… lines 1-2000 of 5000. Read again from line 2001 for more. …]',
  ];
  for (const line of placeholders) {
    it(`is found in ${line}`, () => assert.equal(findPlaceholder(code, `f0();\n  ${line}\n`), line));
  }

  const honest = [
    '// Returns the input unchanged.',
    '# Skip the rest of the line.',
    '...rest,',
    '...',
    ' * Keeps existing files.',
    '// Loading...',
  ];
  for (const line of honest) {
    it(`is not found in ${line}`, () =>
      assert.equal(findPlaceholder(code, code.replace('f3();', `${line}\ng();`)), undefined));
  }

  it('is not found where it already stood, or where nothing was lost', () => {
    assert.equal(findPlaceholder(`${placeholders[0]}\n${code}`, placeholders[0]), undefined);
    assert.equal(findPlaceholder(code, code + placeholders[0]), undefined);
  });
});
