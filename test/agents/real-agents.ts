// Real agents, at the versions that were tried, and how to point each at a stand-in server.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cachePath } from '../launch/project.mjs';

type Call = [name: string, input: object];

export interface RealAgent {
  package: string;
  /** Below node_modules. */
  command: string[];
  format: 'google' | 'anthropic' | 'openai' | 'openai-compatible';
  /** Its variables, with telemetry and update checks off, and the files of its home folder. */
  setUp(url: string): { env: Record<string, string>; files?: Record<string, string> };
  shell(command: string): Call;
  /** The calls that replace a piece of a file. */
  edit(path: string, from: string, to: string): Call[];
  /** How it takes a prompt with no client, in a project that it trusts, and its name among the hooks. */
  alone?: { hook: string; command: string[]; env?: Record<string, string> };
  /** It runs commands in a sandbox of its own, and does not ask. */
  runsUnasked?: boolean;
  /** How its provider says that nothing is left. */
  quota: [status: number, body: object];
}

const KEY = 'stand-in-key';
const NO_CREDIT: RealAgent['quota'] = [
  429,
  { error: { message: 'You exceeded your current quota.', type: 'insufficient_quota', code: 'insufficient_quota' } },
];

export const REAL_AGENTS: Record<string, RealAgent> = {
  'gemini-cli': {
    package: '@google/gemini-cli@0.72.0',
    command: ['.bin/gemini', '--acp', '-m', 'gemini-2.5-flash'],
    alone: {
      hook: 'gemini',
      command: ['.bin/gemini', '-m', 'gemini-2.5-flash', '--approval-mode=auto_edit', '-p'],
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    },
    format: 'google',
    setUp: (url) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
      files: {
        '.gemini/settings.json': JSON.stringify({
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: 'gemini-api-key' } },
        }),
      },
    }),
    shell: (command) => ['run_shell_command', { command }],
    edit: (file_path, old_string, new_string) => [
      ['replace', { file_path, instruction: 'Mend it.', old_string, new_string }],
    ],
    quota: [
      429,
      {
        error: {
          code: 429,
          status: 'RESOURCE_EXHAUSTED',
          message: 'You exceeded your current quota, please check your plan and billing details.',
          details: [
            {
              '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
              violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
            },
          ],
        },
      },
    ],
  },
  'claude-code': {
    package: '@agentclientprotocol/claude-agent-acp@0.101.0',
    command: ['.bin/claude-agent-acp'],
    alone: {
      hook: 'claude',
      command: [
        `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
        '--permission-mode=acceptEdits',
        '-p',
      ],
    },
    format: 'anthropic',
    setUp: (url) => ({
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    }),
    shell: (command) => ['Bash', { command }],
    edit: (file_path, old_string, new_string) => [
      ['Read', { file_path }],
      ['Edit', { file_path, old_string, new_string }],
    ],
    quota: [
      400,
      { type: 'error', error: { type: 'invalid_request_error', message: 'Your credit balance is too low.' } },
    ],
  },
  codex: {
    package: '@agentclientprotocol/codex-acp@2.13.0',
    command: ['.bin/codex-acp'],
    alone: {
      hook: 'codex',
      command: ['.bin/codex', 'exec', '--sandbox=danger-full-access', '--dangerously-bypass-hook-trust'],
    },
    format: 'openai',
    setUp: (url) => ({
      env: { STAND_IN_KEY: KEY },
      files: {
        '.codex/config.toml': `model = "stand-in"
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
model_providers.stand-in = { name = "stand-in", base_url = "${url}/v1", env_key = "STAND_IN_KEY", wire_api = "responses" }
`,
      },
    }),
    runsUnasked: true,
    shell: (cmd) => ['exec_command', { cmd }],
    edit: (path, from, to) => [['exec_command', { cmd: `sed -i 's/${from}/${to}/' ${path}` }]],
    quota: NO_CREDIT,
  },
  copilot: {
    package: '@github/copilot@1.0.102',
    command: ['.bin/copilot', '--acp'],
    alone: { hook: 'copilot', command: ['.bin/copilot', '-p'], env: { COPILOT_ALLOW_ALL: 'true' } },
    format: 'openai-compatible',
    setUp: (url) => ({
      env: {
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: 'stand-in',
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
      },
    }),
    shell: (command) => ['bash', { command, description: 'Run it' }],
    edit: (path, old_str, new_str) => [['edit', { path, old_str, new_str }]],
    quota: NO_CREDIT,
  },
  opencode: {
    package: 'opencode-ai@1.19.5',
    command: [`opencode-${process.platform}-${process.arch}/bin/opencode`, 'acp'],
    format: 'openai-compatible',
    setUp: (url) => ({
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          model: 'local/stand-in',
          share: 'disabled',
          provider: {
            local: { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1` }, models: { 'stand-in': {} } },
          },
        }),
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        npm_config_offline: 'true',
      },
    }),
    shell: (command) => ['bash', { command, description: 'Run it' }],
    edit: (filePath, oldString, newString) => [
      ['read', { filePath }],
      ['edit', { filePath, oldString, newString }],
    ],
    quota: NO_CREDIT,
  },
};

/** Installs an agent once, without its install scripts, and gives its command, or another of its programs. */
export function installed(name: string, program = REAL_AGENTS[name].command[0]): string[] {
  const { package: wanted, command } = REAL_AGENTS[name];
  const folder = cachePath('agents', wanted.replace(/\W/g, '-'));
  if (!existsSync(join(folder, 'installed'))) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "private": true }');
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', wanted], { cwd: folder });
    writeFileSync(join(folder, 'installed'), '');
  }
  return [join(folder, 'node_modules', program), ...command.slice(1)];
}
