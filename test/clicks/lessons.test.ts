import assert from 'node:assert/strict';
import { getFailureLessonStore } from '../../src/core/lessons/store';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { writeFiles } from '../support/folders';
import { plant, storedLesson } from '../unit/lessons/support';
import { openScene } from './scene';

describe('lessons, and text that is not to be trusted', () => {
  const editor = useEditor({ settings: { 'files.autoSave': 'off' }, viewport: { width: 1280, height: 1000 } });
  const store = getFailureLessonStore();
  beforeEach(() => (process.env.BUFF_MEMORY_DIR = editor.memory));

  it('shows a lesson that another process adds, and edits, pins and deletes it', async () => {
    const { window, root } = await openScene(editor, {});
    const { id } = store.addLesson(
      { title: 'Round last', description: 'Round once.', applicableDomains: ['node'] },
      root,
    );
    await window.inlineAction(window.row('Lessons', /^Round last$/), 'Edit Lesson');
    await window.page.locator('.view-line', { hasText: /Round\sonce/ }).click();
    await window.page.keyboard.press('ControlOrMeta+A');
    await window.page.keyboard.insertText('Round money last\n\ndomains: node, js\n\nAdd first.\nThen round.\n');
    await window.page.keyboard.press('ControlOrMeta+S');
    await window.inlineAction(window.row('Lessons', 'Round money last'), 'Pin Lesson');
    await window.row('Lessons', /Round money last.*pinned/).waitFor();
    const { description, applicableDomains } = store.getLesson(id);
    assert.deepEqual([description, applicableDomains.length], ['Add first. Then round.', 2]);

    await window.inlineAction(window.row('Lessons', 'Round money last'), 'Delete Lesson');
    await (await window.modal()).click('Delete');
    await window.view('Lessons').getByRole('button', { name: 'Add Lesson' }).last().waitFor();
    await until(() => store.getLessons().length === 0);
  });

  it('adds, shares, exports, finds, disables, clears, imports and distils from the palette', async () => {
    const distilled = { title: 'Sort a copy', applicableDomains: [], description: 'sort() changes its array.' };
    const { window, root, read } = await openScene(editor, { providers: { work: () => JSON.stringify([distilled]) } });
    const onLesson = async (command: string) => {
      await window.command(`Darn: ${command}`);
      await window.pick('Round last');
    };
    await window.command('Darn: Add Lesson');
    await window.answer('short title', 'Round last');
    await window.answer('What goes wrong', 'Round once, at the end.');
    await window.row('Lessons', 'Round last').waitFor();
    await window.command('Darn: Add Lesson');
    await window.answer('short title', 'Round last');
    await window.answer('What goes wrong', 'Typed with care.');
    await window.answer('has this title already', 'Other title');
    await until(() => store.getLessons()[1]?.description === 'Typed with care.');
    await onLesson('Share Lesson with All Workspaces');
    await until(() => store.getLessons()[0].shared);
    store.deleteLesson(store.getLessons()[1].id);
    await window.command('Darn: Export Lessons');
    await window.page.locator('.tab.active', { hasText: 'lessons.yaml' }).waitFor();
    assert.match(read('.darn/lessons.yaml'), /Round once, at the end/);
    await onLesson('Search Lessons');
    await window.page.locator('.tab.active', { hasText: 'Round last' }).waitFor();
    await onLesson('Disable Lesson');
    await window.row('Lessons', /Round last.*disabled/).waitFor();
    await window.command('Darn: Search Lessons');
    await window.page
      .locator('.quick-input-list .monaco-list-row:visible', { hasText: /Round last.*disabled/ })
      .click();

    await window.command('Darn: Clear Lessons');
    await (await window.modal()).click('Clear');
    await until(() => store.getLessons().length === 0);
    writeFiles(root, { 'more.yaml': 'lessons: [{ title: More, description: From a file. }]' });
    await window.command('Darn: Import Lessons');
    await window.pickRow('more.yaml').click();
    await window.notification('Imported 1 lesson').waitFor();

    const agentResults = [{ agent: 'writer', success: false, summary: 'The order changed.' }];
    const progress = { taskPlan: [], fileChanges: '', tasksCompleted: 0, tasksTotal: 1 };
    store.recordFailure({ goal: 'Sort it', agentResults, ...progress, workspace: root });
    await window.command('Darn: Distil Now');
    await window.notification('Distilled 1 new lesson').waitFor();
  });

  it('distils a lesson after a failed run, and shows that the next run was given it', async () => {
    const lesson = {
      title: 'Greet with the word hello',
      applicableDomains: ['general'],
      description: 'The check fails unless the greeting says hello, so write HELLO.',
    };
    const work = ({ raw }: { raw: string }) =>
      raw.includes('Answer exactly as asked') ? JSON.stringify([lesson]) : 'Hi.';
    const steps = [
      {
        id: 'greet',
        agent: 'writer',
        prompt: 'Write a greeting.',
        check: 'node -e "console.log(process.argv[1]); process.exit(1)" HELLO',
        maxRepairs: 1,
      },
    ];
    const { window, run, ended } = await openScene(editor, {
      providers: { work },
      steps,
      config: { learn: true },
    });
    await run();
    await ended('failed');
    await window.row('Lessons', lesson.title).click();
    await window.page.locator('.view-line', { hasText: /failed\sruns\sbehind/ }).waitFor();
    await run();
    await window.row('Runs', /Greet with the word hello.*lesson given/).waitFor();
    await window.row('Lessons', /Greet with the word hello.*unproven · 1 use/).waitFor();
  });

  const team = (description: string) => ({
    '.darn/lessons.yaml': `lessons:\n  - title: Round last\n    description: ${description}\n`,
  });

  it("follows the team's file on a live page, deletes from it, and restores", async () => {
    const { window, root, read } = await openScene(editor, { files: team('Round once.') });
    const line = (text: RegExp) => window.page.locator('.view-line', { hasText: text });
    await window.row('Lessons', /Round last.*team/).click();
    writeFiles(root, team('Round in cents.'));
    await line(/Round\sin\scents/).waitFor();

    await window.inlineAction(window.row('Lessons', 'Round last'), 'Delete Lesson');
    const modal = await window.modal();
    await window.page.getByText(/taken out of .darn\/lessons.yaml/).waitFor();
    await modal.click('Delete');
    await window.row('Lessons', /Round last.*withdrawn/).waitFor();
    assert.equal(read('.darn/lessons.yaml'), 'lessons:\n');
    await window.inlineAction(window.row('Lessons', 'Round last'), 'Restore Lesson');
    await until(() => store.getLessons(root)[0]?.description === 'Round in cents.');
  });

  it('finds a lesson by words from its evidence, shows its counts, and moves it to AGENTS.md', async () => {
    const { window, root, read } = await openScene(editor, {});
    const [given, withheld] = [0, 5].map((cameBack) => ({ units: 5, cameBack }));
    const proved = storedLesson('proved', {
      title: 'Sign notes',
      description: 'End each note with KILN_FOOTER.',
      workspace: root,
      usageCount: 5,
      evidence: { lines: 'notes/a.md:1: error: no footer', diff: 'notes/a.md:\n+KILN_FOOTER' },
      outcomes: { given, withheld, uncompared: { units: 0, cameBack: 0 }, ofFirstAttempts: true },
    });
    plant({ lessons: [proved, storedLesson('other')] });
    await window.row('Lessons', /Sign notes.*helps.*0\/5 failed with, 5\/5 without/).waitFor();
    await window.command('Darn: Search Lessons');
    await window.pickRow('Title other').waitFor();
    await window.page.locator('.quick-input-box input').fill('error sign');
    await window.pickRow('Title other').waitFor({ state: 'hidden' });
    await window.pickRow('Sign notes').click();
    const move = window.page.locator('.codelens-decoration a', { hasText: 'Move to AGENTS.md' });
    await move.waitFor();
    await move.click();
    await window.row('Lessons', /Sign notes.*in AGENTS\.md/).waitFor();
    assert.equal(read('AGENTS.md'), '## Lessons\n\n- Sign notes: End each note with KILN_FOOTER.\n');
  });

  it('keeps markup as text in trees, tooltips, quick picks and notifications', async () => {
    const hostile = '<img src=x onerror=alert(1)> $(alert) [x](command:darn.stop)';
    const pipeline = {
      name: hostile,
      description: hostile,
      steps: [{ id: 'each', agent: 'ask', forEach: '*.txt', prompt: 'Hi', maxRepairs: 0 }],
    };
    const files = { '.darn/pipelines/odd.yaml': JSON.stringify(pipeline), '$(alert) [x](y).txt': 'a' };
    const { window, root } = await openScene(editor, { providers: { work: () => '' }, files });
    store.addLesson({ title: hostile, description: hostile, applicableDomains: [] }, root);
    const { page } = window;
    const assertPlain = async (place: typeof row, text = hostile) => {
      await place.waitFor();
      assert.ok((await place.textContent())!.replaceAll('\u2060', '').includes(text), (await place.textContent())!);
      assert.equal(await place.locator('img, .codicon-alert, a[href*="darn.stop"], a[data-href]').count(), 0);
    };

    const row = window.row('Lessons', 'onerror');
    await assertPlain(row);
    await row.hover({ position: { x: 80, y: 10 } });
    await assertPlain(page.locator('.monaco-hover', { hasText: 'Not given yet' }));
    await window.command('Darn: Run Pipeline');
    await assertPlain(window.pickRow('onerror'));
    await window.pick('onerror');
    await assertPlain(window.notification('onerror'));
    await assertPlain(window.row('Pipelines', 'onerror'));
    await assertPlain(window.row('Runs', 'onerror'), hostile.slice(0, 19));
    await assertPlain(window.row('Runs', '(y).txt'), '$(alert) [x](y).txt');
  });

  // This leaves a tab unsaved, so it goes last.
  it('does not let an open edit tab overwrite what came in meanwhile', async () => {
    const { window, root } = await openScene(editor, { files: team('Round once.') });
    await window.inlineAction(window.row('Lessons', 'Round last'), 'Edit Lesson');
    await window.page.locator('.view-line', { hasText: /Round\sonce/ }).click();
    await window.page.keyboard.insertText(' Mine.');
    await window.page.locator('.tab.dirty').waitFor();
    writeFiles(root, team('Round late.'));
    await window.page.keyboard.press('ControlOrMeta+S');
    await window.notification('is newer').waitFor();
    assert.equal(store.getLessons(root)[0].description, 'Round late.');
  });
});
