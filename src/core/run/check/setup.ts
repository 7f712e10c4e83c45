import { isApproved } from '../../base/approval';
import { AttemptFailed, type Failure, Interrupted } from '../../base/failure';
import { findProgram } from '../../base/processes';
import { oneLine } from '../../base/text';
import { type FileChange, pathsOf } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import { Copy } from '../../workspace/checkout/copy/copy';
import { findSetupCommand, installsOutside, isManifest, manifestChanges } from '../../workspace/setup';
import { isProgramMissing } from '../../workspace/shell/guarded-shell';
import { labelOf, type RunStep, type UnitId } from '../record/events';
import { standing } from '../record/state';
import type { Approvals } from '../asking/approvals';
import { sandboxOf } from '../unit/work/sandboxing';
import { shellFor, type ShellNeeds } from '../unit/work/shell';
import { rootOf } from '../schedule/step-groups';

interface Needs extends ShellNeeds {
  root: string;
  approvals: Approvals;
  checkouts: Pick<Checkouts, 'unwatched'>;
}

/** Keeps installed packages in step with the manifests that a run changes. */
export class Setup {
  private readonly answers = new Map<string, Promise<boolean>>();

  constructor(private readonly run: Needs) {}

  /** Before a check: installs what the checkout's manifests now ask for, unless that is there. */
  async inCheckout(step: RunStep, id: UnitId, checkout: Checkout): Promise<void> {
    const manifests = (): string =>
      manifestChanges(checkout.changes, this.run.log.blobs)
        .map(({ path, after }) => `${after} ${path}`)
        .join('\n');
    if (manifests() === (checkout.installed ?? '')) return;
    // Work that is only judged must leave the user's own packages alone.
    const isShared = checkout.changes.some(({ path }) => installsOutside(this.run.root, path));
    if (isShared && this.run.log.state.job.verifies) return;
    checkout.installed = 'in part';
    const failure = await this.install(step, id, checkout, checkout.changes);
    if (failure) throw new AttemptFailed(failure);
    checkout.installed = manifests();
  }

  isNeededAfter(step: RunStep, changes: readonly FileChange[]): boolean {
    return manifestChanges(changes, this.run.log.blobs).length > 0 && this.commandFor(step, changes) !== undefined;
  }

  /** Once `changes` have landed or been put back. Says how it failed, if it did. */
  async inWorkspace(step: RunStep, id: UnitId, changes: readonly FileChange[]): Promise<Failure | undefined> {
    return this.isNeededAfter(step, changes)
      ? this.install(step, id, this.run.checkouts.unwatched(id), changes)
      : undefined;
  }

  /** As `inWorkspace`, where nothing is left to fail. The user is told instead. */
  async afterRollback(step: RunStep, id: UnitId, changes: readonly FileChange[]): Promise<void> {
    const hasFailed = await this.inWorkspace(step, id, changes).catch((error: unknown) => {
      if (!(error instanceof Interrupted)) throw error;
      return true;
    });
    if (hasFailed)
      this.run.log.notice(
        `Your installed packages may not match your files. Run \`${this.commandFor(step, changes)}\`.`,
      );
  }

  /** A branch is checked out anew for a resume, with the user's packages and not those that its commits ask for. */
  async onResumedBranch(): Promise<void> {
    for (const { step, units } of this.run.log.state.steps.values()) {
      const changes = [...units.values()].flatMap((unit) => standing(unit.changes));
      const failure = await this.inWorkspace(step, { step: step.id, unit: '' }, changes);
      if (failure)
        throw new Interrupted('dependency_missing', failure.message, { hint: 'Remove the cause, then resume.' });
    }
  }

  private commandFor(step: RunStep, changes: readonly FileChange[]): string | undefined {
    const { job, steps } = this.run.log.state;
    const named = job.setup ?? step.setup ?? steps.get(rootOf(step))?.step.setup ?? job.projectSetup;
    return named ?? findSetupCommand(this.run.root, pathsOf(changes).filter(isManifest));
  }

  private async install(
    step: RunStep,
    id: UnitId,
    checkout: Checkout,
    changes: readonly FileChange[],
  ): Promise<Failure | undefined> {
    const { log, host, hiddenEnv } = this.run;
    const command = this.commandFor(step, changes);
    if (command === undefined) return undefined;
    await this.assertAllowed(id, command);
    log.emit({ type: 'activity', ...id, text: `running ${oneLine(command)}` });
    const sandbox = sandboxOf(host.settings, log.state, step);
    if (!(checkout instanceof Copy)) log.emit({ type: 'setup-ran', command, sandbox, hiddenEnv });
    const shell = shellFor(this.run, step, checkout);
    const { result, failure } = await log.inTime(step, async ({ signal }) => {
      const result = await shell.run(command, signal);
      return { result, failure: shell.failureOf(result, signal) };
    });
    const message = `The dependencies could not be installed with \`${oneLine(command)}\`. ${failure?.message}`;
    // No repair can bring an installer.
    if (isProgramMissing(result) && !findProgram(command.replace(/\s.*/s, ''))) {
      const hint = 'Install that program, or name another command with --setup or as "setup" in .darn/project.yaml.';
      throw new Interrupted('dependency_missing', message, { hint });
    }
    return failure && { ...failure, message, source: step.agent ? 'check' : 'command' };
  }

  /** In mode `prompt` the user is asked once for each command. */
  private async assertAllowed(id: UnitId, command: string): Promise<void> {
    const { log, approvals } = this.run;
    if (log.state.job.mode !== 'prompt') return;
    const answer =
      this.answers.get(command) ??
      approvals.ask(id, { kind: 'command', text: command, taskId: labelOf(id) }).then(isApproved);
    this.answers.set(command, answer);
    if (await answer) return;
    const message = `The work changes the dependencies, and \`${oneLine(command)}\` was not approved.`;
    throw new Interrupted('approval_required', message, { hint: 'Resume the run to be asked again.' });
  }
}
