import { basename } from 'node:path';
import { distilLessons, runFolder } from '../core';
import { type Begin, LiveRun } from './live-run';

/** The runs that this server has under way. They outlast the calls that started them. */
export class Runs {
  private readonly live = new Set<LiveRun>();
  private readonly closing = new AbortController();
  private distilling: Promise<unknown> = Promise.resolve();

  constructor(readonly workspace: string) {}

  start(begin: Begin): LiveRun {
    const { workspace } = this;
    const { signal } = this.closing;
    signal.throwIfAborted();
    const run = new LiveRun((host) => begin({ ...host, workspace }));
    this.live.add(run);
    void run.ended.then(() => {
      this.live.delete(run);
      if (!run.state || signal.aborted) return;
      const { runId } = run.state;
      // Failures that are not distilled now stay pending, with the reason.
      this.distilling = this.distilling.then(() => distilLessons({ workspace, runId, signal })).catch(() => {});
    });
    return run;
  }

  /** One of the workspace's runs, by default its last, if this server has it under way. */
  find(runId: string | undefined): LiveRun | undefined {
    const id = basename(runFolder(this.workspace, runId));
    return [...this.live].find(({ state }) => state?.runId === id);
  }

  /** The run whose question was sent to the client under this token. */
  asking(token: string): LiveRun | undefined {
    return [...this.live].find((run) => run.token === token);
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const run of this.live) run.cancel();
    await Promise.all([...this.live].map(({ ended }) => ended));
    await this.distilling;
  }
}
