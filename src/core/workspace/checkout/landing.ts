import { join } from 'node:path';
import type { Failure } from '../../base/failure';
import type { Verdict } from '../../base/verdict';
import {
  afterOf,
  beforeOf,
  changeOf,
  type FileChange,
  hasBytes,
  isSameVersion,
  netEntries,
  UNKEPT,
  type Version,
} from './changes';
import type { Checkout } from './checkout';
import { Copy } from './copy/copy';
import type { CopyPool } from './copy/pool';
import { repointing } from './copy/repoint';
import { type Workspace, writeToWorkspace } from './in-place';
import { mergeVersions } from './merge';
import { restoreChanges } from './restore';
import { across, type TreeId } from './tree-id';
import { linkAbove, readVersion, WriteRefused } from './versions';

/** How often a merged tree is checked again because the user edited meanwhile. */
const MAX_ROUNDS = 3;

/** The workspace as it would be after landing. */
export interface MergedTree {
  id?: TreeId;
  /** It differs from the tree that the unit checked. */
  isBehind: boolean;
  /** So does one of the files that the unit changed. */
  isMerged: boolean;
}

interface Said {
  verdict: Verdict;
  failure?: Failure;
}

export interface LandingRequest<Check = unknown> {
  copy: Copy;
  /** The checks that have yet to pass on that tree. */
  checks(tree: MergedTree): Check[];
  /** Runs the checks of a whole group. */
  judge(checks: Check[], merged: Checkout): Promise<Said>;
  /** Why a verdict that passes for the group does not for this one, if so. */
  objection?: (verdict: Verdict) => Failure | undefined;
  /** Awaited once the changes are in the workspace, before any others are. */
  onWritten?: (changes: FileChange[]) => Promise<void>;
}

export type Landed =
  /** It has a verdict if checks ran, for it alone or for a group. */
  | { outcome: 'landed'; verdict?: Verdict; isAlone: boolean }
  /** `rest` is what does merge. */
  | { outcome: 'conflict'; paths: string[]; rest: FileChange[] }
  /** `changes` is the work, merged with the workspace as it is. */
  | { outcome: 'failed'; failure: Failure; verdict: Verdict; changes: FileChange[] }
  | { outcome: 'refused'; path: string; reason: string };

interface Waiting extends LandingRequest {
  answer: (landed: Landed) => void;
  fail: (error: unknown) => void;
}

interface Merged {
  request: Waiting;
  changes: FileChange[];
  isMerged: boolean;
}

/** Brings copies' changes into the workspace, in turn. Those that wait together are checked together. */
export class Landings {
  private readonly queue: Waiting[] = [];
  private isBusy = false;

  constructor(
    private readonly original: Workspace,
    private readonly pool: CopyPool,
    private readonly signal: AbortSignal,
  ) {}

  land(request: LandingRequest): Promise<Landed> {
    return new Promise((answer, fail) => {
      if (request.copy.endTurn) return void this.landGroup([{ ...request, answer, fail }]).catch(fail);
      this.queue.push({ ...request, answer, fail });
      if (!this.isBusy) void this.serve();
    });
  }

  private async serve(): Promise<void> {
    this.isBusy = true;
    while (this.queue.length > 0) {
      let group: Waiting[] | undefined;
      let endTurn: (() => void) | undefined;
      try {
        endTurn = await this.original.turns.take('alone', this.signal);
        group = this.queue.splice(0);
        await this.landGroup(group);
      } catch (error) {
        for (const request of group ?? this.queue.splice(0)) request.fail(error);
      } finally {
        endTurn?.();
      }
    }
    this.isBusy = false;
  }

  /** Answers every request of the group. If they fail together, each half is tried by itself. */
  private async landGroup(group: Waiting[], round = 1): Promise<void> {
    const { watch } = this.original;
    this.signal.throwIfAborted();
    // Only a check cares about the rest of the workspace.
    const worst = { isBehind: true, isMerged: false };
    const hasChecks = group.some((request) => request.checks(worst).length > 0);
    if (hasChecks) await watch.refresh();
    const seen = watch.history.length;
    const { merged, later } = await this.mergeAll(group);
    const requests = merged.map(({ request }) => request);
    const said = hasChecks || merged.some(({ isMerged }) => isMerged) ? await this.check(merged) : undefined;
    if (said) await watch.refresh();
    if (this.hasMovedUnder(merged) || (said && watch.history.length > seen && round < MAX_ROUNDS)) {
      await this.landGroup(requests, round + 1);
    } else if (!said?.failure) {
      const rest = merged.filter((member) => !said || !this.isTurnedAway(member, said.verdict));
      const isSameTree = merged.every((member) => rest.includes(member) || member.changes.length === 0);
      if (isSameTree) await this.writeAll(rest, said?.verdict);
      else await this.landGroup(rest.map(({ request }) => request));
    } else if (merged.length === 1) {
      merged[0]?.request.answer({
        outcome: 'failed',
        failure: said.failure,
        verdict: said.verdict,
        changes: merged[0].changes,
      });
    } else {
      await this.landGroup(requests.slice(0, requests.length >> 1));
      await this.landGroup(requests.slice(requests.length >> 1));
    }
    if (later.length > 0) await this.landGroup(later);
  }

  private isTurnedAway({ request, changes }: Merged, verdict: Verdict): boolean {
    const failure = request.objection?.(verdict);
    if (failure) request.answer({ outcome: 'failed', failure, verdict: { ...verdict, level: 'unchecked' }, changes });
    return failure !== undefined;
  }

  /** One that clashes only with another of the group waits, since that other may yet fail. */
  private async mergeAll(group: Waiting[]): Promise<{ merged: Merged[]; later: Waiting[] }> {
    const merged: Merged[] = [];
    const later: Waiting[] = [];
    const coming = new Map<string, Version | undefined>();
    for (const request of group) {
      const { changes, conflicts, isMerged } = await this.merge(request.copy, coming);
      const refusal = this.refusalOf(changes);
      if (conflicts.some((path) => coming.has(path))) later.push(request);
      else if (conflicts.length > 0) request.answer({ outcome: 'conflict', paths: conflicts, rest: changes });
      else if (refusal) request.answer(refusal);
      else {
        merged.push({ request, changes, isMerged });
        for (const change of changes) coming.set(change.path, afterOf(change));
      }
    }
    return { merged, later };
  }

  private async merge(
    copy: Copy,
    coming: Map<string, Version | undefined>,
  ): Promise<{ changes: FileChange[]; conflicts: string[]; isMerged: boolean }> {
    const { root, blobs } = this.original;
    const result = { changes: [] as FileChange[], conflicts: [] as string[], isMerged: false };
    const own = netEntries(copy.changes);
    const replaced = new Set(own.flatMap((change) => (change.before === null ? [] : [change.path])));
    for (const change of own) {
      const { path } = change;
      const theirs = coming.has(path) ? coming.get(path) : readVersion(root, path, blobs.put);
      const ours = this.asInWorkspace(afterOf(change), copy);
      const isDiverted = linkAbove(root, path) && ![...replaced].some((above) => path.startsWith(`${above}/`));
      const version = isDiverted ? 'conflict' : await mergeVersions(beforeOf(change), ours, theirs, blobs);
      if (version === 'conflict') result.conflicts.push(path);
      else if (!isSameVersion(version, theirs)) result.changes.push(changeOf(path, theirs, version));
      if (version !== 'conflict' && version?.hash !== ours?.hash) result.isMerged = true;
    }
    return result;
  }

  /** A generator may have written the copy's own path into a file. */
  private asInWorkspace(version: Version | undefined, copy: Copy): Version | undefined {
    const bytes = hasBytes(version?.hash) ? this.original.blobs.get(version.hash) : undefined;
    const own = bytes && repointing(copy.root, copy.workspace).bytes(bytes);
    return own && own !== bytes ? { ...version, hash: this.original.blobs.put(own) } : version;
  }

  private refusalOf(changes: FileChange[]): Landed | undefined {
    const { root, isUnsaved } = this.original;
    for (const { path, before, after } of changes) {
      if (isUnsaved?.(join(root, path)))
        return { outcome: 'refused', path, reason: 'it has unsaved changes in the editor' };
      if ([before, after].some((hash) => hash?.startsWith(UNKEPT)))
        return { outcome: 'refused', path, reason: 'it is too large to keep' };
    }
    return undefined;
  }

  /** Runs the checks that the group needs on a copy with all its changes. What they change lands too. */
  private async check(merged: Merged[]): Promise<Said | undefined> {
    const all = netEntries(merged.flatMap(({ changes }) => changes));
    const id = across((await this.original.watch.refresh(Infinity)).id, all);
    const checks = merged.flatMap(({ request, isMerged }) =>
      request.checks({ id, isBehind: request.copy.isBehind || merged.length > 1, isMerged }),
    );
    const last = merged.at(-1);
    if (!last || checks.length === 0) return undefined;
    const stage = new Copy(this.original, this.pool, last.request.copy.author);
    try {
      await stage.reset(all, Infinity);
      const written = stage.changes.length;
      const said = await last.request.judge(checks, stage);
      if (said.failure) return said;
      stage.markLanded();
      for (const change of netEntries(stage.changes.slice(written))) {
        const owner = merged.findLast(({ changes }) => changes.some(({ path }) => path === change.path)) ?? last;
        const after = this.asInWorkspace(afterOf(change), stage);
        owner.changes = netEntries([...owner.changes, changeOf(change.path, beforeOf(change), after)]);
      }
      return said;
    } finally {
      stage.close();
    }
  }

  /** Whether a file that is about to be replaced is no longer the one that was merged with. */
  private hasMovedUnder(merged: Merged[]): boolean {
    const changes = netEntries(merged.flatMap((member) => member.changes));
    return changes.some((change) => !isSameVersion(readVersion(this.original.root, change.path), beforeOf(change)));
  }

  private async writeAll(merged: Merged[], verdict?: Verdict): Promise<void> {
    for (const [index, { request, changes }] of merged.entries()) {
      const refusal = this.refusalOf(changes) ?? this.write(changes, request.copy);
      if (refusal) await restoreChanges(this.original.root, this.original.blobs, changes, this.original);
      else if (request.onWritten) await request.onWritten(changes);
      request.answer(refusal ?? { outcome: 'landed', verdict, isAlone: merged.length === 1 });
      // The rest were merged with what has not landed after all.
      if (refusal) return this.landGroup(merged.slice(index + 1).map((member) => member.request));
    }
  }

  private write(changes: FileChange[], { author }: Copy): Landed | undefined {
    try {
      return void writeToWorkspace(this.original, changes, author);
    } catch (error) {
      if (!(error instanceof WriteRefused)) throw error;
      return { outcome: 'refused', path: error.path, reason: `the disk refused the write (${error.code})` };
    }
  }
}
