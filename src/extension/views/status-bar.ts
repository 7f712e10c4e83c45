import * as vscode from 'vscode';
import { describeTotals, formatSpend, plural, progressOf } from '../../core';
import type { Uses } from '../services';
import { titleOf } from '../dialogs/endings';
import { clockTime, dotted, asPlainText } from '../words/screen-text';
import { troubleInUse } from './gate';

interface Status {
  icon: string;
  text: string;
  tooltip: string;
  command: string;
  needsUser?: boolean;
}

/** The one status-bar item. It is hidden while there is nothing to say. */
export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('darn.status', vscode.StatusBarAlignment.Left);
  private shown?: string;

  constructor(private readonly darn: Uses<'approvals' | 'runner' | 'history'>) {
    this.item.name = 'Darn';
  }

  refresh(): void {
    const status = statusOf(this.darn);
    if (this.shown === (this.shown = JSON.stringify(status))) return;
    if (!status) return this.item.hide();
    const { icon, text, tooltip, command, needsUser } = status;
    const backgroundColor = needsUser ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    Object.assign(this.item, {
      text: `$(${icon}) Darn: ${asPlainText(text)}`,
      tooltip: asPlainText(tooltip),
      command,
      backgroundColor,
    });
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

function statusOf({ approvals, runner, history }: Uses<'approvals' | 'runner' | 'history'>): Status | undefined {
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
    tooltip: stopped.words,
    command: 'darn.gate.focus',
    needsUser: true,
  };
}
