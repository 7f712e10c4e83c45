import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { inOrder } from '../support/scripted-server';
import { openScene } from './scene';
import { write } from './turns';

describe('with the keyboard alone', () => {
  const editor = useEditor();

  it('approves from the dialog and from a row, reads the report, reverts, reapplies and undoes', async () => {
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
});
