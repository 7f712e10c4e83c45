import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { useEditor } from '../support/editor';
import { makeFolder, writeFiles } from '../support/folders';
import { scriptedAgent } from '../support/scripted-agent';
import { openScene } from './scene';

describe("with the editor's models and outside agents", () => {
  const programs = makeFolder();
  const editor = useEditor({
    env: { PATH: programs + delimiter + process.env.PATH, GEMINI_API_KEY: 'made-up' },
    extensions: [join(__dirname, '..', 'host', 'extensions', 'test-models')],
  });
  const ask = { id: 'a', agent: 'ask', prompt: 'Hello?' };

  it('runs a pipeline as a tool, once the user allows it', async () => {
    const { window } = await openScene(editor, { steps: [ask], config: { models: ['vscode/test/scripted'] } });
    await window.command('Test: Call the Run Tool');
    const modal = await window.modal();
    assert.match(modal.message, /Run a Darn pipeline\?/);
    await modal.click('Yes');
    await window.notification('"status":"succeeded"').waitFor();
  });

  it("warns before a large batch on the editor's models, and before one of unknown size", async () => {
    const files = Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`${n}.txt`, 'text']));
    const config = { models: ['vscode/test/scripted'] };
    const { window, root, run, ended } = await openScene(editor, {
      steps: [{ ...ask, forEach: '*.txt' }],
      files,
      config,
    });
    await run();
    const modal = await window.modal();
    assert.match(`${modal.message} ${modal.detail}`, /Run on 21 files\?[^]*cost unknown[^]*bulk use/);
    await modal.click('Run');
    await ended('succeeded');

    const steps = [{ ...ask, forEach: { run: 'node --version' } }];
    writeFiles(root, { '.darn/pipelines/listed.yaml': JSON.stringify({ name: 'Listed', steps }) });
    await run('Listed');
    assert.match((await window.modal('Run on all that is listed?')).detail, /size and cost are unknown[^]*bulk use/);
  });

  it('offers an agent on the PATH with only the key that the user hands it, and has its command approved in the modal', async () => {
    const agent = scriptedAgent(
      "if (prompt.includes('Publish') && (await ask('npm publish'))) put('a.txt', 'ok'); say('Done.')",
    );
    const words = agent.provider.command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    writeFileSync(join(programs, 'gemini'), `#!/bin/sh\nexec ${words.join(' ')}\n`, { mode: 0o755 });
    const { window, run, ended, read } = await openScene(editor, {
      steps: [{ id: 'ship', agent: 'writer', prompt: 'Publish it.' }],
      config: { mode: 'prompt' },
    });
    await run();
    await window.prompt('outside agent').waitFor();
    await window.pickByKeys('Add a Model', 'gemini-cli', 'gemini-cli/default');
    const asking = await window.modal('Hand GEMINI_API_KEY to gemini-cli?');
    assert.equal(await asking.box.locator('.monaco-button:focus').innerText(), 'Use Its Own Sign-in');
    await asking.click('Hand It Over');
    await window.pickByKeys('gemini --acp', 'gemini-cli/default');
    await window.pickRow('Remove').waitFor();
    assert.equal(await window.pickRow('Set API Key').count(), 0);
    await window.page.keyboard.press('Escape');
    await window.pickByKeys('used first', 'Start the run');
    const modal = await window.modal('Run a command that is not on the allow list?');
    assert.match(modal.detail, /Command: npm publish[^]*the outside agent gemini-cli\/default[^]*Step: ship/);
    await modal.click('Approve');
    await ended('succeeded');
    assert.equal(read('a.txt'), 'ok');
    assert.deepEqual(JSON.parse(readFileSync(join(editor.home, 'config.json'), 'utf8')).providers, {
      'gemini-cli': { type: 'acp', command: ['gemini', '--acp'], keys: ['GEMINI_API_KEY'] },
    });
  });

  // The limit stays in the user's settings, so this goes last.
  it("says how many requests a goal may send to the editor's models, and takes a limit", async () => {
    const { window } = await openScene(editor, { config: { models: ['vscode/test/scripted'] } });
    await window.command('Darn: Run Goal');
    await window.answer('What should be true', 'Greet the reader');
    const modal = await window.modal();
    assert.match(modal.detail, /about 40 requests.*premium/);
    await modal.click('Set a Limit and Run');
    await window.answer('The most requests', '1');
    await window.notification('darn.maxRequests').getByRole('button', { name: 'Raise the Limit' }).waitFor();
  });
});
