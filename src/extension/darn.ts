import * as vscode from 'vscode';
import { Approvals } from './dialogs/approvals';
import { problemsAfterEdit } from './diagnostics/after-edit';
import { inspector } from './diagnostics/inspect';
import { Documents } from './documents/documents';
import { History } from './running/history';
import { hostFor } from './running/host';
import { LeftOpen } from './running/left-open';
import { Lifetime } from './lifetime';
import { watchAbilities } from './commands/palette';
import { Redraw } from './views/redraw';
import { isReviewInFront } from './review/diffs';
import { Kept } from './review/kept';
import { showMarks } from './review/marks';
import { UnderReview } from './review/under-review';
import { Runner } from './running/runner';
import { Saves } from './running/saves';
import type { Services } from './services';
import { StatusBar } from './views/status-bar';
import { gateRows } from './views/gate';
import { lessonRows } from './views/lessons';
import { pipelineRows } from './views/pipelines';
import { requestBadge, runRows } from './views/runs';
import type { Tree } from './views/tree';
import { noteHooks, showVerdicts } from './verify/problems';

// The wiring of one window. It is done when a view is first shown or a command first used.

export function startServices(context: vscode.ExtensionContext): Services {
  const { extensionUri, secrets, workspaceState, subscriptions } = context;
  const log = vscode.window.createOutputChannel('Darn', { log: true });
  const redraw = new Redraw();
  const lifetime = new Lifetime();
  const documents = new Documents();
  const history = new History(redraw);
  const approvals = new Approvals(documents, redraw);
  const leftOpen = new LeftOpen(context);
  const saves = new Saves();
  const runner = new Runner({
    log,
    redraw,
    lifetime,
    history,
    leftOpen,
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
  const given = { extensionUri, secrets, workspaceState, subscriptions };
  return { ...given, log, redraw, lifetime, documents, history, leftOpen, approvals, runner, kept, underReview };
}

export function showViews(services: Services, trees: Record<'runs' | 'pipelines' | 'lessons' | 'gate', Tree>): void {
  trees.runs.show(() => runRows(services));
  trees.pipelines.show(pipelineRows(services));
  trees.lessons.show(lessonRows(services));
  trees.gate.show(gateRows(services));
  showVerdicts(services);
  noteHooks(services).catch((error: unknown) => services.log.warn(String(error)));
  showAbilities(services);
  const statusBar = new StatusBar(services);
  services.subscriptions.push(
    statusBar,
    services.redraw.onDue(() => {
      for (const tree of Object.values(trees)) tree.refresh();
      trees.runs.view.badge = requestBadge(services);
      statusBar.refresh();
    }),
  );
}

function showAbilities(services: Services): void {
  const abilities = watchAbilities(services);
  let shown: string | undefined;
  const show = (): void => {
    const can = abilities();
    if (can === shown) return;
    shown = can;
    void vscode.commands.executeCommand('setContext', 'darn.can', can);
    // The next window on this workspace then has the palette and the marks right without waiting to be asked.
    void services.workspaceState.update('isInUse', can !== '' || undefined);
  };
  services.subscriptions.push(services.redraw.onDue(show));
  services.redraw.soon();
}

export function showReview({ redraw, underReview, subscriptions }: Services): void {
  const setContext = (key: string, value: unknown): void =>
    void vscode.commands.executeCommand('setContext', key, value);
  const noteTab = (): void => setContext('darn.reviewing', isReviewInFront());
  noteTab();
  subscriptions.push(
    showMarks(underReview),
    redraw.onDue(() => underReview.refresh()),
    underReview.onDidChange(() => {
      const paths = underReview.all.map(({ uri }) => uri.fsPath);
      setContext('darn.filesToReview', paths);
    }),
    vscode.window.tabGroups.onDidChangeTabs(noteTab),
    vscode.window.tabGroups.onDidChangeTabGroups(noteTab),
  );
}
