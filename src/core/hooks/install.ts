import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { SurfaceError } from '../base/errors';
import { homePath, packagePath } from '../base/paths';
import { isWindows } from '../base/platform';
import { readUserFile } from '../base/user-file';
import { git } from '../workspace/checkout/git';
import { textOrNothing } from '../workspace/files/disk';
import { literalGlob } from '../workspace/search/globs';
import { AGENT_NAMES, type AgentName, HOOKED_AGENTS, type HookedAgent, type Moment } from './agents';
import { consentFile, isHooked, launcherFile } from './places';
import { assertSettings, hooksIn, withHook, withoutHooks } from './settings-edit';

const BOM = '\uFEFF';
const MOMENTS: Moment[] = ['begin', 'stop'];

/** How one agent's hooks stand in a workspace. */
export interface HookStatus {
  agent: AgentName;
  title: string;
  file: string;
  /** `broken` hooks are there in part, or are another user's. Installing them again mends that. */
  state: 'installed' | 'broken' | 'absent';
  isInUse: boolean;
}

export function hookStatus(workspace: string): HookStatus[] {
  return AGENT_NAMES.map((agent) => {
    const { title, file, signs } = HOOKED_AGENTS[agent];
    const commands = hooksIn(textOrNothing(join(workspace, file)));
    const parts = [...MOMENTS.map((moment) => commands.includes(commandOf(agent, moment))), isHooked(workspace, agent)];
    const isWhole = parts.every(Boolean) && canLaunch();
    const isInUse = signs.some((sign) => [workspace, homedir()].some((folder) => existsSync(join(folder, sign))));
    if (isWhole) return { agent, title, file, state: 'installed', isInUse };
    return { agent, title, file, state: commands.length > 0 || parts.includes(true) ? 'broken' : 'absent', isInUse };
  });
}

/** Installs the hooks of these agents or, if none is named, of those in use. Gives a line for the user about each. */
export async function installHooks(workspace: string, named: AgentName[]): Promise<string[]> {
  const inUse = hookStatus(workspace).flatMap(({ agent, isInUse }) => (isInUse ? agent : []));
  const names = [...new Set(named.length > 0 ? named : inUse)];
  if (names.length === 0)
    throw new SurfaceError('not_found', 'No agent was found in use.', { hint: `Name one: ${AGENT_NAMES.join(', ')}.` });
  // All are read first, so that one bad file stops it before any is changed.
  const all = names.map((name) => ({ name, old: readSettings(workspace, name) }));
  writeLauncher();
  const lines = [];
  for (const { name, old } of all) {
    const { title, file, blank = {}, events, entry, nextStep }: HookedAgent = HOOKED_AGENTS[name];
    let text = withoutHooks(old ?? `${JSON.stringify(blank, null, 2)}\n`);
    for (const moment of MOMENTS) text = withHook(text, events[moment], entry(commandOf(name, moment)));
    writeSettings(join(workspace, file), text);
    if (old === undefined) await keepFromGit(workspace, file, true);
    mkdirSync(dirname(consentFile(workspace, name)), { recursive: true, mode: 0o700 });
    writeFileSync(consentFile(workspace, name), '');
    lines.push([`${title} is hooked, in ${file}.`, nextStep].filter(Boolean).join(' '));
  }
  return lines;
}

/** Removes the hooks of these agents or, if none is named, of all. */
export async function uninstallHooks(workspace: string, named: AgentName[]): Promise<string[]> {
  const present = hookStatus(workspace).filter(({ state }) => state !== 'absent');
  const lines = [];
  for (const { agent, title, file } of present.filter((one) => named.length === 0 || named.includes(one.agent))) {
    rmSync(consentFile(workspace, agent), { force: true });
    const { blank = {} }: HookedAgent = HOOKED_AGENTS[agent];
    const text = withoutHooks(readSettings(workspace, agent) ?? '{}');
    const isBlank = ['{}', JSON.stringify(blank)].includes(text.replace(/\s/g, ''));
    if (isBlank) rmSync(join(workspace, file), { force: true });
    else writeSettings(join(workspace, file), text);
    if (isBlank) await keepFromGit(workspace, file, false);
    lines.push(`The hooks of ${title} are removed from ${file}.`);
  }
  return lines.length > 0 ? lines : ['No such hooks are installed here.'];
}

/** An update removes the files that the launcher names, so the new version takes their place. */
export function mendLauncher(): void {
  const text = textOrNothing(launcherFile());
  const isOlderSelf = programsIn(text)[1]?.startsWith(packagePath().replace(/-\d+\.\d+\.\d+[^/\\]*$/, '-'));
  if (text && text !== launcherText() && (isOlderSelf || !canLaunch())) writeLauncher();
}

function commandOf(name: AgentName, moment: Moment): string {
  return `${quoted(isWindows ? launcherFile().replaceAll('\\', '/') : launcherFile())} ${name} ${moment}`;
}

function quoted(word: string): string {
  if (/^[\w/.:@+-]+$/.test(word)) return word;
  return isWindows ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The editor's own program runs it for someone who has no Node. The comment is for `canLaunch`. */
function launcherText(): string {
  const programs = [process.execPath, packagePath('dist', 'hook.js')];
  const comment = `Starts Darn for an agent's hook: ${JSON.stringify(programs)}`;
  const start = programs.map(quoted).join(' ');
  if (isWindows)
    return `@rem ${comment}\r\n@setlocal\r\n@set "DARN_HOME=${homePath()}"\r\n@set ELECTRON_RUN_AS_NODE=1\r\n@${start} %*\r\n`;
  return `#!/bin/sh\n# ${comment}\nDARN_HOME=${quoted(homePath())} ELECTRON_RUN_AS_NODE=1 exec ${start} "$@"\n`;
}

function programsIn(launcher: string): string[] {
  return JSON.parse(/hook: (\[".*"\])\r?$/m.exec(launcher)?.[1] ?? '[]') as string[];
}

function canLaunch(): boolean {
  const programs = programsIn(textOrNothing(launcherFile()));
  return programs.length > 0 && programs.every((path) => existsSync(path));
}

function writeLauncher(): void {
  const draft = `${launcherFile()}.${process.pid}`;
  mkdirSync(homePath(), { recursive: true, mode: 0o700 });
  writeFileSync(draft, launcherText(), { mode: 0o700 });
  renameSync(draft, launcherFile());
}

function readSettings(workspace: string, name: AgentName): string | undefined {
  const { file, events } = HOOKED_AGENTS[name];
  const text = readUserFile(join(workspace, file));
  assertSettings(join(workspace, file), text ?? '', Object.values(events));
  return text;
}

function writeSettings(path: string, text: string): void {
  const hadMark = existsSync(path) && readFileSync(path, 'utf8').startsWith(BOM);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, hadMark ? BOM + text : text);
}

/** A file that Darn made names a path on this machine, and is of no use to a team. */
async function keepFromGit(workspace: string, file: string, isKept: boolean): Promise<void> {
  const answer = await git(workspace, ['rev-parse', '--git-path', 'info/exclude', '--show-prefix']).catch(() => '');
  const [path, prefix = ''] = answer.split('\n');
  if (!path) return;
  const exclude = resolve(workspace, path);
  const rule = `\n# Darn's hooks\n/${literalGlob(prefix)}${file}\n`;
  const rules = textOrNothing(exclude);
  if (rules.includes(rule) === isKept) return;
  mkdirSync(dirname(exclude), { recursive: true });
  if (isKept) appendFileSync(exclude, rule);
  else writeFileSync(exclude, rules.replace(rule, ''));
}
