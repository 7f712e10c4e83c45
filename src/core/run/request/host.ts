import { realpathSync, statSync } from 'node:fs';
import type { ApprovalAnswer } from '../../base/approval';
import { loadSettings } from '../../base/config';
import { SurfaceError } from '../../base/errors';
import type { ProviderSource } from '../../providers/catalog';
import type { Settings } from '../../base/settings';
import type { Save } from '../../workspace/checkout/watch';
import type { PendingApproval, RunEvent } from '../record/events';
import type { RunState } from '../record/state';

/** What a surface supplies to a run. */
export interface Host extends ProviderSource {
  /** The folder that paths and commands are relative to. */
  workspace: string;
  /** Asked one request at a time. Without it there is nobody to ask, and each request is denied. */
  approve?: (request: PendingApproval, signal: AbortSignal) => Promise<ApprovalAnswer | boolean>;
  /** Asked when a model is needed and none is configured. */
  chooseModels?: () => Promise<string[] | undefined>;
  /** Whether an editor holds unsaved changes to the file. */
  isUnsaved?: (absolutePath: string) => boolean;
  /** The last that the user did to the file in an editor. That is never taken for a command's work. */
  lastSave?: (absolutePath: string) => Save | undefined;
  /** For a run that is `inspected`: what is still wrong after a writer's attempt, or nothing. */
  inspect?: (
    work: { inputs: Record<string, string>; changed: string[] },
    signal: AbortSignal,
  ) => Promise<string | undefined>;
  /** Asked after a tool has written a file of the workspace itself: the errors that an editor newly finds in it. */
  newProblems?: (absolutePath: string, signal: AbortSignal) => Promise<string[]>;
  /** `state` is the run's own, with the event applied: read it, and change nothing. */
  onEvent?: (event: RunEvent, state: RunState) => void;
  /** Cancels the run. */
  signal?: AbortSignal;
}

export type { PendingApproval };

/** A host as a caller gives it. The workspace defaults to the current folder; `settings` override the user's file. */
export type HostOptions = Partial<Omit<Host, 'settings'>> & { settings?: Partial<Settings> };

export function resolveHost(options: HostOptions): Host {
  return { ...options, workspace: realWorkspace(options.workspace), settings: loadSettings(options.settings) };
}

export function realWorkspace(folder: string = process.cwd()): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
  throw new SurfaceError('not_found', `The workspace ${folder} is not a folder.`, { hint: 'Check the path.' });
}
