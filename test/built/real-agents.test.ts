import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { installed, REAL_AGENTS } from '../agents/real-agents';
import { needBubblewrap } from '../support/bubblewrap';
import { finished, ROOT } from './project';

const wanted = process.env.DARN_TEST_AGENTS ?? 'gemini-cli';

describe('a real outside agent', function () {
  this.timeout(900_000);
  // It keeps the agent from reaching anything but the stand-in.
  needBubblewrap(this);

  for (const name of wanted === 'all' ? Object.keys(REAL_AGENTS) : wanted.split(',')) {
    it(`${name} passes its trials`, async () => {
      installed(name);
      const offline = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
      const mocha = [process.execPath, require.resolve('mocha/bin/mocha.js'), join('test', 'agents', '*trials.ts')];
      const env = { ...process.env, DARN_TEST_AGENT: name };
      const { exit, stdout, stderr } = await finished(spawn('bwrap', [...offline, ...mocha], { cwd: ROOT, env }));
      assert.equal(exit, 0, stdout + stderr);
      assert.match(stdout, REAL_AGENTS[name].alone ? /\b4 passing/ : /\b3 passing/);
    });
  }
});
