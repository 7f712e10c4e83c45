import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ERROR_CODES, type ErrorCode } from '../../src/core/base/errors';
import { writeFiles } from '../support/folders';
import { faults, inOrder } from '../support/scripted-server';
import {
  ASK,
  CHECKED,
  finished,
  makeProject,
  NEVER,
  type Project,
  REPAIR,
  type Setting,
  until,
  withEvents,
} from './project';

interface Case extends Setting {
  exit: number;
  args?: string[];
  /** Whatever else it takes. */
  raise?: (project: Project) => ReturnType<Project['json']>;
  message: RegExp;
  ran?: boolean;
  retryable?: boolean;
}

const CASES: Record<ErrorCode, Case> = {
  internal_error: {
    exit: 1,
    async raise({ home, json }) {
      writeFiles(home, { runs: 'a file where the folder of runs belongs' });
      const outcome = await json('run', 'job');
      assert.ok(outcome.error.hint.includes(join(home, 'logs', 'errors.log')));
      assert.match(readFileSync(join(home, 'logs', 'errors.log'), 'utf8'), /ENOTDIR|ENOENT|EEXIST/);
      return outcome;
    },
    message: /^Darn met an unexpected error\.$/,
  },
  validation_error: { exit: 2, steps: [{ ...ASK, promt: 'x' }], message: /line 1: .*Did you mean "prompt"/ },
  path_not_allowed: {
    exit: 3,
    steps: [{ ...ASK, saveAs: '.git/{{file.path}}', forEach: 'a.txt' }],
    files: CHECKED.files,
    message: /\.git/,
    ran: true,
  },
  not_found: { exit: 4, args: ['run', 'jbo'], message: /Did you mean "job"/ },
  unsupported_format: { exit: 5, args: ['run', 'job', '--report', 'report.pdf'], message: /report\.pdf/ },
  output_exists: { exit: 6, args: ['init', 'job'], message: /job\.yaml exists/ },
  session_unavailable: {
    exit: 7,
    script: () => NEVER,
    async raise({ start, server, json }) {
      const owner = start('run', 'job');
      await until(() => server.requests.length);
      return json('resume').finally(() => owner.kill());
    },
    message: /in use/,
    retryable: true,
  },
  dependency_missing: {
    exit: 8,
    steps: [{ id: 'tool', run: 'darn-no-such-program' }],
    message: /"tool" failed/,
    ran: true,
  },
  run_failed: { exit: 9, ...CHECKED, message: /"mend" failed/, ran: true },
  provider_unavailable: { exit: 10, script: () => faults.badKey, message: /key/, ran: true },
  approval_required: {
    exit: 11,
    ...CHECKED,
    script: inOrder(...REPAIR),
    args: ['run', 'job', '--mode', 'prompt'],
    message: /"mend"/,
    ran: true,
  },
  guardrail_blocked: { exit: 12, script: () => ({ finish: 'content_filter' }), message: /"ask" failed/, ran: true },
  budget_exhausted: {
    exit: 13,
    steps: [ASK, { ...ASK, id: 'next', needs: ['ask'] }],
    args: ['run', 'job', '--max-tokens', '50'],
    message: /maxTokens/,
    ran: true,
  },
  cancelled: {
    exit: 130,
    script: () => NEVER,
    async raise({ start, server }) {
      const child = start('run', 'job', '--json');
      await until(() => server.requests.length);
      child.kill('SIGINT');
      return withEvents(await finished(child));
    },
    message: /cancelled/,
    ran: true,
    retryable: true,
  },
};

describe('the error contract, through the built command', () => {
  for (const code of ERROR_CODES) {
    const { exit, args = ['run', 'job'], raise, message, ran = false, retryable = false, ...setting } = CASES[code];
    it(`exits ${exit} with ${code}`, async function () {
      // Windows has no way to send a signal to a child.
      if (code === 'cancelled' && process.platform === 'win32') this.skip();
      const project = await makeProject(setting);
      const outcome = await (raise ? raise(project) : project.json(...args));
      assert.deepEqual(
        [outcome.exit, outcome.error.code, outcome.error.retryable],
        [exit, code, retryable],
        outcome.stdout,
      );
      assert.deepEqual(Object.keys(outcome.error), ['code', 'message', 'hint', 'retryable']);
      assert.match(outcome.error.message, message);
      assert.notEqual(outcome.error.hint, '');
      assert.equal(outcome.result?.runId !== undefined, ran);
      assert.equal(outcome.stderr, '');
    });
  }

  const MISTAKES: [string[], RegExp, string][] = [
    [['rn'], /Unknown command 'rn'\. Did you mean run\?/, 'darn'],
    [['run'], /Missing required argument 'pipeline'/, 'darn run'],
    [['run', 'job', '--mdoe', 'off'], /Did you mean --mode\?/, 'darn run'],
    [['run', 'job', '--mode', 'promt'], /Did you mean "prompt"\?$/, 'darn run'],
    [['run', 'job', '--input', 'x'], /name=value/, 'darn run'],
    [['run', 'job', '--shard', '1-2'], /i\/n/, 'darn run'],
    [['resume', '--max-cost', 'lots'], /above 0/, 'darn resume'],
    [['goal', ' '], /cannot be empty/, 'darn goal'],
    [['run', 'job', '--model', ''], /--model.*cannot be empty/, 'darn run'],
    [['lessons', 'serach'], /Did you mean search\?/, 'darn lessons'],
    [['gate', 'reset', 'a', 'b'], /Too many arguments/, 'darn gate reset'],
  ];
  for (const [args, message, command] of MISTAKES) {
    it(`explains the mistake in: darn ${args.join(' ')}`, async () => {
      const { exit, error } = await (await makeProject()).json(...args);
      assert.deepEqual([exit, error.code, error.hint], [2, 'validation_error', `See \`${command} --help\`.`]);
      assert.match(error.message, message);
    });
  }
});
