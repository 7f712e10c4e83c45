import * as vscode from 'vscode';
import { abilitiesNow } from './commands/palette';
import { problemsAfterEdit } from './diagnostics/after-edit';
import { inspector } from './diagnostics/inspect';
import { Approvals } from './dialogs/approvals';
import { showProblem } from './dialogs/problems';
import { Documents } from './documents/documents';
import { followLessons } from './lessons/text';
import { Lifetime } from './lifetime';
import { isReviewInFront } from './review/diffs';
import { Kept } from './review/kept';
import { showMarks } from './review/marks';
import { UnderReview } from './review/under-review';
import { History } from './running/history';
import { hostFor } from './running/host';
import { isLeftOpen } from './running/left-open';
import { offerResume } from './running/offer-resume';
import { Runner } from './running/runner';
import { Saves } from './running/saves';
import type { Services } from './services';
import { mendHooks, showVerdicts } from './verify/problems';
import { gateRows } from './views/gate';
import { lessonRows } from './views/lessons';
import { pipelineRows } from './views/pipelines';
import { Redraw, setContext } from './views/redraw';
import { requestBadge, runRows } from './views/runs';
import { showStatus } from './views/status-bar';
import type { Row, Tree } from './views/tree';

// The wiring of one window. It is done when a view is first shown, a command first used or a run first seen.

export function openWindow(
  context: vscode.ExtensionContext,
  trees: Record<'runs' | 'pipelines' | 'lessons' | 'gate', Tree>,
): Services {
  const darn = startServices(context);
  const { redraw, underReview, documents } = darn;
  trees.runs.show(() => runRows(darn));
  trees.pipelines.show(pipelineRows);
  trees.lessons.show(lessonRows);
  trees.gate.show(gateRows(darn));
  const noteTab = (): void => setContext('darn.reviewing', isReviewInFront());
  context.subscriptions.push(
    vscode.commands.registerCommand('darn.openRow', (row: Row) =>
      Promise.resolve(documents).then(row.open).catch(showProblem),
    ),
    redraw.onDue(() => {
      underReview.refresh();
      for (const tree of Object.values(trees)) void tree.refresh();
      trees.runs.view.badge = requestBadge(darn);
      setContext('darn.can', abilitiesNow(darn));
      setContext('darn.running', darn.runner.stoppable.length > 0);
      setContext('darn.asking', darn.approvals.pending.length > 0);
    }),
    underReview.onDidChange(() =>
      setContext(
        'darn.filesToReview',
        underReview.all.map(({ uri }) => uri.fsPath),
      ),
    ),
    vscode.window.tabGroups.onDidChangeTabs(noteTab),
    vscode.window.tabGroups.onDidChangeTabGroups(noteTab),
    showStatus(darn),
    showMarks(underReview),
    showVerdicts(darn),
    followLessons(darn),
  );
  noteTab();
  redraw.soon();
  const offers = darn.history
    .list()
    .filter(isLeftOpen)
    .map((run) => offerResume(darn, run));
  Promise.all([...offers, mendHooks()]).catch((error: unknown) => darn.log.warn(String(error)));
  return darn;
}

export function startServices({
  extensionUri,
  secrets,
  workspaceState,
  subscriptions,
}: vscode.ExtensionContext): Services {
  const log = vscode.window.createOutputChannel('Darn', { log: true });
  const redraw = new Redraw();
  const lifetime = new Lifetime();
  const documents = new Documents();
  const history = new History(redraw);
  const approvals = new Approvals(documents, redraw);
  const saves = new Saves();
  const runner = new Runner({
    log,
    redraw,
    lifetime,
    history,
    hostFor: (workspace, currentRun) => ({
      ...hostFor({ secrets }, workspace),
      lastSave: (path) => saves.lastOf(path),
      inspect: inspector(workspace, currentRun),
      newProblems: (path, signal) => problemsAfterEdit(workspace, path, signal),
      approve: (request, signal) => approvals.ask(request, signal),
      chooseModels: async () =>
        (await import('./models/manage')).manageModels({ secrets, lifetime }, { isRunWaiting: true }),
    }),
  });
  const kept = new Kept(workspaceState, history);
  const underReview = new UnderReview(history, kept);
  subscriptions.push(log, redraw, documents, saves, runner, underReview);
  return {
    extensionUri,
    secrets,
    workspaceState,
    log,
    redraw,
    lifetime,
    documents,
    history,
    approvals,
    runner,
    kept,
    underReview,
  };
}
