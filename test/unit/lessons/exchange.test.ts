import assert from 'node:assert/strict';
import { makeFolder, readFiles } from '../../support/folders';
import { plant, store, storedLesson } from './support';

const FILE = '.darn/lessons.yaml';
const clean = 'lessons:\n  - title: Quote paths\n    description: Spaces split words.\n    domains: [bash, sh]\n';
const texts = (workspace: string) =>
  store.getLessons(workspace).map((one) => [one.title, one.description, one.applicableDomains, one.signatures]);

describe('exporting and importing lessons', () => {
  it('moves the active lessons of one workspace to another, and to no third', async () => {
    const [from, to] = [makeFolder(), makeFolder()];
    const odd = { title: 'null', description: '- a: "b" # {{c}} *d', signatures: ['123456789e12'], workspace: from };
    plant({
      lessons: [
        storedLesson('a', odd),
        storedLesson('b', { workspace: '/other' }),
        storedLesson('c', { workspace: from, retired: true }),
      ],
    });
    const { path, count } = await store.exportLessons(from);
    const imports = [await store.importLessons(to, path), await store.importLessons(to, path)];
    assert.deepEqual([count, ...imports.map(({ added }) => added)], [1, 1, 0]);
    assert.deepEqual([texts(to), texts(makeFolder())], [texts(from).slice(0, 1), []]);
  });

  it("keeps a file's comments and other lessons, and exports the same twice", async () => {
    const before = `# Reviewed\n${clean}  - title: Title a\n    description: 404\n`;
    const root = makeFolder({ [FILE]: before });
    plant({ lessons: [storedLesson('a'), storedLesson('b', { workspace: root })] });
    for (let round = 0; round < 2; round++) {
      assert.deepEqual((await store.exportLessons(root)).leftOut, ['Title a']);
      assert.equal(readFiles(root)[FILE], `${before}  - id: b\n    title: Title b\n    description: Advice b\n`);
    }
  });

  it('does not change a shared lesson', async () => {
    plant({ lessons: [storedLesson('a', { title: 'Quote paths' })] });
    await store.importLessons(makeFolder({ [FILE]: clean }));
    assert.deepEqual(
      store.getLessons().map(({ description }) => description),
      ['Advice a', 'Spaces split words.'],
    );
  });

  const forms = {
    'a BOM and CRLF': `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
    'CR alone': clean.replaceAll('\n', '\r'),
    'other letter case': clean.replace('lessons', 'Lessons').replace('title', 'TITLE').replace('bash', 'Bash'),
    'domains without brackets': clean.replace(/[[\]]/g, ''),
    'folded text': clean.replace('Spaces split', '|\n      Spaces\n\n      split'),
  };
  for (const [name, content] of Object.entries(forms)) {
    it(`reads ${name}`, async () => {
      const root = makeFolder({ [FILE]: content });
      await store.importLessons(root);
      assert.deepEqual(texts(root), [['Quote paths', 'Spaces split words.', ['bash', 'sh'], undefined]]);
    });
  }

  const faults: [string | Buffer, RegExp][] = [
    [`${clean}  - title: B\n`, /line 5: This lesson needs a description/],
    [`${clean}    title: B\n`, /line 5: "title" is set twice/],
    [clean.replace('description', 'descripton'), /line 3: .*Did you mean "description"/],
    [clean.replace('Quote paths', '[a]'), /line 2: "title" must be text/],
    [clean + clean.slice(9), /line 5: An earlier lesson has the same title/],
    [`${clean}\t- x`, /line 5: This line is indented with a tab/],
    [`${clean}    id: a\n${clean.slice(9)}    id: a\n`, /line 6: An earlier lesson has the same id/],
    [clean.replace('    desc', '\u00A0   desc'), /line 3: This line has a no-break space/],
    [clean.replace('title: ', 'title:\u00A0'), /line 2: This line has a no-break space/],
    ['lessons: 3', /must be a list/],
    ['Just some notes', /line 1: The top level must be a set/],
    ['['.repeat(20_000), /nested more than 64 deep/],
    [Buffer.from(`\uFEFF${clean}`, 'utf16le'), /UTF-8/],
    ['#'.repeat(3e6), /larger than 2 MiB/],
  ];
  for (const [content, message] of faults) {
    it(`neither imports nor overwrites a file with the fault ${message.source}`, async () => {
      const root = makeFolder({ [FILE]: content });
      const code = typeof content === 'string' ? 'validation_error' : 'unsupported_format';
      await assert.rejects(store.importLessons(root), { code, message });
      await assert.rejects(store.exportLessons(root), { message });
      assert.deepEqual([store.getLessons(), readFiles(root)[FILE]], [[], content.toString()]);
    });
  }

  it('says when there is no file', () => assert.rejects(store.importLessons(makeFolder()), { code: 'not_found' }));
});
