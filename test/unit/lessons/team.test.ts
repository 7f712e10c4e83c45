import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marksOf } from '../../../src/core/lessons/lesson';
import { FailureLessonStore } from '../../../src/core/lessons/store';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { onDisk, plant, record, store, storedLesson, storedRun, times } from './support';

const FILE = '.darn/lessons.yaml';
const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4)}`;
const entry = (title: string, description: string, id = '') =>
  `  - ${id && `id: ${id}\n    `}title: ${title}\n    description: ${description}\n`;
const file = (...entries: string[]) => `lessons:\n${entries.join('')}`;
const text = (title: string, description: string) => ({ title, description, applicableDomains: [] });

function checkout(content?: string) {
  const root = makeFolder(content === undefined ? {} : { [FILE]: content });
  const idOf = (title: string) => store.getLessons(root).find((lesson) => lesson.title === title).id;
  return {
    root,
    idOf,
    pull: (next: string) => writeFiles(root, { [FILE]: next }),
    file: () => readFiles(root)[FILE],
    lessons: () => store.getLessons(root).map(({ title, description }) => `${title}: ${description}`),
    edit: (title: string, changes: object) => store.updateLesson(idOf(title), changes, root),
  };
}

describe("a team's lessons file", () => {
  it('takes effect as it changes, with no import and no write', () => {
    const { root, pull, lessons } = checkout(file(entry('A', 'one')));
    assert.deepEqual([lessons(), existsSync(store.path)], [['A: one'], false]);
    store.formatAsPrompt([], root);
    pull(file(entry('Renamed', 'one'), entry('B', 'two')));
    assert.deepEqual([lessons(), store.getLessons(root)[0].usageCount], [['Renamed: one', 'B: two'], 1]);
    pull(file(entry('B', 'three')));
    assert.deepEqual(lessons(), ['B: three']);
    store.formatAsPrompt([], root);
    rmSync(join(root, FILE));
    assert.deepEqual(lessons(), []);
  });

  it('has no effect in a workspace that is not trusted', () => {
    const wary = Object.assign(new FailureLessonStore(), { trustsWorkspace: () => false });
    assert.deepEqual(wary.getLessons(checkout(file(entry('A', 'one'))).root), []);
  });

  it('is passed over, with a notice, while it has a mistake', () => {
    const { root, lessons } = checkout(`<<<<<<< HEAD\n${file(entry('A', 'one'))}`);
    store.addLesson(text('Mine', 'two'), root);
    assert.deepEqual(lessons(), ['Mine: two']);
    assert.match(store.takeNotices().join(), /line 1: Git has left a merge conflict/);
  });

  it('is where an exported lesson is edited and deleted, while what is shared stays my own', async () => {
    const here = checkout();
    const { id } = store.addLesson(text('A', 'one'), here.root);
    await store.exportLessons(here.root);
    const copy = store.updateLesson(id, { shared: true }, here.root);
    store.updateLesson(id, { description: 'mine' }, here.root);
    assert.equal(here.file(), file(entry('A', 'mine', id.slice(-8))));
    here.pull(here.file().replace('mine', 'theirs'));
    assert.deepEqual([here.lessons(), checkout().lessons()], [['A: theirs', 'A: one'], ['A: one']]);
    store.updateLesson(id, { pinned: true }, here.root);
    store.updateLesson(copy.id, { pinned: true }, here.root);
    assert.match(store.formatAsPrompt([], here.root, { text: 'Any' }), /rules:\n- A: theirs$/);
    store.deleteLesson(id, here.root);
    assert.deepEqual([here.file(), here.lessons()], ['lessons:\n', ['A: one']]);
  });

  it('keeps a lesson that leaves it, until it comes back or is restored', async () => {
    const here = checkout(file(entry('Old', 'kept')));
    const before = here.file();
    const { id } = store.addLesson(text('A', 'one'), here.root);
    await store.exportLessons(here.root);
    here.edit('A', { pinned: true });
    const stashed = here.file();
    here.pull(before);
    assert.deepEqual(store.getWithdrawnLessons(here.root).map(marksOf), [['withdrawn', 'pinned', 'team']]);
    store.updateLesson(id, { disabled: false }, here.root);
    assert.deepEqual([here.lessons(), marksOf(store.getLesson(id, here.root))], [['Old: kept', 'A: one'], ['pinned']]);
    here.pull(stashed);
    assert.deepEqual([here.lessons().length, marksOf(store.getLesson(id, here.root))], [2, ['pinned', 'team']]);
  });

  it('knows an entry without an id after it has been renamed and reworded here', () => {
    const here = checkout(file(entry('A', 'one')));
    const { id } = here.edit('A', { title: 'B', description: 'two' });
    assert.deepEqual([here.file(), here.idOf('B')], [file(entry('B', 'two')), id]);
  });

  it('keeps the lines of a | block', () => {
    const block = (...lines: string[]) => `|\n${lines.map((line) => line && `      ${line}`).join('\n')}`;
    const here = checkout(file(entry('A', block('First:', '', '  - this'))));
    const { layout } = here.edit('A', { title: 'B' });
    here.edit('B', { description: `${layout}\n  - that` });
    assert.equal(here.file(), file(entry('B', block('First:', '', '  - this', '  - that'))));
  });

  it("takes no room from the store's lessons", async () => {
    plant({ lessons: times(500, (n) => storedLesson(`${n}`, { workspace: '/other' })) });
    const { root } = checkout(file(entry('A', 'one')));
    assert.match(store.formatAsPrompt([], root), /A: one/);
    await assert.rejects(store.importLessons(makeFolder(), join(root, FILE)), /full/);
    assert.equal(store.getLessons('/other').length, 500);
  });

  it('keeps a sample password in the file, and lets no secret into the store or the file', async () => {
    const sample = 'Connect to postgres://app:s3cr3tPassw0rd@db.example.com/app';
    const here = checkout(file(entry('A', sample, 'a1')));
    here.edit('A', { title: 'B' });
    assert.throws(() => here.edit('B', { title: TOKEN }), /looks like a secret/);
    assert.equal(here.file(), file(entry('B', sample, 'a1')));
    record('Lint', { workspace: here.root, facts: { check: `GH_TOKEN=${TOKEN} lint` } });
    await store.extractLessons(async () => '[{"title":"Lint","description":"Run lint."}]');
    assert.equal((await store.exportLessons(here.root)).added, 1);
    assert.doesNotMatch(onDisk() + here.file().replace(sample, ''), /s3cr3t|a1B2/);
    assert.doesNotMatch(here.file(), /REDACTED/);
  });

  const layouts: [string, string, string][] = [
    [
      'comments, quotes, folded text and blank lines',
      "# Ours\nLessons:\n\n# first\n- id: a1\n  Title: 'A'   # why\n  description: >-\n    one\n    line\n  domains:\n    - go\n\n- title: B\n  description: two # old\n\n-   title:   C\n    description: |\n      three\n# End\n",
      "# Ours\nLessons:\n\n# first\n- id: a1\n  Title: 'New: A'   # why\n  description: >-\n    mine\n  domains: [sh]\n\n\n-   title:   C\n    description: |\n      three\n\n- id: d\n  title: Title d\n  description: Advice d\n# End\n",
    ],
    [
      'a BOM, CRLF and no last line break',
      '\uFEFFlessons:\r\n  - title: B\r\n    description: two\r\n  - id: a1\r\n    title: A\r\n    description: one',
      '\uFEFFlessons:\r\n  - domains: [sh]\r\n    id: a1\r\n    title: "New: A"\r\n    description: mine\r\n  - id: d\r\n    title: Title d\r\n    description: Advice d\r\n',
    ],
    [
      'CR alone',
      'lessons:\r  - title: B\r    description: two\r  - title: A\r    description: one\r    domains: []\r',
      'lessons:\r  - title: "New: A"\r    description: mine\r    domains: [sh]\r  - id: d\r    title: Title d\r    description: Advice d\r',
    ],
    [
      'JSON',
      '{"lessons": [{"id": "a1", "title": "A", "description": "one", "domains": []},\n {"title": "B", "description": "two"}]}',
      '{"lessons": [{"id": "a1", "title": "New: A", "description": "mine", "domains": ["sh"]}, {"id":"d","title":"Title d","description":"Advice d"}]}',
    ],
  ];
  for (const [name, before, after] of layouts) {
    it(`changes only what changed in a file with ${name}`, async () => {
      const here = checkout(before);
      await store.exportLessons(here.root);
      assert.equal(here.file(), before);
      plant({ lessons: [storedLesson('d', { workspace: here.root })] });
      here.edit('A', { title: 'New: A', description: 'mine', applicableDomains: ['sh'] });
      store.deleteLesson(here.idOf('B'), here.root);
      await store.exportLessons(here.root);
      assert.equal(here.file(), after);
    });
  }

  for (const empty of ['', '# None yet', 'lessons:', 'lessons: [] # none\n', 'lessons: ~\n', '{"lessons": []}']) {
    it(`adds to the empty file ${JSON.stringify(empty)}`, async () => {
      const here = checkout(empty);
      store.addLesson(text('A', 'one'), here.root);
      await store.exportLessons(here.root);
      assert.deepEqual([checkout(here.file()).lessons(), here.file().includes('#')], [['A: one'], empty.includes('#')]);
    });
  }
});

describe('a store that 0.2.0 wrote', () => {
  it('opens with every text: shared, hidden, disputed, withdrawn and not yet exported', () => {
    const released = (name: string) => readFileSync(join(__dirname, 'released', name), 'utf8');
    const { root } = checkout(released('lessons.yaml'));
    writeFileSync(store.path, released('store.json').replaceAll('"WORKSPACE"', JSON.stringify(root)));
    const shown = () =>
      [...store.getLessons(root), ...store.getWithdrawnLessons(root)]
        .map((lesson) => `${lesson.description} ${marksOf(lesson)}`.trim())
        .sort();
    const expected = [
      'Deleted as first written. disabled,team',
      'Disputed as I put it.',
      'Disputed as they put it. team',
      'Plain as first written. team',
      'Reworded as I put it.',
      'Reworded as first written. team',
      'Shared as I put it. shared',
      'Shared as they put it. team',
      'Withdrawn as first written. withdrawn,pinned,team',
    ];
    assert.deepEqual(shown(), expected);
    record('Save the store', { workspace: root });
    assert.deepEqual([shown(), /"(links|conflict|fromFile)"/.test(onDisk())], [expected, false]);
    assert.match(store.formatAsPrompt([], root, { text: 'Disputed' }), /rules:\n- Disputed: Disputed as I put it.$/);
  });

  it('is cleaned of a secret when it is first read, and the file to look at is named', () => {
    const check = `GH_TOKEN=${TOKEN} lint`;
    const { root } = checkout(`${file(entry('A', 'one'))}    checks: [${check}]\n`);
    const goals = [`token ${TOKEN.slice(4).toLowerCase()} lint`];
    plant({
      lessons: [storedLesson('a', { workspace: root, checks: [check], goals })],
      failedRuns: [storedRun('r', { workspace: root, check })],
    });
    assert.equal(store.getLessons(root).length, 2);
    assert.doesNotMatch(onDisk(), /a1B2/i);
    const notices = store.takeNotices();
    assert.deepEqual(
      notices.map((notice) => notice.includes(join(root, FILE))),
      [true, true],
    );
  });
});

describe("a project's lessons", () => {
  const titles = (folder: string) => store.getLessons(folder).map(({ title }) => title);
  const repository = (name: string) => makeRepository({ 'app/a.txt': name });

  it('follow a folder that is renamed', () => {
    const parent = makeFolder({ 'old/a.txt': '' });
    store.addLesson(text('A', 'one'), join(parent, 'old'));
    renameSync(join(parent, 'old'), join(parent, 'new'));
    assert.deepEqual([titles(join(parent, 'new')), titles(parent)], [['A'], []]);
  });

  it('follow a clone, to the same folder of it, and reach no other repository', () => {
    const [original, clone] = [repository('one'), makeFolder()];
    store.addLesson(text('A', 'one'), join(original, 'app'));
    git(clone, 'clone', original, '.');
    store.addLesson(text('B', 'two'), join(clone, 'app'));
    assert.deepEqual([join(original, 'app'), clone, join(repository('two'), 'app')].map(titles), [['A', 'B'], [], []]);
  });

  it('stay with their package when a git hook starts Darn', () => {
    const top = makeRepository({ 'app/a.txt': '', 'site/a.txt': '' });
    process.env.GIT_DIR = join(top, '.git');
    try {
      store.addLesson(text('A', 'one'), join(top, 'app'));
      assert.deepEqual([titles(join(top, 'app')), titles(join(top, 'site'))], [['A'], []]);
    } finally {
      delete process.env.GIT_DIR;
    }
  });

  it('follow the remote, however it is written', () => {
    const remotes = [
      'git@example.com:acme/shop.git',
      'https://me@example.com/Acme/shop',
      'https://example.com/acme/blog',
    ];
    const clones = remotes.map(repository);
    clones.forEach((clone, n) => git(clone, 'remote', 'add', 'origin', remotes[n]));
    store.addLesson(text('A', 'one'), clones[0]);
    assert.deepEqual(clones.map(titles), [['A'], ['A'], []]);
  });

  it('are never dropped from a full store if a person wrote them', async () => {
    plant({ lessons: times(500, (n) => storedLesson(`${n}`, { edited: n > 0, disabled: n === 1 })) });
    store.addLesson(text('A', 'one'));
    assert.throws(() => store.addLesson(text('B', 'two')), /full/);
    record('Fail');
    assert.equal(await store.extractLessons(async () => '[{"title":"C","description":"three"}]'), 0);
    assert.deepEqual(
      store.getLessons().map(({ title }) => title),
      [...times(499, (n) => `Title ${n + 1}`), 'A'],
    );
  });
});

describe('moving a lesson to AGENTS.md', () => {
  const files: [string | undefined, string][] = [
    [undefined, '## Lessons\n\n- Tags: Write `<b>`, not \\<!-- it\n'],
    ['# Rules', '# Rules\n\n## Lessons\n\n- Tags: Write `<b>`, not \\<!-- it\n'],
    [
      '## Lessons\r\n\r\n- Old\r\n\r\n# More\r\n',
      '## Lessons\r\n\r\n- Old\r\n- Tags: Write `<b>`, not \\<!-- it\r\n\r\n# More\r\n',
    ],
  ];
  for (const [before, after] of files) {
    it(`adds it once, as text, to ${JSON.stringify(before)}`, () => {
      const root = makeFolder(before ? { 'AGENTS.md': before } : {});
      const { id } = store.addLesson(text('Tags', 'Write `<b>`, not <!-- it'), root);
      times(2, () => store.moveToAgentsFile(id, root));
      assert.deepEqual([readFiles(root)['AGENTS.md'], store.getLesson(id).moved], [after, true]);
    });
  }
});
