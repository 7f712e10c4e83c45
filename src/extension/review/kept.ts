import type * as vscode from 'vscode';
import type { RecordedChange, RunState } from '../../core';
import type { History, RunRef } from '../running/history';
import { filesInFolder, standingFiles } from './files';

type Stored = Record<string, string[] | undefined>;

/** What the user has reviewed and kept. A mark is for one version of a file, so a retry's new work is reviewed anew. */
export class Kept {
  /** Grows with each change to the marks. */
  version = 0;
  private readonly marks: Map<string, Set<string>>;

  constructor(
    private readonly state: vscode.Memento,
    private readonly history: History,
  ) {
    this.marks = new Map(Object.entries(state.get<Stored>('kept') ?? {}).map(([id, marks]) => [id, new Set(marks)]));
  }

  /** The file as a whole or, with `hunk`, that part of it. */
  has({ runId }: RunRef, file: RecordedChange, hunk?: number): boolean {
    // Version 0.1 marked a bare path.
    return [file.path, markOf(file), markOf(file, hunk)].some((mark) => this.marks.get(runId)?.has(mark));
  }

  /** The files of an ended run that are in the user's folder, and have been neither kept nor put back. */
  waitingIn(run: RunState): RecordedChange[] {
    return run.status === 'running' ? [] : filesInFolder(run).filter((file) => !this.has(run, file));
  }

  /** The paths of which all or a part is kept. */
  touchedIn({ runId, changes }: RunState): Set<string> {
    const marked = new Set([...(this.marks.get(runId) ?? [])].map((mark) => mark.split('\0', 2).join('\0')));
    const files = standingFiles(changes).filter((file) => marked.has(markOf(file)) || marked.has(file.path));
    return new Set(files.map(({ path }) => path));
  }

  add({ runId }: RunRef, files: RecordedChange[], hunk?: number): Promise<void> {
    return this.set(runId, [...(this.marks.get(runId) ?? []), ...files.map((file) => markOf(file, hunk))]);
  }

  forget({ runId }: RunRef, paths: string[]): Promise<void> {
    const gone = new Set<string | undefined>(paths);
    const left = [...(this.marks.get(runId) ?? [])].filter((mark) => !gone.has(mark.split('\0')[0]));
    return this.set(runId, left);
  }

  private async set(runId: string, marks: string[]): Promise<void> {
    this.marks.set(runId, new Set(marks));
    this.version++;
    const known = this.history.list().map((ref) => [ref.runId, [...(this.marks.get(ref.runId) ?? [])]]);
    await this.state.update('kept', Object.fromEntries(known));
  }
}

const markOf = ({ path, after }: RecordedChange, hunk?: number): string =>
  `${path}\0${after}${hunk === undefined ? '' : `\0${hunk}`}`;
