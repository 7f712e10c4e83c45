// A real agent, by itself, under Darn's hooks. Run it as real-agents.test.ts does, with no network but loopback.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished, makeProject } from '../built/project';
import { commitAll } from '../support/git';
import { project, sumBy } from '../support/suites';
import { installed, REAL_AGENTS } from './real-agents';
import { type Move, startRealAgent } from './stand-in';

const name = process.env.DARN_TEST_AGENT ?? 'gemini-cli';
const { edit, alone } = REAL_AGENTS[name];

(alone ? describe : describe.skip)(`${name} under hooks`, function () {
  this.timeout(180_000);

  it('is given a lesson, breaks a test, is sent back once, mends it and stops', async () => {
    const files = { '.darn/project.yaml': 'check: node --test\n', ...project('+') };
    const { cwd, env, darn, json, read } = await makeProject({ files, config: { models: [], learn: true } });
    commitAll(cwd);
    // Claude's settings are there in each trial, since other agents read them too.
    await darn('hooks', 'install', alone!.hook, 'claude', 'vscode');
    await darn('lessons', 'add', 'Tidy the sum with care', 'Whoever tidies the sum keeps it adding.');
    const path = join(cwd, 'sum.js');
    const moves: Move[] = [...edit(path, 'a + b', 'a - b'), 'Done.', ...edit(path, 'a - b', 'b + a'), 'Mended.'];
    const agent = await startRealAgent(name, () => moves.shift() ?? 'Nothing is left.');
    if (name === 'codex')
      appendFileSync(join(agent.home, '.codex/config.toml'), `projects."${cwd}".trust_level = "trusted"\n`);
    const [program, ...args] = alone!.command;
    const child = spawn(installed(name, program)[0], [...args, 'Tidy the sum.'], {
      cwd,
      env: { ...env, ...agent.provider.env, ...alone!.env },
    });
    child.stdin.end();
    const { exit, stdout, stderr } = await finished(child).finally(agent.close);

    assert.deepEqual(
      [exit, moves.length, read('sum.js')],
      [0, 0, sumBy('+').replace('a + b', 'b + a')],
      stdout + stderr,
    );
    assert.match(agent.requests.at(-1)!, /sends it back \(1 of[^]*sum\.test\.js:4: adds/);
    const { runs } = (await json('runs')).result;
    assert.deepEqual(
      runs.map(({ status }: { status: string }) => status),
      ['succeeded', 'failed'],
    );
    assert.match(agent.requests[0], /keeps it adding/);
  });
});
