import * as vscode from 'vscode';
import {
  afterOf,
  beforeOf,
  editsBetween,
  hasBytes,
  type Hunk,
  hunksIn,
  isLinkVersion,
  linesOf,
  type RecordedChange,
  type RunState,
} from '../../core';
import { fileIn } from '../folders';
import type { History } from '../running/history';
import { versionOf } from './files';
import type { Kept } from './kept';

export interface Reviewed {
  run: RunState;
  file: RecordedChange;
  uri: vscode.Uri;
}

/** The files that wait to be kept or reverted: in each folder, those of the last run that changed any. */
export class UnderReview implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange: vscode.Event<void> = this.changed.event;
  private byUri = new Map<string, Reviewed>();
  private seen?: string;
  private readonly edits = new WeakMap<Reviewed, Promise<{ edits: Hunk[]; after: string[] }>>();

  constructor(
    private readonly history: History,
    private readonly kept: Kept,
  ) {}

  get all(): Reviewed[] {
    return [...this.byUri.values()];
  }

  get(uri: vscode.Uri): Reviewed | undefined {
    return this.byUri.get(uri.toString());
  }

  /** The run's hunks that stand in a document as it is now, kept or not. */
  async hunksOf(reviewed: Reviewed, document: vscode.TextDocument): Promise<Hunk[]> {
    const reading = this.edits.get(reviewed) ?? readEdits(reviewed, document.encoding);
    this.edits.set(reviewed, reading);
    const { edits, after } = await reading;
    return hunksIn(edits, after, linesOf(document.getText()));
  }

  /** Those of them that wait for the user. */
  async openHunksOf(document: vscode.TextDocument): Promise<Hunk[]> {
    const reviewed = this.get(document.uri);
    const hunks = reviewed ? await this.hunksOf(reviewed, document) : [];
    return hunks.filter(({ index }) => reviewed && !this.kept.has(reviewed.run, reviewed.file, index));
  }

  refresh(): void {
    const isOn = vscode.workspace.getConfiguration('darn').get('markChangedFiles', true);
    const runs = isOn ? this.history.lastInEach(hasLeftWork) : [];
    const waiting = runs.flatMap((run) =>
      this.kept
        .waitingIn(run)
        .filter(({ after }) => after)
        .map((file) => ({ run, file })),
    );
    const stamp = [this.kept.version, ...waiting.flatMap(({ run, file }) => [run.runId, file.path, file.after])].join();
    if (stamp === this.seen) return;
    this.seen = stamp;
    const all = waiting.map((one) => ({ ...one, uri: fileIn(one.run.workspace, one.file.path) }));
    this.byUri = new Map(all.map((reviewed) => [reviewed.uri.toString(), reviewed]));
    this.changed.fire();
  }

  dispose(): void {
    this.changed.dispose();
  }
}

/** A run whose units all failed and put their files back, or that worked on a branch, has left an earlier run's review as it was. */
export function hasLeftWork({ job, changes }: RunState): boolean {
  return !job.branch && changes.some(({ reverted, isUndone }) => !reverted || isUndone);
}

async function readEdits({ run, file }: Reviewed, encoding: string): Promise<{ edits: Hunk[]; after: string[] }> {
  const read = async (hash: string | null): Promise<string[]> =>
    linesOf(await vscode.workspace.decode(versionOf(run, hash), { encoding }));
  // With no true copy of the old text there is nothing to revert a hunk to.
  const isKnown = [beforeOf(file), afterOf(file)].every((one) => !one || (hasBytes(one.hash) && !isLinkVersion(one)));
  if (!isKnown) return { edits: [], after: [] };
  const after = await read(file.after);
  return { edits: editsBetween(file.before ? await read(file.before) : [], after), after };
}
