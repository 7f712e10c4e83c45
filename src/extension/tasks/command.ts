import * as vscode from 'vscode';
import { isPowerShell, throughPowerShell } from './powershell';

/**
 * A command line that does what a task does: in its folder, with its variables and through its shell. None where
 * that cannot be spelt, since a check that differs from the task would judge something else.
 */
export function commandOf({ execution }: vscode.Task, root: string, userShell = vscode.env.shell): string | undefined {
  if (!(execution instanceof vscode.ShellExecution || execution instanceof vscode.ProcessExecution)) return undefined;
  const { cwd = root, env = {}, executable, shellArgs = [] }: vscode.ShellExecutionOptions = execution.options ?? {};
  const filled = (text: string, folder = root): string => text.replaceAll('${workspaceFolder}', folder);
  const line = filled(lineOf(execution), filled(cwd) === root ? '.' : root);
  const variables = Object.entries(env).map(([name, value]) => quoted(`${name}=${filled(value)}`));
  // Darn's own shell is sh or cmd, so anything beyond plain words needs the one that the task was written for.
  const isPlain = execution instanceof vscode.ProcessExecution || !/[^\w\s"'./\\:=@,+&|-]|(^|&& *)source /.test(line);
  const needsShell = executable !== undefined || !isPlain || (variables.length > 0 && /[&|]/.test(line));
  const isWindows = process.platform === 'win32';
  const isForPowerShell =
    isWindows && execution instanceof vscode.ShellExecution && isPowerShell(executable ?? userShell);
  if (isWindows && ((needsShell && !isForPowerShell) || variables.length > 0)) return undefined;
  const shell = [executable ?? (userShell || 'sh'), ...(shellArgs.length > 0 ? shellArgs : ['-c']), line];
  const direct = needsShell ? shell.map(quoted).join(' ') : line;
  const command = isForPowerShell ? throughPowerShell(line, executable ?? userShell) : direct;
  if (command === undefined) return undefined;
  const words = [...(variables.length > 0 ? ['env', ...variables] : []), command];
  const whole = `${filled(cwd) === root ? '' : `cd ${quoted(filled(cwd))} && `}${words.join(' ')}`;
  return EDITOR_VARIABLE.test(whole) ? undefined : whole;
}

/** Such as `${file}` or `${input:name}`, which only the editor can fill in. */
const EDITOR_VARIABLE =
  /\$\{(?:[a-z]+:|(?:file|relativeFile|workspace|cwd|lineNumber|selectedText|userHome|execPath|pathSep)\w*\})/;

function lineOf(execution: vscode.ShellExecution | vscode.ProcessExecution): string {
  if (execution instanceof vscode.ProcessExecution) return [execution.process, ...execution.args].map(quoted).join(' ');
  // As the editor does, this leaves a word to the shell unless it has a space or asks to be quoted.
  const spelt = (word: string | vscode.ShellQuotedString = ''): string =>
    typeof word === 'object' ? quoted(word.value) : /\s/.test(word) ? quoted(word) : word;
  return execution.commandLine || [execution.command, ...(execution.args ?? [])].map(spelt).join(' ');
}

function quoted(word: string): string {
  if (process.platform === 'win32') return /^[\w./\\:=@,+-]+$/.test(word) ? word : `"${word.replaceAll('"', '\\"')}"`;
  return /^[\w./:=@,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
