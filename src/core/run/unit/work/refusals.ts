import { redact } from '../../../base/redact';
import { oneLine } from '../../../base/text';
import type { ProtectedFiles } from '../../../workspace/protect/protected-files';

const MOST_TOLD = 3;

/** What a unit's agent was refused, in words for the user, each with the setting that would let it through. */
export class Refusals {
  private readonly waysForward = new Map<string, string>();

  /** Only the program and its subcommand are named, since an error's message never quotes an answer. */
  addCommand(part: string): void {
    const [variables = ''] = /^(?:\w+=\S* )*/.exec(part.trim()) ?? [];
    const program = part.trim().slice(variables.length);
    const [name = 'a command'] = /^[\w./-]{1,60}(?: [a-z][a-z-]{0,20}(?= |$))?/.exec(program) ?? [];
    const entry = oneLine(variables.replace(/=\S*/g, '=…') + name);
    this.waysForward.set(`run "${entry}"`, `add "${entry}" to the step's allow (--allow)`);
  }

  addChange(path: string, rules: ProtectedFiles | undefined): void {
    this.waysForward.set(`change ${oneLine(path)}`, wayToChange(path, rules));
  }

  /** Nothing if nothing was refused. */
  describe(): { what: string; hint: string } | undefined {
    const told = [...this.waysForward].slice(0, MOST_TOLD);
    if (told.length === 0) return undefined;
    const ways = [...new Set(told.map(([, way]) => way))].join('; ');
    return {
      what: redact(`The agent was not allowed to ${told.map(([what]) => what).join(' or ')}.`),
      hint: redact(`If the task needs that, ${ways}. In prompt mode you are asked instead.`),
    };
  }
}

function wayToChange(path: string, rules: ProtectedFiles | undefined): string {
  if (rules?.isOutOfScope(path)) return "widen the step's only (--only)";
  const isListed = rules?.objection(path, undefined, Buffer.alloc(0))?.includes('by this step');
  const isTest = rules?.isTestEdit(path, Buffer.from('before'), Buffer.from('after'));
  return isTest && !isListed
    ? 'set testEdits: review on the step (--test-edits review)'
    : "give the step's protect (--protect) a list without that file";
}
