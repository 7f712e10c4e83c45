import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { useEditor } from '../support/editor';
import { until } from '../support/editor-until';
import { openScene } from './scene';

describe('with two folders of one name', () => {
  const editor = useEditor({
    settings: { 'chat.disableAIFeatures': false },
    extensions: [join(__dirname, '..', 'host', 'extensions', 'test-models')],
  });
  const folders = ['one/app', 'two/app'];
  const ask = { id: 'answer', agent: 'ask', prompt: 'Say hello.' };
  const inEach = (steps: object[]) =>
    Object.fromEntries(folders.map((at) => [`${at}/.darn/pipelines/job.yaml`, JSON.stringify({ name: 'Job', steps })]));
  const pickFolder = (window, name: string) =>
    window.page.locator('.quick-input-list .monaco-list-row:visible', { hasText: `/${name}` }).click();

  it('asks for the folder and the inputs, and names both', async () => {
    const pipeline = JSON.stringify({
      name: 'Greet',
      inputs: { who: { description: 'Whom to greet' } },
      steps: [{ id: 'a', run: 'node -p process.argv[1] {{inputs.who}}', saveAs: 'out.txt' }],
    });
    const files = { 'two/app/.darn/pipelines/greet.yaml': pipeline };
    const { window, read } = await openScene(editor, { folders, files });
    await window.row('Pipelines', /Greet.*two/).waitFor();
    await window.command('Darn: Run Pipeline');
    await pickFolder(window, 'two');
    await window.pick('Greet');
    await window.answer('Whom to greet', 'Ada');
    await window.notification('Greet (Ada) in two/app succeeded').waitFor();
    assert.match(read('two/app/out.txt'), /Ada/);
    await window.inlineAction(window.row('Pipelines', 'Greet'), 'Run Pipeline');
    await window.answer('Whom to greet', 'Bo');
    await window.row('Runs', /^Greet: Bo.*two/).waitFor();
    await window.row('Runs', /^Greet: Ada.*two.*succeeded · [0-9a-f]{4} · out\.txt$/).waitFor();
  });

  it('lists their requests newest first, and lets a double click approve only the first', async () => {
    const held: ((answer: string) => void)[] = [];
    const { window, requests } = await openScene(editor, {
      folders,
      files: inEach([ask]),
      providers: { work: ({ number }) => (number <= 2 ? new Promise((release) => held.push(release)) : 'Hello.') },
      config: { mode: 'prompt' },
    });
    // The older run asks first.
    const [approved, denied] = folders;
    for (const [index, folder] of folders.entries()) {
      await window.inlineAction(window.row('Pipelines', new RegExp(`^Job.*${folder}`)), 'Run Pipeline');
      await until(() => held[index]);
    }
    held[0]('');
    const first = await window.modal(`Folder: ${approved}`);
    held[1]('');
    await window.statusItem('2 requests to approve').waitFor();
    await window.row('Runs', new RegExp(`^Repair this failure.*${denied}`)).waitFor();
    const top = (await window.rows('Runs')).slice(0, 2);
    assert.deepEqual(
      top.map(({ description }) => description.split(' · ')[0]),
      [denied, approved],
    );
    await sleep(600);
    await window.slowDoubleClick(first.box.getByRole('button', { name: 'Approve', exact: true }));
    const second = await window.modal(`Folder: ${denied}`);
    await window.row('Runs', new RegExp(`^Job${approved} · .*succeeded`)).waitFor();
    await second.click('Show Details');
    await window.page.locator('.tab', { hasText: `${denied.replace('/', '∕')} · Job` }).waitFor();
    await window.command('Darn: Deny');
    await window.prompt(`${denied} · Job`).waitFor();
    await sleep(600);
    await window.pick('Repair this failure?');
    await window.row('Runs', `Job${denied} · stopped`).waitFor();
    assert.ok(await window.isLegible(window.row('Runs', `Job${denied}`), 'stopped'));
    assert.equal(requests.work.length, 3);
  });

  it("runs a pipeline from @darn on the chat's model, and asks each time in which folder", async () => {
    const text = '[x](https://example.com) ![x](x.png) <b>x</b> www.example.com';
    const steps = [ask, { id: 'b', needs: ['answer'], run: 'node say.js' }];
    const files = { ...inEach(steps), 'two/app/say.js': `console.log('${text}');` };
    const { window, ended } = await openScene(editor, { folders, files });
    const { page } = window;
    const answers = page.locator('.interactive-response');
    await window.command('MCP: List Servers');
    await window.pickRow('Darn').waitFor();
    await page.keyboard.press('Escape');
    await window.openChatOn('Scripted');
    await window.sayInChat('@darn /run job');
    await pickFolder(window, 'two');
    await answers
      .filter({ hasText: /In two\/app:.*Run succeeded/ })
      .getByText(text)
      .waitFor();
    assert.equal(await answers.locator('.rendered-markdown :is(a, img, b)').count(), 0);
    await ended('succeeded');

    await window.sayInChat('@darn /fix');
    await pickFolder(window, 'one');
    await answers.filter({ hasText: 'In one/app:' }).getByRole('button', { name: 'Give a Test Command' }).click();
    await pickFolder(window, 'one');
    await window.prompt('runs the tests').waitFor();
  });
});
