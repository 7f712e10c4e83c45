import * as vscode from 'vscode';
import { hookStatus, LIST_WORDS, mendLauncher, nameOf, oneLine, type RunState, verifiedUnitOf } from '../../core';
import { fileIn, workspaces } from '../folders';
import type { Uses } from '../services';
import { VERDICT_SOURCE } from '../triggers';

/** The editor cuts a range off where its line ends. */
const WHOLE_LINE = 1000;
const SEVERITIES = [
  ['broken', vscode.DiagnosticSeverity.Error],
  ['weakened', vscode.DiagnosticSeverity.Error],
  ['doubts', vscode.DiagnosticSeverity.Warning],
] as const;

/** Keeps in Problems what each folder's last run found, if that only verified. Whoever started it does not matter. */
export function showVerdicts({ history, redraw, subscriptions }: Uses<'history' | 'redraw' | 'subscriptions'>): void {
  const collection = vscode.languages.createDiagnosticCollection('darn-verdict');
  let shown = '';
  const refresh = (): void => {
    const refs = history.list();
    const runs = workspaces().flatMap((folder) => {
      const last = refs.find(({ workspace }) => workspace === folder);
      const run = last && history.peek(last);
      return !run || run instanceof Error || run.undone || !verifiedUnitOf(run)?.verdict ? [] : run;
    });
    const ids = runs.map(({ runId }) => runId).join();
    if (ids === shown) return;
    shown = ids;
    collection.clear();
    collection.set(runs.flatMap(diagnosticsOf));
  };
  subscriptions.push(collection, redraw.onDue(refresh));
}

/** The next window on a hooked folder follows its turns without waiting to be asked. */
export async function noteHooks({ workspaceState }: Uses<'workspaceState'>): Promise<void> {
  const all = await Promise.all(workspaces().map((workspace) => hookStatus(workspace)));
  const isHooked = all.flat().some(({ state }) => state !== 'absent');
  if (isHooked) await mendLauncher();
  await workspaceState.update('isHooked', isHooked || undefined);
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
