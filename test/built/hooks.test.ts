import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { project, suite, sumBy } from '../support/suites';
import { finished, makeProject, type Setting, until } from './project';

const FILES = { '.darn/project.yaml': 'check: node --test\n', ...project('+') };

/** A project with no git, and a way to call its hooks as an agent does. */
async function hooked(agents: string[], setting: Setting = {}) {
  const made = await makeProject({ files: FILES, ...setting });
  const { cwd, home, env } = made;
  assert.equal((await made.darn('hooks', 'install', ...agents)).exit, 0);
  const link = join(makeFolder(), 'link');
  symlinkSync(cwd, link);
  const fire = async (agent: string, moment: string, fields: object = {}) => {
    const child = spawn(join(home, 'darn-hook'), [agent, moment], { cwd: home, env });
    child.stdin.end(`\uFEFF${JSON.stringify({ session_id: 'one', cwd: join(link, 'test'), ...fields })}`);
    const { exit, stdout } = await finished(child);
    assert.equal(exit, 0);
    return JSON.parse(stdout);
  };
  return { ...made, fire, write: (files: Record<string, string>) => writeFiles(cwd, files) };
}

describe('hooks', function () {
  this.timeout(120_000);

  it('send work back in other words when it fails as before, let go after three times, and can be undone', async () => {
    const { fire, write, darn, read } = await hooked(['gemini']);
    await fire('gemini', 'begin', { prompt: 'Tidy up.' });
    assert.deepEqual(await fire('gemini', 'stop'), {});
    write({ 'sum.js': sumBy('*') });
    const first = await fire('gemini', 'stop');
    assert.match(first.reason, /test\/sum\.test\.js:4: adds[^]*425[^]*Put that right/);

    // Its own words come back as a prompt, and must not make the broken files the base.
    await fire('gemini', 'begin', { prompt: first.reason });
    assert.match((await fire('gemini', 'stop')).reason, /different approach[^]*exactly as they were/);
    assert.match((await fire('gemini', 'stop')).reason, /3 of at most 3/);
    assert.match((await fire('gemini', 'stop')).systemMessage, /still fails[^]*Broken: test\/sum\.test\.js › adds/);
    assert.deepEqual(await fire('gemini', 'stop'), {});

    assert.equal((await darn('runs')).stdout.match(/Gemini CLI: Tidy up\./g)?.length, 1);
    assert.equal(read('sum.js'), sumBy('*'));
    await darn('undo');
    assert.equal(read('sum.js'), sumBy('+'));
  });

  it('judge one stop once, send a weakened test back once, and heed an agent that gives up', async () => {
    const { fire, write } = await hooked(['claude', 'copilot']);
    const both = (moment: string) => Promise.all(['claude', 'copilot', 'copilot'].map((agent) => fire(agent, moment)));
    await both('begin');
    write({ 'sum.js': sumBy('*'), 'test/sum.test.js': suite({ other: '' }) });
    const answers = (await both('stop')).filter(({ decision }) => decision);
    assert.equal(answers.length, 1);
    assert.match(answers[0].hookSpecificOutput.reason, /weakened 1 test/);
    assert.match((await fire('copilot', 'stop')).systemMessage, /Weakened: test\/sum\.test\.js › adds/);

    await fire('copilot', 'begin');
    write({ 'test/new.test.js': suite({ fails: 'assert.fail()' }) });
    assert.equal((await fire('copilot', 'stop')).decision, 'block');
    const { systemMessage } = await fire('copilot', 'stop', {
      last_assistant_message: 'No.\n**GIVE UP**: it is meant to.',
    });
    assert.match(systemMessage, /still fails/);
  });

  it('give the next agent a lesson that was learnt under another', async () => {
    const lesson = { title: 'Keep the sum a sum', description: 'sum.js must add its two arguments with +.' };
    const script = () => JSON.stringify([{ ...lesson, applicableDomains: ['javascript'], tags: [] }]);
    const { fire, write, darn } = await hooked(['claude', 'codex'], { config: { learn: true }, script });
    await fire('claude', 'begin', { prompt: 'Rewrite the helper for clarity.' });
    write({ 'sum.js': sumBy('*') });
    await fire('claude', 'stop');
    write({ 'sum.js': `// Adds.\n${sumBy('+')}` });
    assert.match((await fire('claude', 'stop')).systemMessage, /Verdict: checked/);
    await until(async () => (await darn('lessons')).stdout.includes(lesson.title));

    const next = await fire('codex', 'begin', { session_id: 'two', prompt: 'Rewrite the other helper for clarity.' });
    assert.deepEqual(Object.keys(next), ['hookSpecificOutput']);
    assert.match(next.hookSpecificOutput.additionalContext, /must add its two arguments/);
  });

  it('run nothing where this user has not installed them, and hold no agent when Darn cannot judge', async () => {
    const { fire, write, cwd } = await hooked(['claude']);
    const clone = makeFolder();
    cpSync(cwd, clone, { recursive: true });
    assert.deepEqual(await fire('claude', 'stop', { cwd: clone }), {});
    assert.match((await fire('claude', 'stop')).systemMessage, /did not see this turn begin/);

    for (const [check, why] of [
      ['check: [', /project\.yaml has 1 problem/],
      ['check: no-such-program', /not found/],
      ['check: exit 3', /fails on the base too/],
    ] as const) {
      write({ '.darn/project.yaml': check });
      await fire('claude', 'begin');
      write({ 'sum.js': `// ${check}` });
      const { decision, systemMessage } = await fire('claude', 'stop');
      assert.equal(decision, undefined);
      assert.match(systemMessage, /unchecked/);
      assert.match(systemMessage, why);
    }
  });

  it('are installed for the agents in use, out of git, and leave settings as they were', async () => {
    const own = '\uFEFF{\r\n\t// Mine.\r\n\t"theme": "dark" // Easy on the eye.\r\n}\r\n';
    const { darn, json, read, cwd, env, home } = await makeProject({
      files: { '.gemini/settings.json': own, 'CLAUDE.md': '' },
    });
    env.HOME = home;
    commitAll(cwd);
    const states = async (...args: string[]) =>
      (await json('hooks', ...args)).result.hooks.map(({ state }: { state: string }) => state).join(' ');
    assert.equal(await states('install'), 'absent installed absent installed absent');
    assert.match(read('.gemini/settings.json'), /Mine[^]*"timeout": 600000/);
    assert.equal(git(cwd, 'status', '--porcelain'), ' M .gemini/settings.json');
    await darn('hooks', 'uninstall');
    assert.equal(read('.gemini/settings.json'), own);
    assert.ok(!existsSync(join(cwd, '.claude/settings.local.json')));

    writeFiles(cwd, { '.codex/hooks.json': '{ "hooks": { "Stop": {} } }' });
    assert.match((await darn('hooks', 'install', 'claude', 'codex')).stderr, /line 1: hooks\.Stop must be a list/);
    assert.equal(await states(), 'absent absent absent absent absent');
  });
});
