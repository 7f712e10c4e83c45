import { redact } from '../../../base/redact';
import { renderText, type Values } from '../../../pipeline/template';

const VALUE_CHARS = 60;

/** Fills in a branch's name. Each value becomes one word that git, a shell and every file system take. */
export function branchName(template: string, values: Values): string {
  return renderText(template, (name) => {
    const words = redact(values(name).slice(0, 1000)).match(/[\p{L}\p{M}\p{N}_]+(?:\.(?!lock)[\p{L}\p{N}_]+)*/gu) ?? [];
    const word = [...words.join('-')].slice(0, VALUE_CHARS).join('');
    return word.replace(/[.-]$/, '') || 'item';
  });
}

/** Numbers the names that repeat an earlier one, in any letter case. */
export function distinctNames(names: string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const counts = new Map<string, number>();
  return names.map((name) => {
    const key = name.toLowerCase();
    let count = (counts.get(key) ?? 0) + 1;
    while (count > 1 && given.has(`${key}-${count}`)) count++;
    counts.set(key, count);
    return count > 1 ? `${name}-${count}` : name;
  });
}
