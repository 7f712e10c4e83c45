import * as vscode from 'vscode';

/** Marks the problems that a verdict gives. They are judged by the checks, and not by the editor. */
export const VERDICT_SOURCE = 'Darn verdict';

/** Offers Fix with Darn on errors and warnings. */
export const fixActions: vscode.CodeActionProvider = {
  provideCodeActions({ uri }, _range, context) {
    const diagnostics = context.diagnostics.filter(isProblem);
    if (diagnostics.length === 0 || !vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(uri)) return [];
    // Agents may not write there.
    if (uri.path.includes('/.darn/')) return [];
    const title = 'Fix with Darn';
    const isVerdict = diagnostics.some(({ source }) => source === VERDICT_SOURCE);
    const command = {
      title,
      command: isVerdict ? 'darn.fixVerdict' : 'darn.fixProblems',
      arguments: [uri, diagnostics],
    };
    return [Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), { diagnostics, command })];
  },
};

export function isProblem({ severity }: vscode.Diagnostic): boolean {
  return severity <= vscode.DiagnosticSeverity.Warning;
}

/** Whether a test or build task failed by itself, and the user wants to hear of it. */
export function isFailedCheck({ exitCode, execution: { task } }: vscode.TaskProcessEndEvent): boolean {
  const wasInterrupted = exitCode === 130 || exitCode === 143;
  return (
    Boolean(exitCode) &&
    !wasInterrupted &&
    !task.isBackground &&
    /\b(tests?|build)\b/i.test(task.group?.id ?? task.name) &&
    vscode.workspace.getConfiguration('darn').get('offerOnTaskFailure', true)
  );
}

/** Calls `then` once, as soon as a pipeline file is open. */
export function whenPipelineOpens({ subscriptions }: vscode.ExtensionContext, then: () => void): void {
  const isPipeline = ({ uri }: vscode.TextDocument): boolean => uri.path.includes('/.darn/pipelines/');
  if (vscode.workspace.textDocuments.some(isPipeline)) return then();
  const listener = vscode.workspace.onDidOpenTextDocument((document) => {
    if (!isPipeline(document)) return;
    listener.dispose();
    then();
  });
  subscriptions.push(listener);
}
