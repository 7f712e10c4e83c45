import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { exampleFiles, useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { faults, inOrder, type Turn } from '../support/scripted-server';
import { openScene } from './scene';
import { editCart, write } from './turns';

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
    await run();
    const modal = await window.modal();
    assert.match(modal.message, /Switch to spare\/coder\?/);
    assert.match(modal.detail, /^Failure: .*the quota is spent[^]*switch-model[^]*Likely cost[^]*Step: answer/);
    assert.deepEqual(modal.buttons.toSorted(), [
      'Approve',
      'Approve for This Run',
      'Deny',
      'Show Details',
      'Skip Step',
    ]);
    assert.equal(requests.spare.length, 0);
    await modal.click('Approve');
    await ended('succeeded');
    assert.match(read('hello.txt'), /Hello\./);
    await window.row('Gate', /work.*stopped.*the quota is spent/).waitFor();
    await window.statusItem('work stopped').waitFor();
    for (const fact of ['Using spare/coder', 'Why: the quota is spent', 'Tried again by the next run'])
      assert.ok(await window.isLegible(window.row('Gate', fact), fact), fact);
    assert.equal(requests.work.length, 1);

    await window.inlineAction(window.row('Gate', /^work/), 'Retry Now');
    await window.notification(/quota is spent.*Add credit/).waitFor();
    assert.equal(requests.work.length, 2);
    await window.inlineAction(window.row('Gate', /^work/), 'Reset');
    await window.row('Gate', /work.*not called yet/).waitFor();
  });

  it('lists a stopped model under Retry Now', async () => {
    const work = inOrder(faults.quota, 'Hello.', 'OK');
    const config = { models: ['work/big', 'work/small'] };
    const { window, run, ended } = await openScene(editor, { providers: { work }, steps: [ask], config });
    await run();
    await (await window.modal()).click('Approve');
    await ended('succeeded');
    await window.command('Darn: Retry Now');
    await window.pick('work/big');
    await window.notification('work/big answers again').waitFor();
  });

  it('lets a command that is too long for it be approved only after Show Details', async () => {
    const command = `node -e "/* ${'padding '.repeat(60)}*/ fs.writeFileSync('ran.txt', 'yes')"`;
    const step = { id: 'job', agent: 'writer', prompt: 'Run it.' };
    const { window, modal, ended, read } = await asked([{ tools: [['run_command', { command }]] }], step);
    assert.deepEqual(modal.buttons.toSorted(), ['Deny', 'Show Details', 'Skip Step']);
    await modal.click('Show Details');
    await window.page.locator('.view-line', { hasText: /ran\.txt/ }).waitFor();
    await sleep(1000);
    await window.inlineAction(window.row('Runs', 'Run node'), 'Approve');
    await ended('succeeded');
    assert.equal(read('ran.txt'), 'yes');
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

  it('denies on Escape, says so, and spends no more, not even on a lesson', async () => {
    const { window, run, ended, requests } = await openScene(editor, {
      providers: { work: () => '' },
      steps: [ask],
      config: { learn: true },
    });
    await run();
    await window.modal();
    await window.page.keyboard.press('Escape');
    await ended('stopped');
    const toast = window.notification('Job: "answer" ended, as the request was denied.');
    assert.doesNotMatch(await toast.innerText(), /someone/);
    await toast.getByRole('button', { name: 'Show Report' }).click();
    await window
      .webview()
      .locator('.banner', { hasText: /^"answer" ended, as the request was denied\.$/ })
      .waitFor();
    await sleep(1500);
    assert.equal(requests.work.length, 1);
  });

  it('approves nothing on Enter, which leaves the request pending in the side bar', async () => {
    const { window, ended, requests } = await asked(['', 'Hello.']);
    await window.page.keyboard.press('Enter');
    await window.page.locator('.view-line', { hasText: /Next:\sAsk\sthe\smodel\sagain/ }).waitFor();
    await window.page.locator('.activitybar li:has(a[aria-label^="Darn"]) .badge-content', { hasText: '1' }).waitFor();
    assert.equal(requests.work.length, 1);
    await sleep(1000);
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
    await (await window.modal()).click('Deny');
    await ended('stopped', 'Now in French');
    assert.match(requests.work[4].raw, /earlier run.*Greet the reader.*hello\.txt/);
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

  it('names the folder, the command, the failing test, the change, the next step and its cost', async () => {
    const work = inOrder(editCart('+ item.quantity', '* quantity'));
    const config = { modelOptions: { 'work/coder': { price: { input: 3, output: 15 } } } };
    const { window } = await openScene(editor, { files: exampleFiles(), providers: { work }, config });
    await window.command('Darn: Fix Failing Tests');
    await window.answer('runs the tests');
    const modal = await window.modal();
    const wanted = [
      '^Failing test: an item costs its price times its quantity',
      'First error: .*quantity is not defined',
      'Next: Ask the model again',
      'Likely cost: about 220 tokens, \\$0.0009',
      'Changed so far: src/cart.js',
      'Command: npm test',
      'Run: Fix failing tests',
      'Folder: example',
    ];
    assert.match(modal.detail, new RegExp(wanted.join('[^]*')));
    await modal.click('Show Details');
    const added = window.page.locator('.view-line', { hasText: /^\+\s+sum\s\+=\sitem\.price\s\*\squantity/ });
    // The first class of token is uncoloured text.
    await added.locator('[class^=mtk]:not(.mtk1)').first().waitFor();
  });

  it('by keyboard alone, approves from the dialog and from a row, reads the report, reverts, reapplies and undoes', async () => {
    const attempts = ['one', 'two', 'new'].flatMap((text) => [write('a.txt', text), 'Done.']);
    const { window, ended, read } = await openScene(editor, {
      providers: { work: inOrder(...attempts) },
      steps: [{ id: 'a', agent: 'writer', prompt: 'Renew a.txt.', check: 'grep -q new a.txt || ! cat a.txt' }],
      files: { 'a.txt': 'old' },
      config: { mode: 'prompt' },
    });
    const { keyboard } = window.page;
    const command = async (title: string) => (await keyboard.press('F1'), window.pickByKeys(/./, title));
    const moveTo = (key: string, isThere: () => Promise<unknown>) =>
      until(async () => (await isThere()) || void (await keyboard.press(key)));
    const reach = (target: Locator, key = 'Tab') =>
      moveTo(key, () => target.evaluate((element) => element === element.ownerDocument.activeElement));
    async function press(within: Locator, name: string, key?: string) {
      await reach(within.getByRole('button', { name, exact: true }), key);
      // An approval counts only once its request can have been seen.
      await sleep(1000);
      await keyboard.press('Enter');
    }
    async function pressOnRow(text: RegExp, name: string) {
      const row = window.row('Runs', text);
      await row.waitFor();
      await command('Darn: Focus on Runs View');
      await window.view('Runs').locator('.monaco-list:focus').waitFor();
      await keyboard.press('Home');
      await moveTo('ArrowDown', () => row.evaluate(({ classList }) => classList.contains('focused')));
      await keyboard.press('Tab');
      await press(row, name, 'ArrowRight');
    }

    await command('Darn: Run Pipeline');
    await window.pickByKeys('Job', 'Job');
    await press((await window.modal('First error: one')).box, 'Approve');
    await press((await window.modal('First error: two')).box, 'Show Details');
    await window.page.locator('.tab.active', { hasText: 'Job' }).waitFor();
    await pressOnRow(/^Repair this failure/, 'Approve');
    await ended('succeeded');

    await command('Darn: Show Report');
    const report = window.webview();
    await reach(report.locator('summary', { hasText: 'Conversation' }).first());
    await keyboard.press('Enter');
    await report.getByText('Renew a.txt.').first().waitFor();

    await pressOnRow(/^a\.txtchanged/, 'Revert File');
    await until(() => read('a.txt') === 'old');
    await window.row('Runs', /^a\.txtput back/).waitFor();
    await command('Darn: Reapply Changes');
    await until(() => read('a.txt') === 'new');
    await pressOnRow(/^Changes1 file$/, 'Undo Run');
    await press((await window.modal()).box, 'Undo Run');
    await ended('undone');
    assert.equal(read('a.txt'), 'old');
  });

  it("shows a diff's header in a colour that stands out from black, in high contrast", async () => {
    const work = inOrder(editCart('+ item.quantity', '* quantity'));
    const { window } = await openScene(editor, { files: exampleFiles(), providers: { work }, theme: 'contrast' });
    await window.command('Darn: Fix Failing Tests');
    await window.answer('runs the tests');
    await (await window.modal()).click('Show Details');
    await window.page.locator('.monaco-workbench.hc-black').waitFor();
    const header = window.page.locator('.view-line', { hasText: /^@@/ }).locator('[class^=mtk]:not(.mtk1)').first();
    const colour = await header.evaluate((token) => getComputedStyle(token).color);
    const [red, green, blue] = colour.match(/\d+/g).map((part) => (Number(part) / 255) ** 2.2);
    const contrast = (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) / 0.05;
    assert.ok(contrast >= 4.5, `${colour} has a contrast of ${contrast}`);
  });
});
