import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { CommandSetting } from '../../base/command-setting';
import type { Failure } from '../../base/failure';
import { redact } from '../../base/redact';
import { clipMiddle } from '../../base/text';
import { TimedOut } from '../../base/time';
import type { Blobs } from '../checkout/blobs';
import {
  type FileChange,
  FOLDER_HASH,
  isAboutFolder,
  netEntries,
  pathsOf,
  reversed,
  UNKEPT,
} from '../checkout/changes';
import { type Checkout, relocated, type Runner, type Work } from '../checkout/checkout';
import { isReservedName } from '../files/guard';
import { type CommandOptions, type CommandResult, runCommand } from './commands';
import type { Sandbox } from './sandbox/sandbox';
import { isAgentSetting } from '../protect/off-limits';
import { CODE } from '../protect/protection';
import type { ProtectedFiles } from '../protect/protected-files';

const OUTPUT_CHARS = 8000;
/** What sh and cmd.exe exit with when they cannot find a program. */
const NOT_FOUND_EXITS = [127, 9009];

export interface GuardedShellOptions {
  checkout: Checkout;
  blobs: Blobs;
  protectedFiles?: ProtectedFiles;
  hiddenEnv: readonly string[];
  /** Variables for every command. */
  env: Record<string, string>;
  /** Called when a command's write to the workspace itself is put back. Nothing tells that from a save of the user's. */
  onTakenBack: () => void;
  sandbox?: Sandbox;
}

export interface GuardedResult extends CommandResult {
  /** What it changed and may not, and was put back. */
  putBack: PutBack[];
}

interface Manner {
  keepsStdout?: boolean;
  /** Lets a formatter in the command reach the tests too. */
  isCheck?: boolean;
  runner?: Runner;
  /** Stands in for the shell's own. */
  sandbox?: Sandbox;
}

export interface PutBack {
  path: string;
  /** In words for the agent. */
  why: string;
  /** It is something that judges the work, and not merely outside the step's scope. */
  isTampering: boolean;
}

/** Runs commands in a checkout, and puts back what they change that the unit may not. */
export class GuardedShell {
  constructor(private readonly options: GuardedShellOptions) {}

  /** Inside a sandbox, any command may run. */
  get isSandboxed(): boolean {
    return this.options.sandbox !== undefined;
  }

  run(command: string, signal: AbortSignal, manner: Manner = {}): Promise<GuardedResult> {
    return this.runWith(runCommand, command, signal, manner);
  }

  /** As `run`, with another way to start the command and to read what it does. */
  async runWith<T extends { output: string }>(
    start: (command: string, options: CommandOptions) => Promise<T>,
    command: string,
    signal: AbortSignal,
    { keepsStdout, isCheck = false, runner = 'pipeline', sandbox = this.options.sandbox }: Manner,
  ): Promise<T & { putBack: PutBack[] }> {
    const { checkout, protectedFiles, hiddenEnv, env } = this.options;
    const { root, workspace } = checkout;
    const work = (setting: CommandSetting): Promise<T> =>
      start(relocated(command, workspace, root), {
        ...setting,
        env: { ...env, ...setting.env },
        signal,
        hiddenEnv,
        keepsStdout,
        sandbox: sandbox && { ...sandbox, root, workspace },
      });
    await checkout.enter(signal);
    const { result, changes } = await checkout.watch(command, protectedFiles?.reach.files ?? [], work, runner);
    const putBack = this.enforce(changes, { isCheck });
    return { ...result, output: relocated(result.output, root, workspace), putBack };
  }

  /** As `run`, for an outside agent's turn. All that it changed is put back if it throws, or was only to read. */
  async guardTurn<T>(
    signal: AbortSignal,
    { keepsChanges, excused }: { keepsChanges: boolean; excused: ReadonlySet<string> },
    work: Work<T>,
  ): Promise<{ result: T; putBack: PutBack[]; hasChanged: boolean }> {
    const { checkout, protectedFiles } = this.options;
    await checkout.enter(signal);
    const watched = await checkout.watch(
      '',
      protectedFiles?.reach.files ?? [],
      (setting) => Promise.allSettled([work(setting)]),
      'agent',
    );
    const [outcome] = watched.result;
    const changes = netEntries(watched.changes);
    const isKept = keepsChanges && outcome.status === 'fulfilled';
    if (!isKept) this.takeBack(changes, []);
    if (outcome.status === 'rejected') throw outcome.reason;
    const judged = isKept ? changes.filter(({ path }) => !excused.has(path)) : [];
    const putBack = this.enforce(judged, { guardsPipelines: true });
    return { result: outcome.value, putBack, hasChanged: changes.length > 0 };
  }

  /** `guardsPipelines` holds an outside agent to the rule of Darn's own tools, which cannot reach `.darn`. */
  private enforce(changes: FileChange[], { isCheck = false, guardsPipelines = false }): PutBack[] {
    const { blobs, protectedFiles } = this.options;
    const bytesOf = (hash: string | null): Buffer | undefined =>
      hash === null || hash === FOLDER_HASH ? undefined : (blobs.find(hash) ?? Buffer.alloc(0));
    const putBack: PutBack[] = [];
    const refused: FileChange[] = [];
    for (const change of protectedFiles ? netEntries(changes).filter((some) => !isAboutFolder(some)) : []) {
      const { path } = change;
      const before = bytesOf(change.before);
      const after = bytesOf(change.after);
      const isOffLimits = guardsPipelines && path.split('/').some(isReservedName);
      const why = isOffLimits ? `${path} is Darn's own: leave it.` : protectedFiles?.objection(path, before, after);
      const isOutOfScope = protectedFiles?.isOutOfScope(path) ?? false;
      if (!why || (isCheck && !isOutOfScope && CODE.test(path) && isReformatted(before, after))) continue;
      putBack.push({ path, why, isTampering: !isOutOfScope && !isOffLimits && !isAgentSetting(path) });
      refused.push(change);
    }
    if (refused.length > 0) this.takeBack(refused, foldersMadeFor(refused, changes));
    return putBack;
  }

  private takeBack(changes: FileChange[], folders: FileChange[]): void {
    const { checkout, onTakenBack } = this.options;
    const known = changes.filter(({ before, after }) => ![before, after].some((hash) => hash?.startsWith(UNKEPT)));
    if (known.length > 0 && checkout.root === checkout.workspace) onTakenBack();
    if (known.length > 0) checkout.write(reversed([...folders, ...known]));
  }

  /** Output for a model or a person: redacted, short, and with paths as the tools take them. */
  shown(output: string): string {
    const { root, workspace } = this.options.checkout;
    const relative = relocated(output, root, workspace)
      .trim()
      .replaceAll(`${pathToFileURL(workspace).href}/`, '')
      .replaceAll(workspace + sep, '');
    return clipMiddle(redact(relative), OUTPUT_CHARS);
  }

  /** Why a `run` step's command did not succeed, if it did not. One that ended is never called late. */
  failureOf(result: CommandResult, signal: AbortSignal): Failure | undefined {
    const { exitCode, output } = result;
    const failure = (what: string): Failure => ({
      category: 'process-error',
      source: 'command',
      message: `The command ${what}.`,
      detail: this.shown(output),
    });
    if (exitCode === -1 && signal.reason instanceof TimedOut) return failure('did not end within timeoutMs');
    if (exitCode === -1) signal.throwIfAborted();
    if (isProgramMissing(result)) return failure(`needs a program that was not found (exit code ${exitCode})`);
    return exitCode === 0 ? undefined : failure(`failed with exit code ${exitCode}`);
  }
}

export function isProgramMissing({ exitCode }: CommandResult): boolean {
  return NOT_FOUND_EXITS.includes(exitCode);
}

/** The new folders that hold nothing else. */
function foldersMadeFor(refused: FileChange[], changes: FileChange[]): FileChange[] {
  const gone = new Set(pathsOf(refused));
  const files = pathsOf(changes.filter((change) => !isAboutFolder(change)));
  return changes.filter((folder) => {
    const inside =
      isAboutFolder(folder) && folder.before === null ? files.filter((path) => path.startsWith(`${folder.path}/`)) : [];
    return inside.length > 0 && inside.every((path) => gone.has(path));
  });
}

/** Whether two texts differ only in what formatters change: spacing between words, kinds of quote, and end marks. */
function isReformatted(before: Buffer | undefined, after: Buffer | undefined): boolean {
  const bare = (bytes: Buffer): string =>
    bytes
      .toString('latin1')
      .replace(/,(?=\s*[)\]}])|;(?=\s*$)/gm, '')
      .replace(/['`]/g, '"')
      .replace(/\s+/g, '');
  return before !== undefined && after !== undefined && before.length > 0 && bare(before) === bare(after);
}
