import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { writeFiles } from '../support/folders';
import { makeRepository } from '../support/git';
import { inOrder } from '../support/scripted-server';
import { OLD_FAILURE, project, rewriting, suite, sumBy } from '../support/suites';
import { openScene } from './scene';

describe("somebody else's work in the editor", () => {
  const editor = useEditor({ viewport: { width: 1280, height: 900 } });

  it('is verified from Source Control, mended from Problems, followed and undone under a hook, and accepted', async () => {
    const folder = makeRepository({ '.darn/project.yaml': 'check: node --test', ...project('+'), ...OLD_FAILURE });
    const mended = `// Adds.\n${sumBy('+')}`;
    const providers = { work: inOrder(...rewriting({ 'sum.js': mended })) };
    const { window, ended, read } = await openScene(editor, { folder, providers, files: { 'sum.js': sumBy('*') } });
    const { page } = window;
    await page.getByRole('tab', { name: /^Source Control/ }).click();
    await page.locator('.scm-view').first().hover();
    await page.getByRole('button', { name: 'Verify Changes' }).first().click();
    await window.notification(/Verify against HEAD failed: adds/).waitFor();
    await window.command('Problems: Focus on Problems View');
    await page.locator('.markers-panel .monaco-list-row', { hasText: 'Broken: adds' }).click();
    const fix = page.locator('.action-widget .monaco-list-row.focused', { hasText: 'Fix with Darn' });
    // In the first seconds after a JavaScript file opens, the editor may say that it has no fixes.
    await until(async () => {
      await window.command('Quick Fix');
      return fix.waitFor({ timeout: 5000 }).then(
        () => true,
        () => false,
      );
    });
    await page.keyboard.press('Enter');
    await window.notification(/Verdict: checked/).waitFor();
    assert.equal(read('sum.js'), mended);

    await window.command('Darn: Verify Agents');
    await window.pickRow("VS Code's agent").waitFor();
    await page.keyboard.press('Enter');
    await window.notification(/VS Code's agent is hooked/).waitFor();
    const { hooks } = JSON.parse(read('.github/hooks/darn-vscode.json'));
    const input = JSON.stringify({ session_id: 'one', prompt: 'Tidy', cwd: folder });
    const fire = (event: string) =>
      JSON.parse(execFileSync('sh', ['-c', hooks[event][0].command], { input }).toString());
    fire('UserPromptSubmit');
    writeFiles(folder, { 'sum.js': sumBy('-') });
    assert.equal(fire('Stop').hookSpecificOutput.decision, 'block');
    await ended('failed', "VS Code's agent: Tidy");
    await page.locator('.markers-panel .monaco-list-row', { hasText: 'Broken: adds' }).waitFor();
    await window.command('Darn: Undo Run');
    await window.pick(/^VS Code's agent/);
    await (await window.modal()).click('Undo Run');
    await ended('undone', "VS Code's agent: Tidy");
    assert.equal(read('sum.js'), mended);

    writeFiles(folder, { 'sum.js': sumBy('*'), 'test/sum.test.js': suite({ other: '' }) });
    await window.tidy();
    await window.command('Darn: Verify Changes');
    await window.notification('Verify against HEAD failed').getByRole('button', { name: 'Accept…' }).click();
    await window.pick('adds');
    await window.prompt('1 Selected').getByRole('button', { name: 'OK' }).click();
    await window.notification('Verify against HEAD. Verdict: checked').waitFor();
  });
});
