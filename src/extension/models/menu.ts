import * as vscode from 'vscode';
import { oneLine } from '../../core';
import { asPlainText } from '../words/screen-text';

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
  title: string;
  placeholder: string;
  entries: Entry<T>[];
  /** Entries that take a while to find. They go on top, and the others can be chosen meanwhile. */
  later?: Promise<Entry<T>[]>;
  /** What it means to take the typed text as it is, if that is possible. It is offered after all that match the text. */
  typed?: (text: string) => T | undefined;
}

/** A quick pick whose rows stay text. Resolves to nothing if the user leaves it. */
export function showMenu<T>({ title, placeholder, entries, later, typed }: Menu<T>): Promise<T | undefined> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  Object.assign(picker, { title: asPlainText(title), placeholder, ignoreFocusOut: true, busy: later !== undefined });
  let known = entries;
  let own: T | undefined;
  const ownOf = (text: string): T | undefined =>
    text && !known.some(({ label }) => label === text) ? typed?.(text) : undefined;
  const fill = (): void => {
    own = ownOf(picker.value.trim());
    const asTyped = itemOf({ label: 'Use it as typed', description: picker.value, icon: 'edit', value: own });
    picker.items = [...known.map(itemOf), ...(own === undefined ? [] : [{ ...asTyped, alwaysShow: true }])];
  };
  return new Promise<T | undefined>((resolve, reject) => {
    picker.onDidChangeValue((text) => (own ?? ownOf(text.trim())) && fill());
    picker.onDidAccept(() => {
      // Enter may come before the row for what was typed has been drawn.
      const value = picker.selectedItems[0]?.value ?? ownOf(picker.value.trim());
      if (value !== undefined) resolve(value);
    });
    picker.onDidTriggerItemButton(({ item, button }) => resolve(item.buttons?.find((one) => one === button)?.value));
    picker.onDidHide(() => resolve(undefined));
    later?.then((found) => {
      known = [...found, ...entries];
      picker.busy = false;
      fill();
    }, reject);
    fill();
    picker.show();
  }).finally(() => picker.dispose());
}

type Item<T> = Omit<vscode.QuickPickItem, 'buttons'> & {
  value?: T;
  buttons?: (vscode.QuickInputButton & { value: T })[];
};

function itemOf<T>({ label, description, detail, icon, value, buttons }: Entry<T>): Item<T> {
  const line = (text?: string): string | undefined => text && asPlainText(oneLine(text, 300));
  return {
    label: line(label) ?? '',
    description: line(description),
    detail: line(detail),
    iconPath: icon ? new vscode.ThemeIcon(icon) : undefined,
    kind: value === undefined ? vscode.QuickPickItemKind.Separator : undefined,
    value,
    buttons: buttons?.map(({ icon, ...button }) => ({ ...button, iconPath: new vscode.ThemeIcon(icon) })),
  };
}
