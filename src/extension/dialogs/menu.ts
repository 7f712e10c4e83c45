import * as vscode from 'vscode';
import { oneLine } from '../../core';
import { asPlainText } from '../words/screen-text';

const PATIENCE_MS = 1500;

/** A row of a menu, or with no `value` a heading. */
export interface Entry<T> {
  label: string;
  description?: string;
  detail?: string;
  icon?: string;
  value?: T;
  /** Short cuts for the mouse. */
  buttons?: { icon: string; tooltip: string; value: T }[];
}

interface Menu<T> {
  title?: string;
  placeholder: string;
  /** As a function, it gives the entries for what has been typed, and the editor filters none of them out. */
  entries: Entry<T>[] | ((typed: string) => Entry<T>[]);
  /** Entries that take a while to find. They go on top, and the others can be chosen if that takes long. */
  later?: Promise<Entry<T>[]>;
  /** What it means to take the typed text as it is, if that is possible. It is offered after all that match the text. */
  typed?: (text: string) => T | undefined;
  /** Typing also matches descriptions and details. */
  searchesAll?: boolean;
}

export function pick<T>(entries: Entry<T>[], placeholder: string, title?: string): Promise<T | undefined> {
  return showMenu({ entries, placeholder, title, searchesAll: true });
}

/** A quick pick whose rows stay text. Resolves to nothing if the user leaves it. */
export function showMenu<T>({
  title,
  placeholder,
  entries,
  later,
  typed,
  searchesAll,
}: Menu<T>): Promise<T | undefined> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  const matching = { matchOnDescription: searchesAll, matchOnDetail: searchesAll };
  Object.assign(picker, { title: line(title), placeholder, ignoreFocusOut: true, busy: !!later, ...matching });
  const isLive = typeof entries === 'function';
  let found: Entry<T>[] = [];
  let own: T | undefined;
  const known = (): Entry<T>[] => [...found, ...(isLive ? entries(picker.value) : entries)];
  const ownOf = (text: string): T | undefined =>
    text && !known().some(({ label }) => label === text) ? typed?.(text) : undefined;
  const fill = (): void => {
    own = ownOf(picker.value.trim());
    const asTyped = { label: 'Use it as typed', description: picker.value, icon: 'edit', value: own };
    picker.items = [...known().map((entry) => itemOf(entry, isLive)), ...(own ? [itemOf(asTyped, true)] : [])];
  };
  return new Promise<T | undefined>((resolve, reject) => {
    picker.onDidChangeValue((text) => (isLive || own || ownOf(text.trim())) && fill());
    picker.onDidAccept(() => {
      // Enter may come before the row for what was typed has been drawn.
      const value = picker.selectedItems[0]?.value ?? ownOf(picker.value.trim());
      if (value !== undefined) resolve(value);
    });
    picker.onDidTriggerItemButton(({ item, button }) => resolve(item.buttons?.find((one) => one === button)?.value));
    picker.onDidHide(() => resolve(undefined));
    // A choice that is made while the list is replaced goes to another row, so it is filled once if that is soon enough.
    const early = later && setTimeout(fill, PATIENCE_MS);
    if (!later) fill();
    later?.then((more) => {
      clearTimeout(early);
      found = more;
      picker.busy = false;
      const isWanted = ({ label }: Entry<T>): boolean => !own || label.includes(picker.value.trim());
      if (picker.items.length === 0 || more.some(isWanted)) fill();
    }, reject);
    picker.show();
  }).finally(() => picker.dispose());
}

const line = (text?: string): string | undefined => text && asPlainText(oneLine(text, 300));

type Item<T> = Omit<vscode.QuickPickItem, 'buttons'> & {
  value?: T;
  buttons?: (vscode.QuickInputButton & { value: T })[];
};

function itemOf<T>({ label, description, detail, icon, value, buttons }: Entry<T>, alwaysShow: boolean): Item<T> {
  return {
    label: line(label) ?? '',
    description: line(description),
    detail: line(detail),
    iconPath: icon ? new vscode.ThemeIcon(icon) : undefined,
    kind: value === undefined ? vscode.QuickPickItemKind.Separator : undefined,
    value,
    alwaysShow,
    buttons: buttons?.map(({ icon, ...button }) => ({ ...button, iconPath: new vscode.ThemeIcon(icon) })),
  };
}
