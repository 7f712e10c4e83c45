import { Interrupted } from '../base/failure';
import { registerSecret } from '../base/redact';
import { keyVariables } from '../providers/catalog';
import { Fallback } from '../providers/fallback';
import { ModelPool } from '../providers/model-pool';
import { RepairBudget } from '../repair/budget';
import { Checkouts } from '../workspace/checkout/checkouts';
import { Bases } from './check/bases';
import { Comparison } from './check/comparison';
import { CheckRunner } from './check/runner';
import { Setup } from './check/setup';
import type { Checker } from './check/stage';
import { unfinishedIn } from './record/history';
import type { RunStep } from './record/events';
import type { RunLog } from './record/log';
import type { Host } from './request/host';
import type { OpenBranch } from './request/open-branch';
import { Approvals } from './asking/approvals';
import { Commits } from './unit/landing/commits';
import { Findings } from './schedule/findings';
import { Learning } from './learning/learning';
import { CheckoutChoice } from './unit/checkout-choice';
import { UnitCommits } from './unit/landing/unit-commits';
import type { Sweep } from './schedule/sweep';

/** What the units of one run share. It decides nothing: see `unit/schedule.ts` and `unit/run-unit.ts`. */
export class Run {
  /** The folder that it changes: the workspace, or the checkout of its branch. */
  readonly root: string;
  readonly commits?: Commits;
  readonly approvals: Approvals;
  readonly pool: ModelPool;
  readonly fallback: Fallback;
  readonly budget: RepairBudget;
  readonly learning: Learning;
  readonly hiddenEnv: string[];
  readonly checkouts: Checkouts;
  readonly checkoutChoice: CheckoutChoice;
  readonly checker: Checker;
  readonly findings: Findings;

  constructor(
    readonly host: Host,
    readonly log: RunLog,
    readonly sweep: Sweep,
    branch?: OpenBranch,
  ) {
    const { settings } = host;
    const { mode, pipeline } = log.state.job;
    this.root = branch?.tree.root ?? host.workspace;
    this.commits = branch && new (log.state.job.branch?.isPerUnit ? UnitCommits : Commits)(branch, log);
    this.hiddenEnv = keyVariables(settings);
    for (const name of this.hiddenEnv) registerSecret(process.env[name] ?? '');
    this.approvals = new Approvals(log, host.approve);
    this.pool = new ModelPool(host, log.signal, (gate) => log.emit({ type: 'gate-changed', gate }));
    this.fallback = new Fallback(this.pool, mode);
    const limits = pipeline.steps.map((step) => step.maxRepairs ?? 0);
    this.budget = new RepairBudget(Math.max(settings.maxRepairs, ...limits), mode);
    this.learning = new Learning(log, settings);
    this.checkouts = new Checkouts({
      ...host,
      root: this.root,
      origin: host.workspace,
      env: branch?.tree.env,
      runFolder: branch?.tree.recordFolder ?? log.folder,
      blobs: log.blobs,
      signal: log.signal,
      record: (changes, authors) => log.record(changes, authors),
      recordStaged: (changes, { step, unit }) => log.emit({ type: 'index-changed', step, unit, changes }),
      recordVanished: (files, { step, unit }) => log.emit({ type: 'ignored-vanished', step, unit, files }),
      notice: (text) => log.notice(text),
      unfinishedIn,
    });
    this.checkoutChoice = new CheckoutChoice(this.checkouts, log, settings);
    const setup = new Setup(this);
    const runner = new CheckRunner(log, settings, setup);
    const comparison = new Comparison(this, runner);
    this.checker = { runner, bases: new Bases(runner, comparison), setup, comparison };
    this.findings = new Findings(this);
    if (host.signal?.aborted) this.cancel();
    host.signal?.addEventListener('abort', this.cancel);
  }

  modelsOf(step: RunStep): string[] {
    return step.models ?? this.host.settings.models;
  }

  async close(): Promise<void> {
    this.host.signal?.removeEventListener('abort', this.cancel);
    await this.checkouts.close();
    this.learning.close();
    await this.pool.close();
  }

  private readonly cancel = (): void => {
    const hint = 'Resuming does what is left.';
    this.log.abort(new Interrupted('cancelled', 'The run was cancelled.', { hint, retryable: true }));
  };
}
