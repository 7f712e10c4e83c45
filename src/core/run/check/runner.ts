import { redact } from '../../base/redact';
import type { Result } from '../../base/results';
import type { SandboxSettings } from '../../base/settings';
import { oneLine } from '../../base/text';
import type { CheckRun } from '../../base/verdict';
import { errorsFirst, excerptOf } from '../../verdict/excerpt';
import { failuresOf } from '../../verdict/outcomes';
import { type FileChange, netEntries, reversed } from '../../workspace/checkout/changes';
import { Copy } from '../../workspace/checkout/copy/copy';
import { across, type TreeId } from '../../workspace/checkout/tree-id';
import { reachOf } from '../../workspace/protect/reach';
import type { RunLog } from '../record/log';
import { sandboxOf } from '../unit/work/sandboxing';
import type { Bench, Check } from './check';
import { KeptRuns } from './kept-runs';
import { observe } from './observe';
import type { Setup } from './setup';

/** How often a long check says that it is still running. */
const HEARTBEAT_MS = 15_000;

/** The one place that runs a check. It knows what each has said, and of which tree. */
export class CheckRunner {
  private readonly kept: KeptRuns;
  private readonly underWay = new Map<string, Promise<CheckRun>>();
  /** For each command, the tree on which it last passed in this process. */
  private readonly passedOn = new Map<string, TreeId>();
  /** The commands that last ran in a copy, and changed no file there. */
  private readonly lastInCopy = new Set<string>();

  constructor(
    readonly log: RunLog,
    private readonly settings: SandboxSettings,
    private readonly setup: Setup,
  ) {
    this.kept = new KeptRuns(log.runsFolder, log.state.workspace);
  }

  /** Runs a check on the checkout as it is. Each run has the whole of its step's time limit. */
  async run(check: Check, bench: Bench, purpose = ''): Promise<CheckRun> {
    const { log } = this;
    const { id, checkout } = bench;
    await checkout.enter(log.signal);
    await this.setup.inCheckout(check.step, id, checkout);
    const doing = `running ${oneLine(check.command)}${purpose && ` ${purpose}`}`;
    log.emit({ type: 'activity', ...id, text: doing });
    const startedAt = performance.now();
    const tookMs = (): number => Math.round(performance.now() - startedAt);
    const heartbeat = setInterval(
      () => log.emit({ type: 'activity', ...id, text: doing, forMs: tookMs() }),
      HEARTBEAT_MS,
    );
    const run = await log
      .inTime(check.step, ({ signal }) => this.execute(check, bench, signal))
      .finally(() => clearInterval(heartbeat));
    if (run.exitCode === -1) log.signal.throwIfAborted();
    const { command, treeBefore: tree, exitCode, testsRun } = run;
    log.emit({
      type: 'check-ran',
      ...id,
      command,
      tree,
      exitCode,
      testsRun,
      failed: failuresOf(run).length,
      ms: tookMs(),
    });
    if (checkout instanceof Copy && run.treeBefore === run.treeAfter) this.lastInCopy.add(command);
    else this.lastInCopy.delete(command);
    this.keep(run, check);
    return run;
  }

  /** Takes `run` for what the check says of its tree. */
  keep(run: CheckRun, check: Check): void {
    for (const one of new Set([run.treeBefore, run.treeAfter])) this.kept.keep(run, one, !check.namesUnit);
  }

  /** Runs a check with `changes` made to the checkout, and then takes them back, with all that the check did. */
  async runWith(changes: FileChange[], check: Check, bench: Bench, purpose: string): Promise<CheckRun> {
    const { checkout } = bench;
    const mark = checkout.changes.length;
    if (changes.length === 0) return this.run(check, bench, purpose);
    checkout.write(changes);
    try {
      return await this.run(check, bench, purpose);
    } finally {
      checkout.write(reversed(checkout.changes.slice(mark)));
    }
  }

  /** What a check said of the tree that `changes` would make, if it has been run there or is running. */
  async recall(changes: FileChange[], { command }: Check, { checkout }: Bench): Promise<CheckRun | undefined> {
    return this.kept.find(command, await treeWith(changes, checkout));
  }

  /** What a check said of a tree, if it has been run there. */
  saidOf({ command }: Check, tree: TreeId): CheckRun | undefined {
    return this.kept.find(command, tree.toString(16));
  }

  /** As `runWith`, unless the answer is known. Units that ask at the same time share one run. */
  async recallOrRun(changes: FileChange[], check: Check, bench: Bench, purpose: string): Promise<CheckRun> {
    const tree = await treeWith(changes, bench.checkout);
    const key = `${tree} ${check.command}`;
    const known = this.underWay.get(key) ?? this.kept.find(check.command, tree);
    if (known) return known;
    const run = this.runWith(changes, check, bench, purpose).finally(() => this.underWay.delete(key));
    this.underWay.set(key, run);
    return run;
  }

  vouch(checks: Check[], tree: TreeId): void {
    for (const check of checks) this.passedOn.set(keyOf(check), tree);
  }

  /** Whether a check has passed on this tree in a copy, and is safe to run in the workspace. */
  hasPassedOnlyInCopy(check: Check, tree: TreeId): boolean {
    return this.lastInCopy.has(check.command) && this.passedOn.get(keyOf(check)) === tree;
  }

  /** The checks that have yet to pass on this tree. */
  dueOn(tree: TreeId | undefined, checks: Check[]): Check[] {
    return checks.filter((check) => tree === undefined || this.passedOn.get(keyOf(check)) !== tree);
  }

  private async execute({ command, step, report }: Check, bench: Bench, signal: AbortSignal): Promise<CheckRun> {
    const { checkout, shell } = bench;
    const { root, workspace } = checkout;
    const treeBefore = await checkout.treeId();
    const mark = checkout.changes.length;
    const { putBack, ...seen } = await shell.runWith(
      (text, options) => observe(text, { ...options, workspace, reach: reachOf(root, command), report }),
      command,
      signal,
      { isCheck: true, sandbox: sandboxOf(this.settings, this.log.state, step) },
    );
    const shown = (result: Result): Result =>
      result.outcome === 'failed'
        ? { ...result, name: redact(result.name), message: result.message && shell.shown(result.message) }
        : { ...result, name: redact(result.name) };
    return {
      ...seen,
      command,
      treeBefore: treeBefore.toString(16),
      treeAfter: across(treeBefore, netEntries(checkout.changes.slice(mark))).toString(16),
      results: seen.results.map(shown),
      output: shell.shown(errorsFirst(excerptOf(seen.output))),
      tampered: putBack.filter(({ isTampering }) => isTampering).map(({ path }) => path),
    };
  }
}

async function treeWith(changes: FileChange[], checkout: Bench['checkout']): Promise<string> {
  return across(await checkout.treeId(), changes).toString(16);
}

function keyOf({ expect, command }: Check): string {
  return `${expect} ${command}`;
}
