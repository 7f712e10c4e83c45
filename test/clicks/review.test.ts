import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { makeFolder, readFiles, writeFiles } from '../support/folders';
import { inOrder } from '../support/scripted-server';
import { OLD_FAILURE, project, rewriting, sumBy, tested } from '../support/suites';
import { openScene } from './scene';
import { each, rewrite, write } from './turns';

describe('review and undo', () => {
  const editor = useEditor({ viewport: { width: 1280, height: 1100 } });
  const NAMES = ['a.txt', 'b.txt', 'c.txt'];

  /** A run that has changed three files from "old" to "new". */
  async function changed(others = {}) {
    const files = Object.fromEntries(NAMES.map((name) => [name, 'old\n']));
    const scene = await openScene(editor, {
      providers: { work: rewrite },
      steps: [each],
      files: { ...files, ...others },
    });
    await scene.run();
    await scene.ended('succeeded');
    const texts = () => NAMES.map((name) => scene.read(name).trim()).join(' ');
    const fileRow = (name: string, state: string) => scene.window.row('Runs', new RegExp(`^${name}${state}`));
    return { ...scene, texts, fileRow };
  }

  it('reverts one file on a double click, counts it apart, and takes the revert back', async () => {
    const { window, root, texts, fileRow } = await changed();
    await window.slowDoubleClick(await window.inlineButton(fileRow('a.txt', 'changed'), 'Revert File'));
    await window.row('Runs', /^Changes2 files · 1 put back/).waitFor();
    assert.deepEqual(
      (await window.rows('Runs')).slice(-3).map(({ label }) => label),
      NAMES,
    );
    assert.equal(texts(), 'old new new');
    assert.equal(await window.page.locator('.notification-toast .codicon-error').count(), 0);
    await window.notification('Put back a.txt').getByRole('button', { name: 'Reapply' }).click();
    await window.row('Runs', /^Changes3 files$/).waitFor();
    assert.equal(texts(), 'new new new');
    assert.equal((await window.rows('Runs'))[0].label, 'Review 3 files');

    writeFiles(root, { 'b.txt': 'old\n' });
    await fileRow('b.txt', 'put back').waitFor();
    await window.row('Runs', /^Job1 of 3 put back/).waitFor();
    await window.command('Darn: Keep All Files');
    await window.row('Runs', 'Nothing needs you').waitFor();
  });

  it("shows a running unit's work in its copy, and brings failed work back", async () => {
    const go = join(makeFolder(), 'go');
    const check = `while [ ! -e ${go} ]; do sleep 0.1; done; false`;
    const { window, run, ended, read } = await openScene(editor, {
      providers: { work: inOrder(write('a.txt', 'drafted\n')) },
      steps: [{ id: 'job', agent: 'writer', prompt: 'Change it.', check, maxRepairs: 0 }],
      files: { 'a.txt': 'old\n' },
    });
    await run();
    await window.row('Runs', /^jobrunning while/).click();
    await window.page.locator('.multiDiffEditor').getByText('drafted').waitFor();
    assert.equal(read('a.txt'), 'old\n');
    writeFileSync(go, '');
    await ended('failed');
    await window.contextAction(window.row('Runs', /^Job.*failed/), 'Reapply Changes');
    await window.notification('Reapplied a.txt').waitFor();
    assert.equal(read('a.txt'), 'drafted\n');
  });

  it('promises only the files that Undo Run puts back, and leaves kept ones unless told', async () => {
    const { window, root, texts, fileRow, ended } = await changed();
    await window.inlineAction(fileRow('a.txt', 'changed'), 'Keep File');
    await fileRow('a.txt', 'kept').waitFor();
    writeFiles(root, { 'b.txt': 'mine\n' });
    await window.command('Darn: Undo Run');
    const modal = await window.modal();
    assert.match(modal.message, /put back 1 file\?/);
    assert.match(modal.detail, /^c\.txt\s+You kept 1 file.*a\.txt\.\s+Left alone.*b\.txt/);
    await modal.click('Undo Run');
    await window.notification(/Put back c\.txt\. Left alone: b\.txt/).waitFor();
    assert.equal(texts(), 'new mine old');

    await window.command('Darn: Undo Run');
    await (await window.modal('You kept all')).click('Undo Kept Files Too (1 file)');
    await window.row('Runs', /^Changes1 file · 2 put back/).waitFor();
    await ended('succeeded');
    writeFiles(root, { 'b.txt': 'new\n' });
    await window.inlineAction(window.row('Runs', /^Changes/), 'Undo Run');
    await (await window.modal()).click('Undo Run');
    await ended('undone');
    assert.equal(texts(), 'old old old');
  });

  it("gives each file's own cause for leaving it, and offers Undo Run again", async () => {
    const { window, root, texts, ended } = await changed({ 'a.txt': 'only copy\n' });
    const runs = join(editor.home, 'runs');
    const [copy] = Object.entries(readFiles(runs)).find(([, text]) => text === 'only copy\n')!;
    rmSync(join(runs, copy));
    writeFiles(root, { 'b.txt': 'mine\n' });
    await window.command('Darn: Undo Run');
    const modal = await window.modal('put back 1 file?');
    assert.match(modal.detail, /a\.txt \(Darn's saved copy .* damaged\), b\.txt \(it has been changed since\)/);
    await modal.click('Undo Run');
    await window.notification(/a\.txt \(Darn's saved copy .* damaged\), b\.txt \(it has been changed/).waitFor();
    assert.equal(texts(), 'new mine old');
    await ended('succeeded');
    await window.inlineButton(window.row('Runs', /^Changes2 files/), 'Undo Run');
  });

  it('says which existing tests a run changed, and that the old ones fail', async () => {
    const test = "require('assert').equal(require('../name'), 'old');\n";
    const renaming = [
      write('name.js', "module.exports = 'new';\n"),
      write('test/a.test.js', test.replace('old', 'new')),
    ];
    const { window, run } = await openScene(editor, {
      providers: { work: inOrder(...renaming) },
      steps: [{ id: 'a', agent: 'writer', prompt: 'Rename.', check: 'node test/a.test.js', testEdits: 'review' }],
      files: { 'name.js': "module.exports = 'old';\n", 'test/a.test.js': test },
    });
    const said = 'Existing tests were changed: test/a.test.js. The old tests no longer pass.';
    await run();
    await window.notification(said).getByRole('button', { name: 'Show Report' }).click();
    await window.webview().getByText(said).waitFor();
    await window.row('Runs', /^1 test file changedold ones fail/).click();
    await window.page.locator('.multiDiffEntry', { hasText: 'a.test.js' }).waitFor();
  });

  it('asks which file in the multi-file diff, and opens the real file beside it', async () => {
    const { window, texts } = await changed();
    const { page } = window;
    await window
      .notification(/changed 3 files/)
      .getByRole('button', { name: 'Review Changes' })
      .click();
    const entry = (name: string) => page.locator('.multiDiffEntry', { hasText: name });
    await entry('a.txt').locator('.editor.modified .view-line', { hasText: 'new' }).click();
    await page.locator('.editor-actions').getByRole('button', { name: 'Revert File' }).click();
    await window.pick('c.txt');
    await window.notification('Put back c.txt').waitFor();
    assert.equal(texts(), 'new new old');

    await entry('b.txt').getByRole('button', { name: 'Open File' }).click();
    await page.locator('.editor-instance .codelens-decoration', { hasText: 'Darn changed 1 line' }).waitFor();
    assert.deepEqual(await page.locator('.tab .label-name').allInnerTexts(), ['Darn: Job (3 files)', 'b.txt']);
  });

  it('keeps its diff tabs and its marks over a reload', async () => {
    const { window, fileRow } = await changed();
    const { page } = window;
    await window.command('Darn: Review Changes');
    await page.locator('.multiDiffEntry', { hasText: 'c.txt' }).waitFor();
    await fileRow('b.txt', 'changed').click();
    const oldSide = page.locator('.editor-instance > .monaco-diff-editor .view-line', { hasText: 'old' }).first();
    await oldSide.waitFor();
    await window.command('View: Show Explorer');
    // In a browser, the editor saves its tabs every five seconds.
    await page.waitForTimeout(7000);
    await window.reload();
    await oldSide.waitFor();
    await page.locator('.explorer-item[class*=monaco-decoration-itemBadge]', { hasText: 'a.txt' }).waitFor();
    await page.locator('.tab', { hasText: 'Darn: Job' }).click();
    await page.locator('.multiDiffEntry .view-line', { hasText: 'old' }).first().waitFor();
  });

  it('keeps and reverts hunk by hunk in the real file, and still undoes the rest', async () => {
    const text = (first: string, second: string, third: string) =>
      `\uFEFF${[first, 'a', 'b', second, 'c', 'd', third].join('\r\n')}`;
    const { window, run, ended, read } = await openScene(editor, {
      providers: { work: inOrder(write('a.md', text('ONE', 'TWO', 'THREE').slice(1))) },
      steps: [{ id: 'shout', agent: 'writer', prompt: 'Shout.' }],
      files: { 'a.md': text('one', 'two', 'three') },
    });
    const { page } = window;
    const lenses = (title: string) => page.locator('.codelens-decoration a', { hasText: title });
    const hunks = (count: number) => until(async () => (await lenses('Keep').count()) === count);
    const marked = page.locator('.tab .monaco-icon-label[class*=monaco-decoration-itemBadge]');
    await run();
    await ended('succeeded');
    await window.command('Darn: Go to Next Change to Review');
    await hunks(3);
    await marked.waitFor();
    await window.command('Darn: Keep Change at Cursor');
    await hunks(2);
    await lenses('Revert').last().click();
    await until(() => read('a.md') === text('ONE', 'TWO', 'three'));
    await hunks(1);
    await window.command('Darn: Go to Next Change to Review');
    await window.command('Darn: Revert Change at Cursor');
    await window.row('Runs', /^a\.mdkept/).waitFor();
    await marked.waitFor({ state: 'detached' });
    assert.equal(read('a.md'), text('ONE', 'two', 'three'));

    await window.command('Darn: Undo Run');
    await (await window.modal()).click('Undo Kept Files Too (1 file)');
    await ended('undone');
    assert.equal(read('a.md'), text('one', 'two', 'three'));

    await page.locator('.editor-instance .view-line', { hasText: 'one' }).click();
    await page.keyboard.press('Control+Z');
    await page.keyboard.press('Control+S');
    await window.row('Runs', /^a\.mdpartly put back/).waitFor();
    await window.command('Darn: Undo Run');
    await (await window.modal('put back 1 file?')).click('Undo Run');
    await until(() => read('a.md') === text('one', 'two', 'three'));
  });

  it("names a verdict's tests, opens them, and keeps the proven files at once", async () => {
    const scene = await openScene(editor, {
      providers: { work: inOrder(write('notes.md', 'Notes.\n'), 'Done.', ...rewriting({ 'sum.js': sumBy('+') })) },
      steps: [
        { id: 'notes', agent: 'writer', prompt: 'Take notes.' },
        { ...tested, id: 'mend', needs: 'notes', expect: 'no-worse' },
      ],
      files: { ...project('-'), ...OLD_FAILURE, 'a.js': '' },
    });
    const { window } = scene;
    await scene.run();
    await scene.ended('succeeded \\(1 proven, 1 not checked\\)');
    assert.ok(await window.isLegible(window.row('Runs', /^Job/), '1 not checked'));
    await window.row('Runs', /^Already failingis old/).waitFor();
    await window.row('Runs', /^Fixedadds/).click();
    await window.page.locator('.tab.active', { hasText: 'sum.test.js' }).waitFor();
    await window.statusItem(/Ln 4, Col 1/).waitFor();

    await window.inlineAction(window.row('Runs', /^Changes2 files/), 'Keep Proven Files');
    await window.row('Runs', /^sum\.jskept · proven/).waitFor();
    assert.deepEqual((await window.rows('Runs')).at(-2), { label: 'notes.md', description: 'created · not checked' });

    await window.command('Darn: Show Report');
    await window.webview().getByText('1 proven, 1 not checked. Read what is not proven.').waitFor();
    await window.webview().getByRole('button', { name: 'is old' }).click();
    await window.page.locator('.tab.active', { hasText: 'old.test.js' }).waitFor();
  });
});
