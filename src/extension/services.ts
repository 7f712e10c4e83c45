import type * as vscode from 'vscode';
import type { Approvals } from './dialogs/approvals';
import type { Documents } from './documents/documents';
import type { Lifetime } from './lifetime';
import type { Kept } from './review/kept';
import type { UnderReview } from './review/under-review';
import type { History } from './running/history';
import type { Runner } from './running/runner';
import type { Redraw } from './views/redraw';

/** What one window keeps. `darn.ts` makes and wires them, and none of them knows of this list. */
export interface Services {
  extensionUri: vscode.Uri;
  secrets: vscode.SecretStorage;
  workspaceState: vscode.Memento;
  log: vscode.LogOutputChannel;
  redraw: Redraw;
  lifetime: Lifetime;
  documents: Documents;
  history: History;
  approvals: Approvals;
  runner: Runner;
  kept: Kept;
  underReview: UnderReview;
}

/** A command or a view names the services that it uses, and can reach no other. */
export type Uses<Name extends keyof Services> = Pick<Services, Name>;
