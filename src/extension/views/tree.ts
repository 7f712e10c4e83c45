import * as vscode from 'vscode';
import type { FailureLesson, PendingApproval, UnitState } from '../../core';
import type { Documents } from '../documents/documents';
import type { RunRef } from '../running/history';

/** What a command is asked to act on. A row of a view is one, and so is the argument of a notification's button. */
export interface Subject {
  run?: RunRef;
  step?: string;
  unit?: UnitState;
  /** With `step`, a group of failures. */
  cause?: string;
  /** A file that the run changed. */
  path?: string;
  request?: PendingApproval;
  lesson?: FailureLesson;
  provider?: string;
  model?: string;
  pipeline?: { path: string; workspace?: string };
}

/** A row as data. Its label, description and tooltip are shown as plain text. */
export interface Row extends Subject {
  /** Tells it from its siblings, and stays the same as it changes. */
  key: string;
  label: string;
  description?: string;
  tooltip?: string;
  icon?: Icon;
  /** Words that the manifest's menus test for. */
  kind?: string;
  expanded?: boolean;
  children?: () => Row[];
  /** What a click does. */
  open?: (documents: Documents) => unknown;
}

/** A click that shows this text in a tab. `key` tells tabs of one title apart. */
export function showing(title: string, text: string, key?: string): Row['open'] {
  return (documents) => documents.show(title, text, key);
}

export type Icon = readonly [id: string, colour?: string];

interface Node extends Row {
  id: string;
  /** The children that the editor holds, if it has asked for them. */
  shown?: Node[];
}

let turns: Promise<unknown> = Promise.resolve();

/** The views are asked for their rows together, and each gets a turn of its own so that no pause is long. */
function ownTurn(): Promise<unknown> {
  turns = turns.then(() => new Promise(setImmediate));
  return turns;
}

/** A view over rows that are cheap to compute again. Only those that differ are redrawn, so hovers and clicks survive. */
export class Tree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData: vscode.Event<Node[] | undefined> = this.changed.event;
  readonly view: vscode.TreeView<Node>;
  private readonly root: Node = { id: '', key: '', label: '' };

  constructor(
    id: string,
    private readonly prepare: () => Promise<unknown>,
  ) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
    this.view.onDidChangeVisibility(() => this.refresh());
  }

  show(rows: () => Row[]): void {
    this.root.children = rows;
  }

  async refresh(): Promise<void> {
    await ownTurn();
    const stale = this.view.visible ? staleUnder(this.root) : [];
    for (const node of stale) node.shown = undefined;
    if (stale.length > 0) this.changed.fire(stale[0] === this.root ? undefined : stale);
  }

  async getChildren(node: Node = this.root): Promise<Node[]> {
    await this.prepare();
    if (node === this.root) await ownTurn();
    return (node.shown = childrenOf(node).map((row) => ({ ...row, id: `${node.id}/${encodeURIComponent(row.key)}` })));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { id, label, description, tooltip, icon, path, kind, expanded, children, open } = node;
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      id,
      label,
      description,
      tooltip: tooltip ?? [label, description].filter(Boolean).join('\n'),
      iconPath: icon && new vscode.ThemeIcon(icon[0], icon[1] ? new vscode.ThemeColor(icon[1]) : undefined),
      resourceUri: path ? vscode.Uri.file(path) : undefined,
      contextValue: kind,
      collapsibleState: children ? (expanded ? Expanded : Collapsed) : None,
      command: open && { title: 'Open', command: 'darn.openRow', arguments: [node] },
    };
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }
}

/**
 * The click on a row that has been redrawn since arrives with nothing for its row. Taken for a call from the palette,
 * it would act on the whole run. Only a view's title, which is handed the focused row, may rightly give nothing.
 */
export function isForLostRow(menus: Record<string, vscode.Command[]>, id: string, args: unknown[]): boolean {
  const isIn = (menu: string): boolean => !!menus[menu]?.some(({ command }) => command === id);
  return args.length > 0 && !args[0] && isIn('view/item/context') && !isIn('view/title');
}

function staleUnder(node: Node): Node[] {
  const { shown } = node;
  if (!shown) return [];
  const rows = childrenOf(node);
  if (rows.length !== shown.length || rows.some(({ key }, index) => key !== shown[index]?.key)) return [node];
  return shown.flatMap((child, index) => {
    const before = lookOf(child);
    Object.assign(child, BLANK, rows[index]);
    return lookOf(child) === before ? staleUnder(child) : [child];
  });
}

const BLANK = {
  description: undefined,
  tooltip: undefined,
  icon: undefined,
  kind: undefined,
  children: undefined,
  open: undefined,
};

function lookOf({ label, description, tooltip, icon, kind, children, open }: Row): string {
  return JSON.stringify([label, description, tooltip, icon, kind, !children, !open]);
}

function childrenOf({ children }: Row): Row[] {
  try {
    return children?.() ?? [];
  } catch (error) {
    const open = (): never => {
      throw error;
    };
    return [{ key: 'problem', label: (error as Error).message, icon: ['error', 'list.errorForeground'], open }];
  }
}
