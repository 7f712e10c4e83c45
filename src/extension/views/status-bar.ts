import * as vscode from 'vscode';
import { describeTotals, formatSpend, plural, progressOf } from '../../core';
import { titleOf } from '../dialogs/endings';
import type { Uses } from '../services';
import { asPlainText, clockTime, dotted } from '../words/screen-text';
import { describeTrouble, troubleInUse } from './gate';

type Darn = Uses<'approvals' | 'runner' | 'history' | 'redraw'>;

interface Shown {
  icon: string;
  text: string;
  tooltip: string;
  command: string;
  needsUser?: boolean;
}

/** The one status-bar item. It is hidden while there is nothing to say. */
export function showStatus(darn: Darn): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('darn.status', vscode.StatusBarAlignment.Left);
  item.name = 'Darn';
  const refresh = (): void => {
    const status = statusOf(darn);
    if (!status) return item.hide();
    item.text = `$(${status.icon}) Darn: ${asPlainText(status.text)}`;
    item.tooltip = asPlainText(status.tooltip);
    item.command = status.command;
    item.backgroundColor = status.needsUser ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  };
  return vscode.Disposable.from(item, darn.redraw.onDue(refresh));
}

function statusOf({ approvals, runner, history }: Darn): Shown | undefined {
  const asking = approvals.pending.length;
  if (asking > 0) {
    const text = `${plural(asking, 'request')} to approve`;
    return { icon: 'question', text, tooltip: 'Answer it', command: 'darn.showApproval', needsUser: true };
  }
  const runs = [...history.live.values()];
  if (runs.length > 0) {
    const texts = runs.slice(0, 2).map((run) => {
      const { total, done, failed } = progressOf(run);
      const waiting = [...run.gates.values()].find(({ state }) => state === 'waiting');
      const { knownCostUsd, premiumRequests } = run.usage;
      return dotted(
        `${done + failed}/${total}`,
        waiting && `waiting for ${waiting.provider}`,
        !!(knownCostUsd || premiumRequests) && formatSpend(run.usage),
      );
    });
    const tooltip = runs.map((run) => `${titleOf(run)}: ${describeTotals(run)}`).join('\n');
    return { icon: 'loading~spin', text: texts.join(', '), tooltip, command: 'darn.runs.focus' };
  }
  const [planned] = runner.planned.values();
  if (planned) {
    const text = `resumes at ${clockTime(planned.at)}`;
    return { icon: 'watch', text, tooltip: 'Darn: Stop calls it off.', command: 'darn.runs.focus' };
  }
  const stopped = troubleInUse();
  if (!stopped) return undefined;
  const text = `${stopped.name} stopped`;
  return {
    icon: 'debug-disconnect',
    text,
    tooltip: describeTrouble(stopped),
    command: 'darn.gate.focus',
    needsUser: true,
  };
}
