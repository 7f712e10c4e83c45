// How each agent is set up and started, as its own documentation advises for a server that speaks Chat Completions.
import { join } from 'node:path';

export interface Job {
  url: string;
  model: string;
  contextTokens: number;
  check: string;
  /** The file with the bug. The peers are told it, and Darn is not. */
  program: string;
  /** An empty folder for the agent's settings. */
  home: string;
  /** What `darn verify` said of the last round's work. */
  feedback?: string;
}

interface Launch {
  command: string[];
  /** Written to `home`, an object as JSON. */
  settings: Record<string, object | string>;
  env: Record<string, string>;
}

export const DARN = [process.execPath, join(__dirname, '../../../dist/cli.js')];

function taskOf({ check, program, feedback }: Job) {
  const task = `\`${check}\` fails. Find the bug in ${program} and fix it. The tests are right.`;
  return feedback ? `${task}\n\nYour work so far was checked, with this result:\n${feedback}` : task;
}

function darn({ url, model, contextTokens, check, home }: Job, edits: 'tools' | 'whole-file'): Launch {
  const id = `server/${model}`;
  const providers = { server: { type: 'openai-compatible', baseUrl: url } };
  return {
    command: [...DARN, 'fix', '--check', check, '--mode', 'auto'],
    // Each task has a home of its own, so no lesson would be used.
    settings: {
      'config.json': { providers, models: [id], modelOptions: { [id]: { edits, contextTokens } }, learn: false },
    },
    env: { DARN_HOME: home },
  };
}

function aider(job: Job, ownTests: '--auto-test' | '--no-auto-test'): Launch {
  const { url, model, contextTokens, check, program, home, feedback } = job;
  const id = `openai/${model}`;
  const prices = { input_cost_per_token: 0, output_cost_per_token: 0 };
  const unattended = '--yes-always --no-check-update --no-analytics --no-detect-urls --no-show-release-notes';
  return {
    command: [
      ...['aider', '--model', id, '--model-metadata-file', join(home, 'models.json')],
      ...['--test-cmd', check, ownTests, '--load', join(home, 'first.txt'), '--message', taskOf(job), program],
      // A commit's message would cost a call.
      ...`${unattended} --no-show-model-warnings --no-gitignore --no-auto-commits --no-pretty`.split(' '),
    ],
    settings: {
      'first.txt': feedback ? '' : '/test\n',
      'models.json': { [id]: { max_input_tokens: contextTokens, litellm_provider: 'openai', mode: 'chat', ...prices } },
    },
    env: { HOME: home, OPENAI_API_BASE: url, OPENAI_API_KEY: 'none', LITELLM_LOCAL_MODEL_COST_MAP: 'True' },
  };
}

function pi(job: Job): Launch {
  const { url, model, contextTokens, home } = job;
  const compat = { supportsDeveloperRole: false, supportsReasoningEffort: false };
  const models = [{ id: model, contextWindow: contextTokens }];
  return {
    command: ['pi', '--provider', 'server', '--model', model, '--print', taskOf(job)],
    settings: {
      'models.json': {
        providers: { server: { baseUrl: url, api: 'openai-completions', apiKey: 'none', compat, models } },
      },
      // Its default reserve is more than a small model's whole window.
      'settings.json': { compaction: { reserveTokens: contextTokens / 8, keepRecentTokens: contextTokens / 4 } },
    },
    env: { PI_CODING_AGENT_DIR: home, PI_OFFLINE: '1', PI_TELEMETRY: '0' },
  };
}

export const AGENTS = {
  darn: (job: Job) => darn(job, 'tools'),
  'darn-whole-file': (job: Job) => darn(job, 'whole-file'),
  aider: (job: Job) => aider(job, '--auto-test'),
  /** As it comes, it does not run the tests after an edit. */
  'aider-plain': (job: Job) => aider(job, '--no-auto-test'),
  /** Goes on from where `aider-plain` stopped, with the calls that it left. */
  'aider-verified': (job: Job) => aider(job, '--no-auto-test'),
  pi,
};

export type Arm = keyof typeof AGENTS;
export const ARMS = Object.keys(AGENTS) as Arm[];
