import * as vscode from 'vscode';
import {
  clipMiddle,
  detectCheckers,
  findCheckCommand,
  fixProblemsRequest,
  fixTestsRequest,
  oneLine,
  plural,
  projectOf,
} from '../../core';
import { lineOf } from '../diagnostics/problem-lines';
import { reportedIn } from '../diagnostics/reported';
import { askText } from '../dialogs/asking';
import { notify } from '../dialogs/problems';
import { pathInFolder, pickWorkspace } from '../folders';
import { checkKey, launch, type Launching, rememberedCheck } from '../running/launch';
import { paragraphs } from '../words/screen-text';

/** More than a model can be asked to fix at once. */
const MAX_PROBLEMS = 50;
/** The sources of diagnostics that a checker reports too. */
const COMPILERS = /\((?:ts|rustc|compiler)\)$/;

/** `failed` is a task's command, offered in place of the project's. */
export async function fixFailingTests(darn: Launching, folder?: unknown, failed?: unknown): Promise<void> {
  const workspace = await pickWorkspace(folder instanceof vscode.Uri ? folder : undefined);
  if (!workspace) return;
  const check = await askCheck(darn, workspace, 'Fix Failing Tests', typeof failed === 'string' ? failed : undefined);
  if (check !== undefined) await launch(darn, workspace, fixTestsRequest(check));
}

/** The Testing view gives a test, and a failure's message gives both. No extension can run another's test, so a command is the check. */
export async function fixTest(
  darn: Launching,
  given?: vscode.TestItem | { test?: vscode.TestItem; message: vscode.TestMessage },
): Promise<void> {
  const { test, message } = given && 'message' in given ? given : { test: given, message: undefined };
  const workspace = await pickWorkspace(test?.uri);
  if (!workspace) return;
  const name = test && oneLine(test.label, 60);
  const check = await askCheck(darn, workspace, name ? `Fix the test "${name}"` : 'Fix Failing Tests');
  if (check === undefined) return;
  const place = test?.uri && ` in ${pathInFolder(test.uri)}${test.range ? `:${test.range.start.line + 1}` : ''}`;
  const said = typeof message?.message === 'object' ? message.message.value : message?.message;
  const hint = paragraphs(test && `Start with the test "${test.label}"${place ?? ''}.`, said && clipMiddle(said, 2000));
  await launch(darn, workspace, { ...fixTestsRequest(check, hint), title: name && `Fix "${name}"` });
}

/** Takes a file and some of its diagnostics, a file or a folder, or nothing for the whole workspace. */
export async function fixProblems(darn: Launching, target?: unknown, given?: unknown): Promise<void> {
  const uri = target instanceof vscode.Uri ? target : undefined;
  const workspace = await pickWorkspace(uri);
  if (!workspace) return;
  const chosen = Array.isArray(given) ? (given as unknown[]).filter((item) => item instanceof vscode.Diagnostic) : [];
  const all = uri && chosen.length > 0 ? [[uri, chosen] as const] : vscode.languages.getDiagnostics();
  const under = all.filter(([file]) => !uri || `${file.path}/`.startsWith(`${uri.path}/`));
  const problems = reportedIn(workspace, under).sort((a, b) => +b.isError - +a.isError);
  if (problems.length === 0) return notify('Information', 'The editor reports no errors or warnings there.');
  const paths = new Set(problems.map(({ path }) => path));
  const checkers = detectCheckers(workspace, [...paths]);
  const isCompilers = problems.every(({ isError, text }) => isError && COMPILERS.test(text));
  // Asked about the whole project, its compiler knows more than the editor, and the work can go file by file.
  if (!uri && paths.size > 1 && checkers.length > 0 && isCompilers)
    return void (await launch(darn, workspace, { ...fixTestsRequest(checkers), title: 'Fix all problems' }));
  const lines = problems.slice(0, MAX_PROBLEMS).map(lineOf);
  const title = `Fix ${lines.length < problems.length ? `${lines.length} of ` : ''}${plural(problems.length, 'problem')}`;
  await launch(darn, workspace, { ...fixProblemsRequest(lines.join('\n'), checkers), title, inspected: true });
}

async function askCheck(
  darn: Launching,
  workspace: string,
  title: string,
  offered?: string,
): Promise<string | string[] | undefined> {
  const found = findCheckCommand(workspace);
  const check = await askText({
    title,
    prompt: 'The command that runs the tests. Darn changes the code until it passes.',
    value: offered ?? rememberedCheck(darn, workspace) ?? found,
    placeHolder: 'npm test',
  });
  if (check !== undefined && offered === undefined)
    await darn.workspaceState.update(checkKey(workspace), check === found ? undefined : check);
  // The box has one line, and the project's own check may have stages or lines.
  const stages = projectOf(workspace).check;
  return check === found && String(stages) !== found ? stages : check;
}
