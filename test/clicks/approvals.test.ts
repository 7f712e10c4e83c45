import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { useEditor } from '../support/editor';
import { faults, inOrder, type Turn } from '../support/scripted-server';
import { openScene, until } from './scene';

describe('the approval modal', () => {
  const editor = useEditor({ settings: { 'darn.repair.mode': 'prompt' } });
  const ask = { id: 'answer', agent: 'ask', prompt: 'Say hello.', saveAs: 'hello.txt' };

  /** An empty answer needs a repair, and so a modal. */
  async function asked(turns: Turn[], step: object = ask, files = {}) {
    const scene = await openScene(editor, { providers: { work: inOrder(...turns) }, steps: [step], files });
    await scene.run();
    return { ...scene, modal: await scene.window.modal() };
  }

  it('names the fallback when a quota is spent, finishes on Approve, and shows the stopped provider', async () => {
    const providers = { work: () => faults.quota, spare: () => 'Hello.' };
    const { window, run, ended, read, requests } = await openScene(editor, { providers, steps: [ask] });
    await window.row('Gate', /work.*healthy/).waitFor();
    await run();
    const modal = await window.modal();
    assert.match(modal.message, /Switch to spare\/coder\?/);
    assert.match(modal.detail, /Step: answer[^]*the quota is spent[^]*switch-model[^]*Likely cost/);
    assert.deepEqual(modal.buttons.toSorted(), [
      'Approve',
      'Approve for This Run',
      'Cancel',
      'Show Details',
      'Skip Step',
    ]);
    assert.equal(requests.spare.length, 0);
    await modal.click('Approve');
    await ended('succeeded');
    assert.match(read('hello.txt'), /Hello\./);
    await window.row('Gate', /work.*stopped.*the quota is spent/).waitFor();
    await window.statusItem('work stopped').waitFor();
    assert.equal(requests.work.length, 1);

    await window.inlineAction(window.row('Gate', 'work'), 'Retry Now');
    await window.notification(/quota is spent.*Add credit/).waitFor();
    assert.equal(requests.work.length, 2);
    await window.inlineAction(window.row('Gate', 'work'), 'Reset');
    await window.row('Gate', /work.*healthy/).waitFor();
  });

  it('asks no more after Approve for This Run', async () => {
    const { modal, ended, requests } = await asked(['', '', '', 'Try a greeting.', 'Hello.']);
    await modal.click('Approve for This Run');
    await ended('succeeded');
    assert.equal(requests.work.length, 5);
  });

  it('ends all units of the step on Skip Step', async () => {
    const step = { id: 'each', agent: 'ask', prompt: '{{file.text}}', forEach: '*.md', concurrency: 1 };
    const { window, modal, requests } = await asked([''], step, { 'a.md': 'a', 'b.md': 'b', 'c.md': 'c' });
    await modal.click('Skip Step');
    await window.row('Runs', /each.*3 skipped/).waitFor();
    assert.equal(requests.work.length, 1);
  });

  it('denies on Escape', async () => {
    const { window, ended, requests } = await asked(['']);
    await window.page.keyboard.press('Escape');
    await ended('stopped');
    await window
      .notification(/Job: "answer" failed/)
      .getByRole('button', { name: 'Resume' })
      .waitFor();
    assert.equal(requests.work.length, 1);
  });

  it('approves nothing on Enter, which leaves the request pending in the side bar', async () => {
    const { window, ended, requests } = await asked(['', 'Hello.']);
    await window.page.keyboard.press('Enter');
    await window.page.locator('.view-line', { hasText: /Repair:\sre-prompt/ }).waitFor();
    await window.page.locator('.activitybar li:has(a[aria-label^="Darn"]) .badge-content', { hasText: '1' }).waitFor();
    assert.equal(requests.work.length, 1);
    await window.inlineAction(window.row('Runs', 'Repair this failure?'), 'Approve');
    await ended('succeeded');
  });

  it('opens the diff on Show Details, and tells the agent the comment of a denial', async () => {
    const turns: Turn[] = [
      { tools: [['read_file', { path: 'old.txt' }]] },
      { tools: [['delete_file', { path: 'old.txt' }]] },
    ];
    const step = { id: 'tidy', agent: 'writer', prompt: 'Tidy up.' };
    const { window, modal, root, requests, ended } = await asked(turns, step, { 'old.txt': 'precious\n' });
    assert.match(modal.message, /Delete old\.txt\?/);
    await modal.click('Show Details');
    await window.page.locator('.monaco-diff-editor .view-line', { hasText: 'precious' }).first().waitFor();
    await window.inlineAction(window.row('Runs', 'Delete old.txt?'), 'Deny');
    await window.answer('Tell the agent', 'We still need that file.');
    await ended('succeeded');
    assert.match(requests.work[2].raw, /We still need that file\./);
    assert.ok(existsSync(join(root, 'old.txt')));
  });

  it('shows the plan of a goal first, and carries a finished run into its follow-up', async () => {
    const plan = JSON.stringify({ steps: [{ id: 'write', task: 'Write the greeting.' }] });
    const write: Turn = { tools: [['write_file', { path: 'hello.txt', content: 'Hello.' }]] };
    const work = inOrder(plan, write, 'Done.', JSON.stringify({ verdict: 'approve', comments: 'Good.' }), plan);
    const { window, ended, requests } = await openScene(editor, { providers: { work } });
    await window.command('Darn: Run Goal');
    await window.answer('What should be true', 'Greet the reader');
    const modal = await window.modal();
    assert.match(modal.detail, /Write the greeting\./);
    await modal.click('Approve');
    await ended('succeeded', 'Greet the reader');
    await window.command('Darn: Follow Up');
    await window.answer('done next', 'Now in French');
    await window.modal();
    assert.match(requests.work[4].raw, /earlier run.*Greet the reader.*hello\.txt/);
  });

  it('puts the requests of two runs one at a time, each under its name', async () => {
    let release: (answer: string) => void;
    const held = new Promise<string>((resolve) => (release = resolve));
    const { window, run, ended, requests } = await openScene(editor, {
      providers: { work: ({ number }) => (number <= 2 ? held : 'Hello.') },
      steps: [ask],
      files: { '.darn/pipelines/other.yaml': JSON.stringify({ name: 'Other', steps: [ask] }) },
    });
    await run();
    await until(() => requests.work.length === 1);
    await run('Other');
    await until(() => requests.work.length === 2);
    release('');
    await window.statusItem('2 requests to approve').waitFor();
    await window.row('Runs', /^Other.*running/).waitFor();
    const first = await window.modal();
    assert.equal(await first.box.count(), 1);
    const [approved, denied] = first.detail.startsWith('Run: Job') ? ['Job', 'Other'] : ['Other', 'Job'];
    await first.click('Approve');
    await first.box.filter({ hasText: `Run: ${denied}` }).waitFor();
    await ended('succeeded', approved);
    await first.click('Cancel');
    await ended('stopped', denied);
    assert.equal(requests.work.length, 3);
  });

  it('stops while a modal is open, and drops the late answer', async () => {
    // The modal covers the window, so the click goes straight to the button.
    const { window, run, ended, requests } = await openScene(editor, {
      providers: { work: inOrder('') },
      steps: [ask],
    });
    await run();
    const modal = await window.modal();
    await window.view('Runs').locator('.pane-header a.action-label[aria-label="Stop"]').dispatchEvent('click');
    await ended('cancelled');
    await modal.click('Approve');
    await modal.box.waitFor({ state: 'detached' });
    assert.equal(requests.work.length, 1);

    await window.command('Darn: Resume Run');
    await ended('succeeded');
  });
});
