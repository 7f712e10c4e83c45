import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { CommandSetting } from '../../base/command-setting';
import { findProgram, withoutVariables } from '../../base/processes';
import { registerSecret } from '../../base/redact';
import type { ProviderSettings } from '../../base/settings';
import { ProviderFault } from '../provider';
import type { AgentAccess } from '../agent-access';
import type { KnownAgent } from './known';

/** An agent that finds a key may bill it in place of the user's plan, so it gets only those that its entry names. */
const SECRET_VARIABLE = /(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD)$|BEARER_TOKEN/i;

/** An outside agent, as the user's configuration defines it. */
export interface Agent {
  name: string;
  entry: ProviderSettings;
  known?: KnownAgent;
  /** The keys of the user's other providers. */
  hiddenEnv: string[];
}

export interface Launch {
  argv: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** The full path of the agent's program. Throws a `ProviderFault` if there is none, so that a fallback can take over. */
export function programOf({ name, entry, known }: Agent): string {
  const [word = ''] = entry.command ?? [];
  const program = findProgram(/[\\/]/.test(word) ? fromHome(word) : word, entry.env?.PATH);
  if (program) return program;
  const install = known ? `Install it with \`npm install -g ${known.package}\`` : 'Install it';
  const needs = known?.needs ? `${known.needs} ` : '';
  const nextStep = `${install}, or correct the "command" of "${name}" in config.json. ${needs}Then resume.`;
  const reason = `its program ${word} was not found`;
  throw new ProviderFault({ kind: 'model-unavailable' }, `${word} was not found. ${nextStep}`, undefined, {
    reason,
    nextStep,
  });
}

/** It starts in `cwd`, an empty folder: in the checkout, `npx` or a loader would pick up the workspace's own programs. */
export async function launchOf(
  agent: Agent,
  cwd: string,
  setting: CommandSetting,
  agentAccess: AgentAccess,
): Promise<Launch> {
  const { entry, known, hiddenEnv } = agent;
  const program = programOf(agent);
  const argv = [program, ...(entry.command ?? []).slice(1)];
  const inherited = { ...agentAccess.env, ...process.env, ...setting.env };
  const secrets = Object.keys(inherited).filter((name) => SECRET_VARIABLE.test(name));
  const kept = withoutVariables(inherited, [...hiddenEnv, ...secrets, 'ELECTRON_RUN_AS_NODE'], entry.keys);
  const env: NodeJS.ProcessEnv = { ...known?.env, ...kept, ...entry.env };
  for (const [name, value] of Object.entries(entry.env ?? {})) if (SECRET_VARIABLE.test(name)) registerSecret(value);
  if (!agentAccess.confine) return { argv, env, cwd };

  const writable = [cwd, ...(known ? ownPlaces(known, env) : []), ...(entry.writable ?? []).map(fromHome)];
  const files = argv.filter((word) => word.startsWith('/') && existsSync(word));
  const programs = [dirname(program), ...files.map((file) => dirname(realpathSync.native(file)))];
  const confined = await agentAccess.confine(argv, { cwd, root: setting.cwd, writable, programs });
  return { argv: confined.argv, env: { ...env, ...confined.env }, cwd };
}

const XDG_VARIABLES: Record<string, string> = {
  '.config': 'XDG_CONFIG_HOME',
  '.cache': 'XDG_CACHE_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.local/state': 'XDG_STATE_HOME',
};

/** Where it keeps its settings. A folder that it has yet to make is made here, since it could not from inside. */
function ownPlaces({ folders, files = [], folderVariable = '' }: KnownAgent, env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? homedir();
  const usual = folders.map((folder) => {
    const base = env[XDG_VARIABLES[dirname(folder)] ?? ''];
    return base && isAbsolute(base) ? join(base, basename(folder)) : join(home, folder);
  });
  const moved = env[folderVariable];
  const own = moved && isAbsolute(moved) ? [moved, ...usual.slice(1)] : usual;
  for (const folder of own) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch {
      // The agent will say so itself if it needs the folder.
    }
  }
  return [...own, ...files.map((file) => join(home, file))];
}

/** Never from the current folder, which is the workspace. */
const fromHome = (path: string): string => resolve(homedir(), path.replace(/^~[\\/]/, ''));
