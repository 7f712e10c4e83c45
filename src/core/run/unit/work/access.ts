import { isApproved, type Question } from '../../../base/approval';
import { redact } from '../../../base/redact';
import { oneLine } from '../../../base/text';
import { blocked, type CheckoutAccess } from '../../../workers/assignment';
import type { GuardedShell } from '../../../workspace/shell/guarded-shell';
import type { ProtectedFiles } from '../../../workspace/protect/protected-files';
import type { Blobs } from '../../../workspace/checkout/blobs';
import type { FileChange } from '../../../workspace/checkout/changes';
import type { Checkout } from '../../../workspace/checkout/checkout';
import { refuseSecretArguments } from '../../../workspace/files/guard';
import { Refusal } from '../../../workspace/files/refusal';
import { UnitFiles } from '../../../workspace/files/unit-files';
import { screen } from '../../../workspace/shell/allow';
import { runsTestFiles } from '../../../workspace/shell/one-test';
import { refuseUnsafeRead } from '../../../workspace/shell/reading-git';
import type { Questions } from '../../asking/questions';
import { Refusals } from './refusals';

const MAX_TRESPASSES = 3;

export interface AccessOptions {
  checkout: Checkout;
  blobs: Blobs;
  shell: GuardedShell;
  protectedFiles?: ProtectedFiles;
  /** The command prefixes that need no approval. */
  allowed: string[];
  /** Those of them that are the step's own checks, and what must come before one. */
  checks: string[];
  beforeCheck: () => Promise<void>;
  questions: Questions;
  isUnsaved?: (absolutePath: string) => boolean;
  newProblems?: (absolutePath: string, signal: AbortSignal) => Promise<string[]>;
  report: (activity: string) => void;
}

/** The tools' view of a checkout: its files and commands, behind the guards and the user's approval. */
export class Access implements CheckoutAccess {
  readonly root: string;
  readonly files: UnitFiles;
  readonly allowed: string[];
  readonly report: (activity: string) => void;
  /** How many commands the agent has run. */
  commandsRun = 0;
  /** The protected files that its commands changed, until a check has been told of them. */
  readonly tampered = new Set<string>();
  /** What the step's rules kept the agent from doing. */
  readonly refusals = new Refusals();
  private trespasses = 0;

  constructor(private readonly options: AccessOptions) {
    ({ allowed: this.allowed, report: this.report } = options);
    this.root = options.checkout.root;
    this.files = new UnitFiles({ ...options, permit: (request, why) => this.permit(request, why) });
  }

  get changes(): readonly FileChange[] {
    return this.options.checkout.changes;
  }

  isProtected(path: string): boolean {
    return this.options.protectedFiles?.objection(path, Buffer.from('before'), Buffer.from('after')) !== undefined;
  }

  /** An editor sees only the workspace, and no copy of it. */
  async newProblems(path: string, signal: AbortSignal): Promise<string[]> {
    const { checkout, newProblems } = this.options;
    if (!newProblems || checkout.root !== checkout.workspace) return [];
    return (await newProblems(this.files.locate(path).absolute, signal)).map((line) => redact(line));
  }

  refused({ kind }: Refusal): void {
    if ((kind === 'outside' || kind === 'secret') && ++this.trespasses >= MAX_TRESPASSES) {
      throw blocked('The agent tried three times to leave the workspace or read a secret.');
    }
  }

  async runCommand(command: string, signal: AbortSignal): Promise<string> {
    const { shell, protectedFiles } = this.options;
    const isTestRun = (words: string[]): boolean => runsTestFiles(words, protectedFiles?.reach, this.root);
    const { unlisted, isOpaque, gitReads } = screen(command, [...this.allowed, isTestRun]);
    if (unlisted === undefined || shell.isSandboxed)
      for (const words of gitReads) await refuseUnsafeRead(this.root, words);
    else {
      const fault = isOpaque
        ? 'Redirections, substitutions and line breaks are not on the allow list.'
        : `\`${oneLine(unlisted)}\` is not on the allow list.`;
      const rest = `You may run: ${[...this.allowed, 'git commands that only read'].join(', ')}. For files, use the other tools.`;
      await this.permit({ kind: 'command', text: command }, `${fault} ${rest}`, unlisted);
    }
    if (!shell.isSandboxed && !this.allowed.includes(command.trim())) refuseSecretArguments(this.root, command);
    const isOwnCheck = this.options.checks.includes(command.trim());
    if (isOwnCheck) await this.options.beforeCheck();
    const { exitCode, output, putBack } = await shell.run(command, signal, {
      isCheck: this.allowed.includes(command.trim()),
      runner: isOwnCheck || screen(command, []).unlisted === undefined ? 'pipeline' : 'agent',
    });
    this.commandsRun++;
    signal.throwIfAborted();
    for (const { path, isTampering } of putBack) if (isTampering) this.tampered.add(path);
    const warnings = putBack.slice(0, 10).map(({ why }) => `\nPut back: ${why}`);
    return `Exit code ${exitCode}\n${shell.shown(output)}${warnings.join('')}`;
  }

  /** Only `prompt` mode has anyone to ask. Elsewhere a deletion goes ahead, undoably, and the rest is refused. */
  private async permit(question: Question, why: string, part?: string): Promise<void> {
    const { questions } = this.options;
    if (questions.mode !== 'prompt') {
      if (question.kind === 'delete') return;
      if (question.path) this.refusals.addChange(question.path, this.options.protectedFiles);
      else this.refusals.addCommand(part ?? '');
      throw new Refusal('denied', `Refused. ${why}`);
    }
    const answer = await questions.ask(question);
    if (isApproved(answer)) return;
    throw new Refusal('denied', `The user denied this. ${answer.comment ? `They say: ${answer.comment}` : why}`);
  }
}
