import { remembered } from '../../base/maps';
import { isDiskFull } from '../../base/platform';
import { type Isolation, type Settings, splitModel } from '../../base/settings';
import { concurrencyOf, writesOrPlans } from '../../pipeline/pipeline';
import { agentEntry } from '../../providers/catalog';
import { reachOf } from '../../workspace/protect/reach';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import { Copy } from '../../workspace/checkout/copy/copy';
import { recallFinding, rememberFinding } from '../check/compared';
import type { CopyAtFault } from '../check/comparison';
import type { RunStep, UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import { sandboxOf } from './work/sandboxing';
import { groupOf, isWriter, peersOf } from '../schedule/step-groups';
import { checkTemplates, namesUnit } from '../schedule/values';

/** Decides where each unit works, and keeps a group's checkout open from its first step to its last. */
export class CheckoutChoice {
  private readonly groups = new Map<string, Checkout>();
  private readonly obstacles = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly log: RunLog,
    private readonly settings: Settings,
  ) {}

  async open(step: RunStep, id: UnitId): Promise<Checkout> {
    const group = groupOf(step);
    const checkout = this.groups.get(group ?? '') ?? (await this.choose(step, id));
    if (group !== undefined) this.groups.set(group, checkout);
    // What a reviewer approves lands under the name of the last writer.
    if (isWriter(step)) checkout.author = id;
    if (checkout instanceof Copy) {
      checkout.onChange = (changes, isFresh) => this.log.emit({ type: 'copy-changed', ...id, changes, isFresh });
    }
    return checkout;
  }

  /** A group's checkout stays open. */
  close(step: RunStep, checkout: Checkout): void {
    if (groupOf(step) === undefined) checkout.close();
  }

  closeGroup(step: RunStep): void {
    this.groups.get(groupOf(step) ?? '')?.close();
    this.groups.delete(groupOf(step) ?? '');
  }

  /** From now on the step works in place. So does any step with the same check, in later runs too. */
  avoidCopies(step: RunStep, { check, message }: CopyAtFault): void {
    for (const some of [step, check.step]) this.keepInPlace(some, message);
    rememberFinding(this.log, this.checksOf(check.step), message);
  }

  /** A checkout that is no unit's, for a check of the workspace as it is. */
  forCheck(step: RunStep): Promise<Checkout> {
    return this.choose(step, { step: step.id, unit: '' });
  }

  private async choose(step: RunStep, id: UnitId): Promise<Checkout> {
    const { checkouts, log } = this;
    const isolation = this.isolationOf(step);
    if (!this.needsOwnTree(step, isolation)) return checkouts.inPlace(id, 'shared');
    const hasCompany = checkouts.turns.hasCompany() || log.state.job.branch?.isPerUnit;
    const wantsCopy =
      isolation === 'copy' || (isolation === 'auto' && (this.runsPrograms(step) || hasCompany || this.overlaps(step)));
    const copy = wantsCopy && !log.state.job.inspected && (await this.copyFor(step, id));
    if (copy) return copy;
    const checkout = checkouts.inPlace(id, 'alone');
    await checkout.enter(log.signal, () => log.emit({ type: 'activity', ...id, text: 'waiting for its turn' }));
    return checkout;
  }

  /** Nothing if no copy can serve the step. */
  private async copyFor(step: RunStep, id: UnitId): Promise<Copy | undefined> {
    if (await this.obstacle(step)) return undefined;
    return this.checkouts.copy(id).catch((error: unknown) => {
      if (!isDiskFull(error)) throw error;
      this.keepInPlace(step, 'the disk has no room for a copy');
      return undefined;
    });
  }

  private keepInPlace(step: RunStep, why: string): void {
    this.obstacles.set(step.id, Promise.resolve(why));
    if (this.log.state.job.verifies) return this.log.notice(`No copy can be used, because ${why}.`);
    this.log.notice(`Step "${step.id}" works in place, one unit at a time, and not in copies, because ${why}.`);
  }

  private isolationOf(step: RunStep): Isolation | undefined {
    const { job } = this.log.state;
    const asked = job.isolation ?? step.isolation;
    if (step.agent) return asked ?? this.settings.isolation ?? 'auto';
    // A command's ignored output, such as a build, is of use only in the workspace.
    const mayUseCopy = step.isolation === 'copy' || (job.branch && step.forEach);
    return mayUseCopy ? (asked ?? 'auto') : 'none';
  }

  /** A command, and an answer that nothing else judges, can share the workspace with their like. */
  private needsOwnTree(step: RunStep, isolation: Isolation | undefined): boolean {
    if (step.addedBy !== undefined || isWriter(step) || (step.forEach && this.log.state.job.branch?.isPerUnit))
      return true;
    // A commit must hold the changes of one unit alone.
    if (!step.agent) return isolation === 'copy' || this.log.state.job.branch !== undefined;
    const checks = checkTemplates(this.log.state, step.check);
    // A planner checks the base before anyone is paid.
    if (step.agent === 'planner') return checks.length > 0;
    if (step.agent !== 'ask' || checks.length === 0) return false;
    return isolation !== 'none' || (step.saveAs !== undefined && !checks.every(namesUnit));
  }

  /** Whether anything but Darn's own tools may write while it works. In the workspace, nothing tells that from the user's edits. */
  private runsPrograms(step: RunStep): boolean {
    const {
      settings,
      log: { state },
    } = this;
    if (!step.agent) return false;
    const hasAgent = (step.models ?? settings.models).some((model) => agentEntry(splitModel(model).provider, settings));
    const mayRunAny = state.job.mode === 'prompt' || sandboxOf(settings, state, step) !== undefined;
    return hasAgent || mayRunAny || this.commandsOf(step).length > 0;
  }

  private commandsOf(step: RunStep): string[] {
    return [step.run, step.allow, step.format, this.checksOf(step)].flatMap((command) => command ?? []);
  }

  private checksOf(step: RunStep): string[] {
    return checkTemplates(this.log.state, step.check ?? step.judgedBy);
  }

  private overlaps(step: RunStep): boolean {
    const { state } = this.log;
    if (concurrencyOf(step) > 1 && (state.steps.get(step.id)?.units.size ?? 0) > 1) return true;
    return peersOf(state, step).some(({ step: other, status }) => {
      const writes = !other.agent || writesOrPlans(other);
      return writes && (status === 'pending' || status === 'running');
    });
  }

  /** Why the step cannot work in copies, if it cannot. The user is told. */
  obstacle(step: RunStep): Promise<string | undefined> {
    return remembered(this.obstacles, step.id, () => this.findObstacle(step));
  }

  private async findObstacle(step: RunStep): Promise<string | undefined> {
    const { state } = this.log;
    const commands = this.commandsOf(step);
    const reach = commands.length > 0 ? reachOf(state.workspace, commands.join('\n')) : undefined;
    const remembered = state.job.branch ? undefined : recallFinding(this.log, this.checksOf(step));
    const why = remembered ?? (await this.checkouts.obstacle(reach));
    if (why) this.keepInPlace(step, why);
    return why;
  }
}
