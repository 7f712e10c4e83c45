import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { useEditor } from '../support/editor';
import { makeFolder } from '../support/folders';
import { scriptedAgent } from '../support/scripted-agent';
import { openScene } from './scene';

describe('an outside agent in the editor', () => {
  const programs = makeFolder();
  const editor = useEditor({ env: { PATH: programs + delimiter + process.env.PATH, GEMINI_API_KEY: 'made-up' } });

  it('is offered from the PATH with only the key that the user hands it, and has its command approved in the modal', async () => {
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
    await (await window.modal('Hand GEMINI_API_KEY to gemini-cli?')).click('Hand It Over');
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
});
