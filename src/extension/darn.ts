import * as vscode from 'vscode';
import { Approvals } from './approvals';
import { shownIn } from './changes';
import { Documents } from './documents';
import { History } from './history';
import { Runner } from './runner';
import { StatusBar } from './status-bar';
import { gateRows } from './views/gate';
import { lessonRows } from './views/lessons';
import { pipelineRows } from './views/pipelines';
import { runRows } from './views/runs';
import type { Tree } from './views/tree';

/** However fast a run's events come, the views, the report and the chat are redrawn no more often than this. */
const REDRAW_MS = 200;
/** Clocks move, and other processes write journals, lessons and gate state. */
const POLL_MS = 1000;

/** What one window keeps, wired together. It is made when a view is first shown or a command first used. */
export class Darn {
  readonly log: vscode.LogOutputChannel = vscode.window.createOutputChannel('Darn', { log: true });
  readonly documents: Documents = new Documents();
  readonly approvals: Approvals = new Approvals(this);
  readonly runner: Runner = new Runner(this);
  readonly history: History = new History(this);
  private readonly statusBar = new StatusBar(this);
  private readonly redrawn = new vscode.EventEmitter<void>();
  readonly onDidRedraw: vscode.Event<void> = this.redrawn.event;
  private readonly poll = setInterval(() => this.changed(), POLL_MS);
  private redraw?: NodeJS.Timeout;

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly trees: Record<'runs' | 'pipelines' | 'lessons' | 'gate', Tree>,
  ) {
    trees.runs.show(() => runRows(this));
    trees.pipelines.show(pipelineRows(this));
    trees.lessons.show(lessonRows(this));
    trees.gate.show(() => gateRows(this));
    const watchReview = vscode.window.onDidChangeActiveTextEditor((editor) => {
      void vscode.commands.executeCommand('setContext', 'darn.reviewing', shownIn(editor?.document.uri) !== undefined);
    });
    context.subscriptions.push(watchReview, this.log, this.documents, this.statusBar, this.redrawn);
  }

  /** Has everything that is in sight brought up to date soon. */
  changed(): void {
    this.redraw ??= setTimeout(() => {
      this.redraw = undefined;
      for (const tree of Object.values(this.trees)) tree.refresh();
      this.statusBar.refresh();
      this.redrawn.fire();
    }, REDRAW_MS);
  }

  async close(): Promise<void> {
    clearInterval(this.poll);
    await this.runner.close();
    clearTimeout(this.redraw);
  }
}
