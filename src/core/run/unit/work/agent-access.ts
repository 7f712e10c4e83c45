import type { Settings } from '../../../base/settings';
import type { AgentAccess } from '../../../providers/agent-access';
import { confinement } from '../../../workers/outside/confinement';
import { OutsideTask } from '../../../workers/outside/task';
import type { Checkout } from '../../../workspace/checkout/checkout';
import type { GuardedShell } from '../../../workspace/shell/guarded-shell';
import type { Checkouts } from '../../../workspace/checkout/checkouts';
import { Copy } from '../../../workspace/checkout/copy/copy';
import type { RunLog } from '../../record/log';
import type { Bench } from '../../check/check';
import type { Questions } from '../../asking/questions';
import type { Host } from '../../request/host';
import { isWriter } from '../../schedule/step-groups';
import type { Task } from '../task';
import type { Attempts } from '../attempts';
import type { Access } from './access';

interface Parts {
  task: Task;
  attempts: Attempts;
  access: Access;
  questions: Questions;
  checkout: Checkout;
  benchIn: (checkout: Checkout) => Bench;
  settings: Pick<Settings, 'isolation'>;
  log: RunLog;
}

type Copies = Pick<Checkouts, 'copy' | 'obstacle'>;

/** What a unit lends to a model that brings its own tools. */
export function agentAccessOf(
  unit: Parts,
  { workspace, isUnsaved }: Pick<Host, 'workspace' | 'isUnsaved'>,
  copies: Copies,
): AgentAccess {
  const { attempts, access, questions, log } = unit;
  const { id, shell, protectedFiles } = unit.benchIn(unit.checkout);
  const { isSandboxed } = shell;
  const { env, confine } = confinement(workspace, isSandboxed);
  const task = new OutsideTask({
    workspace,
    isWriter: isWriter(unit.task.step),
    isSandboxed,
    allowed: access.allowed,
    protectedFiles,
    isUnsaved,
    ask: questions.mode === 'prompt' ? (question) => questions.ask(question) : undefined,
    withShell: (signal, use) => lend(unit, copies, signal, use),
    refused: (refusal) => access.refused(refusal),
    onAction({ kind }, text) {
      if (kind !== 'read') access.commandsRun++;
      log.emit({ type: 'activity', ...id, text });
    },
    onPutBack({ path, isTampering }) {
      if (isTampering) access.tampered.add(path);
      log.emit({ type: 'activity', ...id, text: `put back ${path}` });
    },
    record: (messages) => attempts.messages.push(...messages),
  });
  return { env: { ...env, DARN_RUN: log.state.runId }, confine, task };
}

/** A reader gets a copy where it can: in the workspace, nothing tells its stray edits from what others do meanwhile. */
async function lend<T>(
  unit: Parts,
  copies: Copies,
  signal: AbortSignal,
  use: (shell: GuardedShell) => Promise<T>,
): Promise<T> {
  const { checkout, attempts, settings, log } = unit;
  const { step, id } = unit.task;
  const isolation = log.state.job.isolation ?? step.isolation ?? settings.isolation;
  const stays = isWriter(step) || checkout instanceof Copy || isolation === 'none';
  if (stays || (await copies.obstacle(undefined))) {
    await attempts.current.deadline.paused(checkout.enter(signal));
    return use(unit.benchIn(checkout).shell);
  }
  const copy = await copies.copy(id);
  return use(unit.benchIn(copy).shell).finally(() => copy.close());
}
