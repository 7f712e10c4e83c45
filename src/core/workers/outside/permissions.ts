import { join } from 'node:path';
import { type ApprovalAnswer, isApproved, type Question } from '../../base/approval';
import { redact } from '../../base/redact';
import type { AgentAction } from '../../providers/agent-access';
import type { ProtectedFiles } from '../../workspace/protect/protected-files';
import { loadFile } from '../../workspace/files/disk';
import type { ResolvedPath } from '../../workspace/files/disk';
import { resolveInside } from '../../workspace/files/guard';
import { Refusal } from '../../workspace/files/refusal';
import { resolveToRead } from '../../workspace/files/siblings';
import { isAllowed, screen } from '../../workspace/shell/allow';
import { refuseUnsafeRead } from '../../workspace/shell/reading-git';
import { runsTestFiles } from '../../workspace/shell/one-test';

const LEADING_CD = /^\s*cd (?!['"]?-)(?:([\w./:@+-]+)|'([^']+)'|"([^"$`%!]+)") *&&/;

export interface PermissionRules {
  workspace: string;
  isWriter: boolean;
  isSandboxed: boolean;
  /** The command prefixes that need no approval. */
  allowed: readonly string[];
  protectedFiles?: ProtectedFiles;
  /** Absent unless there is someone to ask. */
  ask?: (question: Question) => Promise<ApprovalAnswer>;
  isUnsaved?: (absolutePath: string) => boolean;
}

/** The user said no, and said why. */
export class Remark extends Refusal {}

/** Answers an outside agent's requests as the same calls of Darn's own tools would be answered. */
export class Permissions {
  /** The protected files that the user has let it change. */
  readonly excused = new Set<string>();

  constructor(private readonly rules: PermissionRules) {}

  /** Rejects with a `Refusal` if the agent may not do this in the checkout at `root`. */
  async check(action: AgentAction, root: string): Promise<void> {
    const { isWriter, isSandboxed, allowed, workspace } = this.rules;
    const { kind, agent, command, title } = action;
    const isListed = kind === 'command' && (await this.isListed(command ?? '', root));
    if (!isWriter && kind !== 'read' && !isListed) throw new Refusal('denied', 'This step only reads.');
    if (kind === 'command' || kind === 'other') {
      if (isSandboxed || isListed) return;
      const why = `It is not on the allow list (${allowed.join(', ') || 'empty'}).`;
      return this.put({ kind: 'command', agent, text: kind === 'command' ? command : title }, why);
    }
    for (const path of action.paths) {
      if (kind === 'read') resolveToRead({ root, workspace }, path);
      else await this.checkChange(action, path, resolveInside(root, path));
    }
  }

  /** Agents like to begin with a `cd`, which needs no entry within the checkout. Nor does a git command that only reads. */
  private async isListed(command: string, root: string): Promise<boolean> {
    const { isWriter, isSandboxed, allowed, protectedFiles } = this.rules;
    if (isWriter && (isSandboxed || isAllowed(command, allowed))) return true;
    const [lead = '', ...spellings] = LEADING_CD.exec(command) ?? [];
    const folder = folderIn(root, spellings.join('') || '.');
    if (folder === undefined) return false;
    const isTestRun = (words: string[]): boolean => runsTestFiles(words, protectedFiles?.reach, folder);
    const { unlisted, gitReads } = screen(command.slice(lead.length), isWriter ? [...allowed, isTestRun] : []);
    if (unlisted !== undefined || (gitReads.length > 0 && folder !== root)) return false;
    for (const words of gitReads) await refuseUnsafeRead(root, words);
    return true;
  }

  /** What a request does not show is judged after the turn, from the files. */
  private async checkChange({ kind, agent, edits }: AgentAction, path: string, place: ResolvedPath): Promise<void> {
    const { protectedFiles, ask, isUnsaved } = this.rules;
    const { absolute, relative } = place;
    if (isUnsaved?.(absolute)) throw new Refusal('denied', `${relative} has unsaved changes in the editor. Leave it.`);
    const edit = edits.find((some) => some.path === path);
    if (!edit && kind !== 'delete' && !protectedFiles?.isOutOfScope(relative)) return;
    const before = edit || kind === 'delete' ? loadFile(place)?.bytes : undefined;
    const after = kind === 'delete' ? undefined : edit && edited(before?.toString(), edit);
    const why = protectedFiles?.objection(relative, before, after === undefined ? undefined : Buffer.from(after));
    const shown = { agent, path: relative, before: before && redact(before.toString()), after: after && redact(after) };
    if (why) {
      await this.put({ kind: 'protected-edit', ...shown }, why);
      this.excused.add(relative);
    } else if (kind === 'delete' && ask) await this.put({ kind: 'delete', ...shown }, 'Leave the file.');
  }

  private async put(question: Question, why: string): Promise<void> {
    const answer = await this.rules.ask?.(question);
    if (!answer) throw new Refusal('denied', why);
    if (isApproved(answer)) return;
    if (answer.comment) throw new Remark('denied', `The user denied this. They say: ${answer.comment}`);
    throw new Refusal('denied', `The user denied this. ${why}`);
  }
}

function folderIn(root: string, path: string): string | undefined {
  try {
    return join(root, resolveInside(root, path).relative);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Some agents show the whole file, and some only the piece that they replace. */
function edited(text: string | undefined, { oldText, newText }: AgentAction['edits'][number]): string {
  return text !== undefined && oldText && text.includes(oldText) ? text.replace(oldText, () => newText) : newText;
}
