import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import {
  abortable,
  type ApprovalAnswer,
  describeApproval,
  isApproved,
  oneLine,
  type PendingApproval,
} from '../../core';
import type { Documents } from '../documents/documents';
import { folderName } from '../folders';
import { type Redraw, REDRAW_MS, setContext } from '../views/redraw';
import { paragraphs } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { DOUBLE_CLICK_MS } from './double-click';
import { showProblem } from './problems';

/** Enter picks the first button, so that one decides nothing. Escape picks Deny. */
const BUTTONS: (vscode.MessageItem & Partial<ApprovalAnswer>)[] = [
  { title: 'Show Details' },
  { title: 'Approve', decision: 'approve' },
  { title: 'Approve for This Run', decision: 'approve-for-run' },
  { title: 'Skip Step', decision: 'skip-step' },
  { title: 'Deny', decision: 'deny', isCloseAffordance: true },
];
/** A click that comes sooner than this after a request appears was meant for whatever was there before. */
const SEEN_MS = DOUBLE_CLICK_MS;

/** The requests of all of the window's runs that wait for the user. They get one modal at a time. */
export class Approvals {
  private readonly waiting = new Map<PendingApproval, (answer: ApprovalAnswer) => void>();
  private readonly queued = new Set<PendingApproval>();
  private readonly read = new WeakSet<PendingApproval>();
  private modals: Promise<void> = Promise.resolve();
  private answeredAt = -Infinity;
  private rowsMovedAt = 0;

  constructor(
    private readonly documents: Documents,
    private readonly redraw: Redraw,
  ) {}

  get pending(): PendingApproval[] {
    return [...this.waiting.keys()];
  }

  async ask(request: PendingApproval, signal: AbortSignal): Promise<ApprovalAnswer> {
    const answered = new Promise<ApprovalAnswer>((resolve) => this.waiting.set(request, resolve));
    this.announce();
    this.showModal(request);
    try {
      return await abortable(answered, signal);
    } finally {
      this.waiting.delete(request);
      this.announce();
    }
  }

  /** Code cannot close a modal, so an answer may come after its run has ended. That one is dropped. */
  answer(request: PendingApproval, answer: ApprovalAnswer): void {
    if (isApproved(answer) && this.isUnread(request)) return void this.showDetails(request).catch(showProblem);
    this.answeredAt = performance.now();
    this.waiting.get(request)?.(answer);
    if (isApproved(answer)) setContext('darn.hasApproved', true);
  }

  /** A row that has only just come under the pointer has not been read, and a row cuts a command off. Both get a modal. */
  approveRow(request: PendingApproval): void {
    const isNew = performance.now() - this.rowsMovedAt < REDRAW_MS + SEEN_MS;
    if (isNew || (request.kind === 'command' && !this.read.has(request))) this.showModal(request);
    else this.answer(request, { decision: 'approve' });
  }

  showModal(request: PendingApproval): void {
    if (this.queued.has(request)) return;
    this.queued.add(request);
    this.modals = this.modals
      .then(() => this.put(request))
      .catch(showProblem)
      .finally(() => this.queued.delete(request));
  }

  /** As the core describes a request, with the run and the folder that it comes from. */
  describe(request: PendingApproval): { question: string; facts: string; brief: string; origin: string } {
    const { question, lines, brief } = describeApproval(request);
    const { runName = request.runId, workspace = '', failure } = request;
    const folder = folderName(workspace);
    const worded = (line: string): string => (failure?.source === 'provider' ? inEditorWords(line) : line);
    const text = (some: string[]): string => [...some.map(worded), `Folder: ${oneLine(folder, 80)}`].join('\n');
    return { question, facts: text(lines), brief: text(brief), origin: `${folder} · ${oneLine(runName, 60)}` };
  }

  /** Opens a proposed change as a diff, or else the whole plan, command, or failure with the attempt's changes. */
  async showDetails(request: PendingApproval): Promise<void> {
    const { documents } = this;
    const { id, path, before, after, failure, diff } = request;
    const { question, facts, origin } = this.describe(request);
    if (path !== undefined && (before ?? after) !== undefined) {
      const sides = [before, after].map((text, side) => documents.uriOf(path, `${id}-${side}`, () => text ?? ''));
      return vscode.commands.executeCommand('vscode.diff', ...sides, `${path} (proposed in ${origin})`);
    }
    const text = paragraphs(
      question,
      facts,
      diff && `What the attempt changed\n\n${diff.trimEnd()}`,
      failure?.detail && `The whole failure\n\n${failure.detail}`,
    );
    await documents.show(`${origin} · ${request.taskId}`, text, id);
    this.read.add(request);
  }

  /** A command that no dialog can show whole is approved only once its details have been opened. */
  private isUnread(request: PendingApproval): boolean {
    return describeApproval(request).hidesCommand && !this.read.has(request);
  }

  private async put(request: PendingApproval, remark = ''): Promise<void> {
    // The second half of a double click must find no modal under it.
    await sleep(Math.max(0, this.answeredAt + DOUBLE_CLICK_MS - performance.now()));
    if (!this.waiting.has(request)) return;
    const { question, brief: detail } = this.describe(request);
    const buttons = this.isUnread(request)
      ? BUTTONS.filter(({ decision }) => !decision?.startsWith('approve'))
      : BUTTONS;
    const shownAt = performance.now();
    const chosen = await vscode.window.showWarningMessage(remark + question, { modal: true, detail }, ...buttons);
    const decision = chosen ? chosen.decision : 'deny';
    this.answeredAt = performance.now();
    if (!decision) {
      await vscode.commands.executeCommand('darn.runs.focus');
      return this.showDetails(request);
    }
    if (decision === 'deny' || this.answeredAt - shownAt >= SEEN_MS) return this.answer(request, { decision });
    await this.put(request, 'That answer came as this opened, so it did not count. ');
  }

  private announce(): void {
    this.rowsMovedAt = performance.now();
    this.redraw.soon();
  }
}
