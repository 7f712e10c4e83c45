// What cmd.exe needs in order to run a command as its author meant it.
import { realpath, stat } from 'node:fs/promises';
import { win32 } from 'node:path';

/** cmd.exe's own number for a program that it cannot find, which it does not pass on as its exit code. */
export const NOT_FOUND_EXIT = 9009;

/** Otherwise cmd.exe looks in the working folder first, and a file named `npm.cmd` there replaces the check. */
export const CMD_ENV = { NoDefaultCurrentDirectoryInExePath: '1' };

/** A command that cmd.exe cannot be made to run as it is written. */
export class Unrunnable extends Error {}

/** cmd.exe drops all but the first line. The lines are joined so that each runs if the one before it passed. */
export function asOneLine(command: string): string {
  const lines = command
    .replace(/\^\r?\n| \\\r?\n(?=[ \t-])/g, (mark) => (mark.startsWith('^') ? '' : ' '))
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => line && !/^(?:#|::|@?rem(?:\s|$))/i.test(line));
  if (lines.length <= 1) return lines[0] ?? 'rem';
  if (lines.some((line) => outsideQuotes(line).includes('"'))) {
    throw new Unrunnable('cmd.exe cannot pass a line break inside quotes. Put that text in a file.');
  }
  let joined = '';
  let isOpen = true;
  for (const line of lines) {
    joined += `${isOpen || line.startsWith(')') ? '' : '&&'}${grouped(line)}`;
    isOpen = /(?:\(|&|\|)$/.test(outsideQuotes(line));
  }
  return joined;
}

/** `a || b`, `a & b`, `if` and `for` would otherwise take the next line for a part of themselves. */
function grouped(line: string): string {
  const bare = outsideQuotes(line);
  const spansLines = /^\)|[(&|]$/.test(bare);
  return !spansLines && /\|\||(?<![&>])&(?!&)|^@?(?:if|for)\s/i.test(bare) ? `(${line})` : line;
}

const outsideQuotes = (line: string): string => line.replace(/\^.|"[^"]*"/g, '_');

/**
 * A mapped drive resolves to `\\server\share`, and given that as its working folder cmd.exe runs in the Windows folder
 * instead. This finds the way back to a drive letter.
 */
export async function onDrive(folder: string, resolve: (drive: string) => Promise<string> = realpath): Promise<string> {
  if (!folder.startsWith('\\\\')) return folder;
  // Network drives are lettered from the end.
  for (const letter of 'ZYXWVUTSRQPONMLKJIHGFEDCBA') {
    const root = await resolve(`${letter}:\\`).catch(() => undefined);
    const rest = root?.startsWith('\\\\') ? win32.relative(root, folder) : '..';
    if (!win32.isAbsolute(rest) && rest.split('\\')[0] !== '..') return win32.join(`${letter}:\\`, rest);
  }
  throw new Unrunnable('cmd.exe cannot work in a network folder. Map it to a drive letter.');
}

/**
 * Whether an exit code of 1 means that a program is missing. cmd.exe says so in the user's language, but always has
 * the program's name in quotes.
 */
export async function lacksProgram(
  command: string,
  output: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<boolean> {
  const complaint = output.trimEnd().split('\n').slice(-3).join('\n');
  const programs = [...command.matchAll(/(?:^|[&|(])\s*(?:call\s+)?(?:"([^"]+)"|([^\s&|()"<>]+))/gi)];
  const named = programs
    .map(([, quoted, bare]) => quoted ?? bare ?? '')
    .filter((name) => [`'${name}'`, `"${name}"`].some((spelt) => complaint.includes(spelt)));
  for (const name of named) if (!(await isInstalled(name, cwd, env))) return true;
  return false;
}

async function isInstalled(name: string, cwd: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const listOf = (variable: string): string[] =>
    Object.entries(env)
      .find(([key]) => key.toUpperCase() === variable)?.[1]
      ?.replaceAll('"', '')
      .split(';') ?? [];
  const folders = /[\\/]/.test(name) ? [cwd] : listOf('PATH');
  const files = folders.flatMap((folder) =>
    ['', ...listOf('PATHEXT')].map((ending) => win32.resolve(cwd, folder, name + ending)),
  );
  const found = await Promise.all(
    files.map((file) =>
      stat(file).then(
        (entry) => entry.isFile(),
        () => false,
      ),
    ),
  );
  return found.includes(true);
}
