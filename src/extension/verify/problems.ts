import * as vscode from 'vscode';
import { hookStatus, LIST_WORDS, mendLauncher, nameOf, oneLine, type RunState, verifiedUnitOf } from '../../core';
import { fileIn, workspaces } from '../folders';
import type { Uses } from '../services';
import { VERDICT_SOURCE } from '../triggers';
import { untilChanged } from '../views/redraw';

/** The editor cuts a range off where its line ends. */
const WHOLE_LINE = 1000;
const SEVERITIES = [
  ['broken', vscode.DiagnosticSeverity.Error],
  ['weakened', vscode.DiagnosticSeverity.Error],
  ['doubts', vscode.DiagnosticSeverity.Warning],
] as const;

/** Keeps in Problems what each folder's last run found, if that only verified. Whoever started it does not matter. */
export function showVerdicts({ history, redraw }: Uses<'history' | 'redraw'>): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('darn-verdict');
  const judged = (): RunState[] => history.lastInEach().filter((run) => !run.undone && verifiedUnitOf(run)?.verdict);
  const refresh = untilChanged(
    () =>
      judged()
        .map(({ runId }) => runId)
        .join(),
    () => {
      collection.clear();
      collection.set(judged().flatMap(diagnosticsOf));
    },
  );
  return vscode.Disposable.from(collection, redraw.onDue(refresh));
}

/** Hooks start Darn by its path, which an update of the extension changes. */
export async function mendHooks(): Promise<void> {
  const all = await Promise.all(workspaces().map((workspace) => hookStatus(workspace)));
  if (all.flat().some(({ state }) => state !== 'absent')) await mendLauncher();
}

function diagnosticsOf(run: RunState): [vscode.Uri, vscode.Diagnostic[]][] {
  const { verdict, failure } = verifiedUnitOf(run) ?? {};
  const messages = new Map(failure?.results?.map((result) => [nameOf(result), result.message?.split(/\n\s*at /)[0]]));
  // A weakened test in work that passed has been accepted.
  const lists = SEVERITIES.filter(([list]) => failure || list === 'doubts');
  return lists.flatMap(([list, severity]) =>
    (verdict?.[list] ?? []).map((item): [vscode.Uri, vscode.Diagnostic[]] => {
      const line = Math.max(0, (item.line ?? 1) - 1);
      const text = [`${LIST_WORDS[list]}: ${item.name}`, oneLine(messages.get(nameOf(item)) ?? '', 300)];
      const range = new vscode.Range(line, 0, line, WHOLE_LINE);
      const diagnostic = new vscode.Diagnostic(range, text.filter(Boolean).join('. '), severity);
      return [fileIn(run.workspace, item.file ?? ''), [Object.assign(diagnostic, { source: VERDICT_SOURCE })]];
    }),
  );
}
