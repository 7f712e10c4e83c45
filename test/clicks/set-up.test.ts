import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useEditor } from '../support/editor';
import { readFiles } from '../support/folders';
import { faults, inOrder } from '../support/scripted-server';
import { openScene, until } from './scene';

describe('the first five minutes', () => {
  const editor = useEditor();

  it('asks for models at the first run, tests each, takes a key, and saves them in order', async () => {
    const providers = { work: inOrder(faults.badKey), spare: () => 'OK.' };
    const steps = [{ id: 'a', agent: 'ask', prompt: 'Hello?' }];
    const { window, run, ended } = await openScene(editor, { providers, steps, config: { models: [] } });
    await run();
    await window.pick('work/scripted');
    await (await window.modal()).click('Set API Key');
    await window.answer('API key for work', 'a-key-for-the-test');
    await window.pickRow('Done').waitFor();
    await window.pick('spare/scripted');
    await window.page.locator('.quick-input-list', { hasText: 'work/scripted, then spare/scripted' }).waitFor();
    await window.pick('Done');
    await ended('succeeded');
    assert.deepEqual(JSON.parse(readFileSync(join(editor.home, 'config.json'), 'utf8')).models, [
      'work/scripted',
      'spare/scripted',
    ]);
    assert.doesNotMatch(JSON.stringify(readFiles(editor.home)), /a-key-for-the-test/);
  });

  it('asks before it downloads a local model, and offers the next when one cannot be fetched', async () => {
    const { window } = await openScene(editor, {});
    await window.command('Darn: Choose Models');
    await window.pick('local/qwen');
    const consent = await window.modal();
    assert.match(consent.detail, /1\.1 GB.*Hugging Face/);
    await consent.click('Download');
    await window.page.locator('.monaco-dialog-box', { hasText: /Download SmolLM2 1\.7B Instruct instead\?/ }).waitFor();
  });

  it('offers a folder when none is open, and opens a copy of the example', async () => {
    const window = await editor.open(undefined, { config: {} });
    await window.command('Darn: Fix Failing Tests');
    await window.notification('No folder is open.').getByRole('button', { name: 'Open Folder' }).waitFor();
    await window.command('Darn: Open the Example');
    await until(() => window.page.url().includes('darn-example'));
    assert.ok(existsSync(join(new URL(window.page.url()).searchParams.get('folder')!, 'package.json')));
  });

  it('takes no setting that matters for safety from a workspace', async () => {
    const settings = { 'darn.repair.mode': 'auto', 'darn.models': ['spare/coder'] };
    const { window, run, requests } = await openScene(editor, {
      providers: { work: inOrder(''), spare: () => 'Hello.' },
      steps: [{ id: 'a', agent: 'ask', prompt: 'Hello?' }],
      files: { '.vscode/settings.json': JSON.stringify(settings) },
      config: { mode: 'prompt' },
    });
    await run();
    assert.match((await window.modal()).message, /Repair this failure\?/);
    assert.equal(requests.spare.length, 0);
  });
});

describe('an untrusted workspace', () => {
  const editor = useEditor({ workspaceTrust: true });

  it('runs nothing, and says why', async () => {
    const steps = [{ id: 'a', run: 'node -v', saveAs: 'ran.txt' }];
    const { window, root } = await openScene(editor, { steps });
    await window.view('Runs').getByText('Darn runs nothing in an untrusted workspace.').waitFor();
    await window.inlineAction(window.row('Pipelines', 'Job'), 'Run Pipeline');
    await window.notification('untrusted').getByRole('button', { name: 'Manage Workspace Trust' }).waitFor();
    assert.ok(!existsSync(join(root, 'ran.txt')));
    assert.ok(!existsSync(join(editor.home, 'runs')));
  });
});
