import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getFailureLessonStore } from '../../src/core/lessons/store';
import { exampleFiles, useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { readFiles } from '../support/folders';
import { faults, inOrder } from '../support/scripted-server';
import { startGateway } from './gateway';
import { openScene } from './scene';
import { editCart } from './turns';

const KEY = 'a-key-for-the-test';
const steps = [{ id: 'a', agent: 'ask', prompt: 'Hello?' }];

describe('models and the gate', () => {
  const editor = useEditor();
  const config = () => JSON.parse(readFileSync(join(editor.home, 'config.json'), 'utf8'));

  it('goes from a fresh profile to a repaired test on a keyed gateway, by keyboard and with no file opened', async () => {
    const { host } = await startGateway(KEY, inOrder('OK.', editCart('+ item.quantity', '* item.quantity')));
    const { window, root, ended, read } = await openScene(editor, { files: exampleFiles() });
    const { keyboard } = window.page;
    await window.command('Darn: Fix Failing Tests');
    await window.answer('runs the tests');
    await window.pickByKeys('Add a Model', 'Add a server');
    await window.answer("server's address", 'ftp://nowhere');
    await window.answer('Give an http or https address', host);
    await window.answer('secret storage', 'a-wrong-key');
    await window.answer('A short name', 'openai');
    await window.answer('openai is a provider already', 'work');
    assert.match((await window.modal('did not list its models')).detail, /That key is not valid/);
    assert.deepEqual(config().providers, {});
    await keyboard.press('Enter');
    await window.answer('secret storage', `Bearer ${KEY} `);
    await window.pickByKeys('Manage Models: work', 'scr', 'work/scripted');
    await window.pickByKeys('used first', 'Start the run');
    await ended('succeeded', 'Fix failing tests');
    assert.match(read('src/cart.js'), /price \* item\.quantity/);
    assert.deepEqual(config().providers, { work: { type: 'openai-compatible', baseUrl: `http://${host}/v1` } });
    assert.doesNotMatch(JSON.stringify(readFiles(editor.home)), new RegExp(KEY));
    assert.equal(await window.page.locator('.tab').count(), 0);

    process.env.BUFF_MEMORY_DIR = editor.memory;
    const title = 'Read a field from its object';
    getFailureLessonStore().addLesson({ title, description: 'Write item.quantity.', applicableDomains: [] }, root);
    const inSight = {
      Runs: ['Review 1 file', 'Fix failing tests', 'proven · ', 'changed · proven'],
      Lessons: [title],
      Gate: ['Ready', 'work/scripted', 'healthy · scripted'],
    };
    for (const [view, texts] of Object.entries(inSight))
      for (const text of texts) assert.ok(await window.isLegible(window.row(view, text), text), text);
  });

  it('asks for the server of a typed model that it does not know, and then starts the run that was waiting', async () => {
    const { host, requests } = await startGateway(KEY, () => 'Hello.');
    const { window, run, ended } = await openScene(editor, { steps });
    await run();
    await window.pickByKeys('Add a Model', 'corp/coder', 'Use it as typed');
    await window.answer('Add the server "corp"', `http://${host}/v1/chat/completions`);
    await window.answer('secret storage', KEY);
    await window.answer('A short name');
    await window.pick('Start the run');
    await ended('succeeded');
    assert.deepEqual(
      requests.map(({ body }) => body.model),
      ['coder', 'coder'],
    );
  });

  it('adds a fallback after the list, even on Escape, then reorders, tests and removes', async () => {
    const providers = { main: () => 'OK.', spare: inOrder(faults.badKey) };
    const { window, requests } = await openScene(editor, { providers, config: { models: ['main/coder'] } });
    const { keyboard } = window.page;
    await window.command('Darn: Manage Models');
    await window.pickByKeys(/main\/coder.*used first/, 'Add a fallback');
    await window.pick('spare/scripted');
    await (await window.modal()).click('Set API Key');
    await window.answer('API key for spare', KEY);
    await window.prompt('fallback 1').waitFor();
    await keyboard.press('Escape');
    assert.deepEqual(config().models, ['main/coder', 'spare/scripted']);

    await window.command('Darn: Manage Models');
    await window.pickByKeys('fallback 1', 'spare/scripted');
    await window.pickByKeys('Manage Models: spare/scripted', 'Move Up');
    await window.prompt(/main\/coder\s*fallback 1/).waitFor();
    assert.deepEqual(config().models, ['spare/scripted', 'main/coder']);
    await window.inlineAction(window.pickRow('main/coder'), 'Test');
    await window.prompt('fallback 1 · answered').waitFor();
    assert.equal(requests.main.length, 1);
    await window.inlineAction(window.pickRow(/^spare$/), 'Remove');
    await (await window.modal()).click('Remove');
    await window.prompt(/main\/coder\s*used first/).waitFor();
    assert.deepEqual([config().models, Object.keys(config().providers)], [['main/coder'], ['main']]);
  });

  it('asks before it downloads a local model, and offers the next when one cannot be fetched', async () => {
    const { window } = await openScene(editor, {});
    await window.command('Darn: Manage Models');
    await window.pick('local/qwen');
    const consent = await window.modal();
    assert.match(consent.detail, /1\.1 GB.*Hugging Face/);
    await consent.click('Download');
    const next = await window.modal('Instead, download');
    assert.match(next.detail, /did not serve/);
    assert.doesNotMatch(next.detail, /HF_ENDPOINT/);
    await next.click('Cancel');
    await window.prompt('Add a Model').waitFor();
  });

  it('completes and checks config.json', async () => {
    const { window } = await openScene(editor, { config: { mode: 'sometimes' } });
    await window.command('Darn: Open config.json');
    await window.page.locator('.squiggly-warning').first().waitFor();
    await window.page.keyboard.press('End');
    await window.page.keyboard.press('Control+Space');
    await window.page.locator('.suggest-widget .monaco-list-row', { hasText: 'idleTimeoutMs' }).waitFor();
    assert.equal(config().mode, 'sometimes');
  });

  it('says whether a run can start, why not and until when, and what today has cost', async () => {
    const resetAt = new Date(Date.now() + 3_600_000).toISOString();
    const spent = {
      ...faults.quota,
      error: { ...faults.quota.error, message: `Used up until ${resetAt}.` },
      headers: { 'retry-after': '3600' },
    };
    const { window, run, ended } = await openScene(editor, {
      providers: { work: inOrder('Hello.', spent) },
      steps,
      config: { modelOptions: { 'work/coder': { price: { input: 1000, output: 2000 } } } },
    });
    await window.row('Gate', /^work.*not called yet/).waitFor();
    assert.deepEqual((await window.rows('Gate')).slice(0, 2), [
      { label: 'Ready', description: 'work/coder' },
      { label: 'Today', description: 'nothing spent' },
    ]);
    await run();
    await window.row('Gate', /^Today.*\$0\.12 · 1 call/).waitFor();
    await window.row('Gate', /^work.*healthy/).waitFor();
    await run();
    await ended('stopped');
    await window.row('Gate', /^Blocked until .*\d:\d\d.*the quota is spent/).click();
    const page = window.page.locator('.editor-instance .view-lines', { hasText: /Used\sup\suntil/ });
    const toast = window.notification('quota');
    await window.row('Gate', /^work/).locator('.monaco-tl-twistie').click();
    await window.row('Gate', 'Add credit').waitFor();
    for (const place of [page, toast, window.view('Gate')])
      assert.doesNotMatch(await place.innerText(), /\dT\d\d:|unit.failed/);
  });

  it('shows a missing key before any call, and names a command for it', async () => {
    const providers = {
      keyless: { type: 'openai-compatible', baseUrl: 'http://127.0.0.1/v1', apiKeyEnv: 'DARN_TEST_UNSET' },
    };
    const { window, run } = await openScene(editor, { steps, config: { providers, models: ['keyless/coder'] } });
    await window.row('Gate', /^Blocked.*it has no key/).waitFor();
    await run();
    const toast = window.notification('Darn: Set API Key');
    assert.doesNotMatch(await toast.innerText(), /DARN_TEST_UNSET|environment/);
    await toast.getByRole('button', { name: 'Set API Key' }).click();
    await window.answer('API key for keyless', KEY);
    await window.row('Gate', /^Ready/).waitFor();
  });

  it('counts down a wait, and ends it on Retry Now', async () => {
    const limited = { status: 429, error: { message: 'Too many requests.' }, headers: { 'retry-after': '280' } };
    const { window, run, ended } = await openScene(editor, { providers: { work: inOrder(limited) }, steps });
    await run();
    await window.row('Gate', /^Waiting until .*rate limited/).waitFor();
    await window.inlineAction(window.row('Gate', /work.*waiting.*min.*left.*rate limited/), 'Retry Now');
    await ended('succeeded');
    await until(async () => (await window.rows('Gate'))[0].label === 'Ready');
  });
});
