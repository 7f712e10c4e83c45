import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root as repository } from '../launch/project.mjs';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { makeFolder } from '../support/folders';
import { inOrder } from '../support/scripted-server';
import { openScene } from './scene';

describe('the first five minutes', () => {
  const editor = useEditor();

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

  it("has Undo Run and Resume Run in the palette once the terminal has made a run, with Darn's views never opened", async () => {
    const steps = [
      { id: 'a', run: 'echo new > a.txt' },
      { id: 'b', needs: ['a'], run: 'exit 1', maxRepairs: 0 },
    ];
    const cwd = makeFolder({ '.darn/pipelines/job.yaml': JSON.stringify({ steps }) });
    const window = await editor.open(cwd, { config: {} });
    const env = { ...process.env, DARN_HOME: editor.home, BUFF_MEMORY_DIR: editor.memory };
    assert.equal(
      spawnSync(process.execPath, [join(repository, 'dist', 'cli.js'), 'run', 'job'], { cwd, env }).status,
      9,
    );
    await window.command('Darn: Resume Run');
    await window.notification('"b" failed').waitFor();
    await window.command('Darn: Undo Run');
    await (await window.modal('put back 1 file?')).click('Undo Run');
    await until(() => !existsSync(join(cwd, 'a.txt')));
  });
});

describe('an untrusted workspace', () => {
  const editor = useEditor({ workspaceTrust: true });

  it('runs nothing, and says why', async () => {
    const steps = [{ id: 'a', run: 'node -v', saveAs: 'ran.txt' }];
    const { window, root } = await openScene(editor, { steps });
    await window.view('Runs').getByText('Darn runs nothing in an untrusted workspace.').waitFor();
    await window.row('Gate', /^Blockedthe folder is not trusted/).waitFor();
    await window.row('Pipelines', 'Job').hover();
    assert.equal(
      await window.page
        .locator('.part.sidebar')
        .getByRole('button', { name: /^(Run Pipeline|Run Goal|Fix Failing)/ })
        .count(),
      0,
    );
    await window.command('Darn: Run Pipeline');
    await window.notification('untrusted').getByRole('button', { name: 'Manage Workspace Trust' }).waitFor();
    assert.ok(!existsSync(join(root, 'ran.txt')));
    assert.ok(!existsSync(join(editor.home, 'runs')));
  });
});
