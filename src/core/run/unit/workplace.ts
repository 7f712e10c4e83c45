import type { Workplace } from '../../providers/workplace';
import { confinement } from '../../workers/outside/confinement';
import { OutsideTask } from '../../workers/outside/task';
import type { GuardedShell } from '../../workspace/shell/guarded-shell';
import { Copy } from '../../workspace/checkout/copy/copy';
import { isWriter } from './step-groups';
import type { Unit } from './unit';

/** What a unit lends to a model that brings its own tools. */
export function workplaceOf(unit: Unit): Workplace {
  const { run, id, access, questions, protectedFiles } = unit;
  const { isSandboxed } = unit.shell;
  const { workspace, isUnsaved } = run.host;
  const { env, confine } = confinement(workspace, isSandboxed);
  const task = new OutsideTask({
    workspace,
    isWriter: isWriter(unit.step),
    isSandboxed,
    allowed: access.allowed,
    protectedFiles,
    isUnsaved,
    ask: questions.mode === 'prompt' ? (question) => questions.ask(question) : undefined,
    withShell: (signal, use) => lend(unit, signal, use),
    refused: (refusal) => access.refused(refusal),
    onAction({ kind }, text) {
      if (kind !== 'read') access.commandsRun++;
      run.log.emit({ type: 'activity', ...id, text });
    },
    onPutBack({ path, isTampering }) {
      if (isTampering) access.tampered.add(path);
      run.log.emit({ type: 'activity', ...id, text: `put back ${path}` });
    },
    record: (messages) => unit.messages.push(...messages),
  });
  return { env: { ...env, DARN_RUN: run.log.state.runId }, confine, task };
}

/** A reader gets a copy where it can: in the workspace, nothing tells its stray edits from what others do meanwhile. */
async function lend<T>(unit: Unit, signal: AbortSignal, use: (shell: GuardedShell) => Promise<T>): Promise<T> {
  const { run, step, id, checkout, attempt } = unit;
  const isolation = run.log.state.job.isolation ?? step.isolation ?? run.host.settings.isolation;
  const stays = isWriter(step) || checkout instanceof Copy || isolation === 'none';
  if (stays || (await run.checkouts.obstacle(undefined))) {
    await attempt.deadline.paused(checkout.enter(signal));
    return use(unit.shell);
  }
  const copy = await run.checkouts.copy(id);
  return use(unit.shellIn(copy)).finally(() => copy.close());
}
