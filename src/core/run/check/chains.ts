import { join, posix, resolve } from 'node:path';
import type { Hearing } from '../../verdict/readers/readers';
import { textOrNothing } from '../../workspace/files/disk';
import { scriptsOf } from '../../workspace/project';
import { parseScript, simpleCommands } from '../../workspace/shell/syntax';

/** These check nothing, so nothing is lost if they do not run. */
export const ONLY_TIDIES = /^(?:echo|printf|true|:|exit|cd|rm|touch|mkdir|set|export|tail|head|tee|cat|\w+=.*)$/;

/**
 * The command that a failure may have kept from running, among those that `command` reaches through package scripts,
 * makefiles and shell scripts. Nothing if the failures came from the last of them.
 */
export function skippedInScripts(command: string, folder: string, culprits: Hearing['culprits']): string | undefined {
  const commands = reachedBy(command, folder, new Set());
  const reached = culprits.map(({ programs, runs, isRunner = false }) => {
    const isOtherVerb = ([program = '', ...rest]: string[]): boolean =>
      /^(?:go|cargo)$/.test(program) && rest.some((word) => /^(?:test|nextest)$/.test(word)) !== isRunner;
    const own = commands.filter(
      (words) => !isOtherVerb(words) && words.some((word) => programs.test(posix.basename(word))),
    );
    return commands.indexOf(own.slice(0, runs).at(-1) ?? []);
  });
  return commands[Math.max(0, ...reached) + 1]?.join(' ');
}

/** The commands in the order in which they run. Of a pipe, only its first part. */
function reachedBy(script: string, start: string, followed: Set<string>): string[][] {
  let folder = start;
  const commands = (parseScript(script) ?? []).flatMap(({ parts }) => simpleCommands(parts[0]));
  return commands.flatMap((all) => {
    const words = all.slice(all.findIndex((word) => !/^\w+=/.test(word)));
    if (words[0] === 'cd') folder = resolve(folder, words[1] ?? '');
    if (ONLY_TIDIES.test(words[0] ?? '')) return [];
    const inner = followed.has(`${folder} ${words.join()}`) ? '' : scriptRunBy(words, folder);
    followed.add(`${folder} ${words.join()}`);
    return inner.trim() ? reachedBy(inner, folder, followed) : [words];
  });
}

function scriptRunBy([program = '', ...rest]: string[], folder: string): string {
  const args = rest.filter((word) => !word.startsWith('-'));
  if (/^(?:npm|pnpm|yarn|bun|run-s|npm-run-all)$/.test(program)) {
    const scripts = scriptsOf(textOrNothing(join(folder, 'package.json')));
    const names = args.map((name) => (name === 't' ? 'test' : name)).filter((name) => scripts.has(name));
    return names
      .flatMap((name) => [`pre${name}`, name, `post${name}`].map((some) => scripts.get(some) ?? ''))
      .join('\n');
  }
  if (program === 'make') {
    const makefile = ['GNUmakefile', 'makefile', 'Makefile']
      .map((name) => textOrNothing(join(folder, name)))
      .find(Boolean);
    const rules = [...(makefile ?? '').matchAll(/^([\w-][\w./-]*) *:(?!:?=)(.*)\n((?:\t.*\n?)*)/gm)];
    const wanted =
      args.length > 0 ? args.flatMap((target) => rules.filter(([, name]) => name === target)) : rules.slice(0, 1);
    return wanted
      .map(([, , needs = '', recipe = '']) => {
        const first = needs.split(/\s+/).filter((need) => rules.some(([, name]) => name === need));
        return [...first.map((need) => `make ${need}`), recipe.replace(/^\t[@-]*/gm, '')].join('\n');
      })
      .join('\n');
  }
  const file = /^(?:ba|da)?sh$/.test(program) ? args[0] : program;
  return file?.endsWith('.sh') ? textOrNothing(resolve(folder, file)) : '';
}
