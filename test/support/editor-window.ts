import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { until } from './editor-until';

type Text = string | RegExp;

/** A window of the editor, as a user works it. What gives a locator waits for nothing until it is used. */
export class EditorWindow {
  constructor(readonly page: Page) {}

  async load(address: string) {
    await this.page.goto(address, { timeout: 120_000 });
    await this.ready();
  }

  async reload() {
    await this.page.reload({ timeout: 120_000 });
    await this.ready();
  }

  /**
   * The first time, the web workbench reads a workspace file while it starts, and misses the folders if they come at the
   * wrong moment. It has cached them by then, so a reload finds them.
   */
  async showsItsFolders() {
    const folder = this.page.locator('.explorer-folders-view .monaco-list-row').first();
    await folder.waitFor({ timeout: 10_000 }).catch(() => this.reload());
  }

  /** Leaving the page ends its extension host. Merely closing it would leave that waiting for a reconnection. */
  async close() {
    if (this.page.isClosed()) return;
    await this.page.goto('about:blank');
    await this.page.close();
  }

  /** Runs a command from the palette by its whole title, such as "Darn: Run Pipeline". */
  async command(title: string) {
    await this.choose(`>${title}`, new RegExp(`^${escaped(title)}(\\.\\.\\.|…)?$`));
  }

  /** Opens a file of the workspace by its relative path. */
  async openFile(path: string) {
    const name = exactly(path.split('/').at(-1)!);
    await this.choose(path, name);
    await this.page.locator('.tab.active .label-name', { hasText: name }).waitFor();
  }

  /** The row of the open quick pick whose label holds `label`. */
  pickRow(label: Text) {
    const has = this.page.locator('.label-name', { hasText: label });
    return this.page.locator('.quick-input-list .monaco-list-row:visible', { has }).first();
  }

  async pick(label: Text) {
    await this.pickRow(label).waitFor();
    // A list that is still being filled is drawn again, and loses a click.
    await this.page.locator('.quick-input-progress.active').waitFor({ state: 'detached' });
    await this.pickRow(label).click();
  }

  /** Accepts the input box whose title or prompt holds `asking`, with `text` or else with what it offers. */
  async answer(asking: Text, text?: string) {
    await this.prompt(asking).waitFor();
    // Typing clears an objection, so the box is not found by its text again.
    const input = this.page.locator('.quick-input-box input');
    if (text !== undefined) await input.fill(text);
    await input.press('Enter');
  }

  /** The quick pick or input box that holds `text`. */
  prompt(text: Text) {
    return this.page.locator('.quick-input-widget:visible', { hasText: text });
  }

  /** Without the mouse: types `typed` into the quick pick that holds `title`, and presses Enter on the row `label`. */
  async pickByKeys(title: Text, typed: string, label: Text = typed) {
    await this.prompt(title).waitFor();
    await this.page.keyboard.insertText(typed);
    const has = this.page.locator('.label-name', { hasText: label });
    await this.page.locator('.quick-input-list .monaco-list-row.focused', { has }).waitFor();
    await this.page.keyboard.press('Enter');
  }

  /** Two clicks on one spot, with time between them for the screen to change. */
  async slowDoubleClick(target: Locator) {
    const { x, y, width, height } = (await target.boundingBox())!;
    const click = () => this.page.mouse.click(x + width / 2, y + height / 2);
    // Sent by the clock, not one after the other, so that a busy machine does not draw them apart.
    await Promise.all([click(), sleep(250).then(click)]);
  }

  /** Closes what a test has left open. */
  async tidy() {
    const { keyboard } = this.page;
    while (await this.page.locator('.monaco-dialog-box, .quick-input-widget:visible').count())
      await keyboard.press('Escape');
    if (await this.page.locator('.tab').count()) await this.command('View: Close All Editors');
    if (await this.page.locator('.notification-toast').count())
      await this.command('Notifications: Clear All Notifications');
  }

  /** Opens the chat, and chooses the model of test/host/extensions/test-models. */
  async openChatOn(name: string) {
    // Listing the models is what makes the editor load them.
    await this.command('Darn: Manage Models');
    await this.pickRow('vscode/test/scripted').waitFor();
    await this.page.keyboard.press('Escape');
    await this.command('Chat: Open Chat');
    await this.page
      .locator('.chat-input-toolbars')
      .getByText(new RegExp(`Auto|${name}`))
      .click();
    const [model, others] = [name, 'Other Models'].map((hasText) =>
      this.page.locator('.action-widget .monaco-list-row', { hasText }),
    );
    await model.or(others).first().waitFor();
    // The list ignores a mouse that has not moved over it.
    if (!(await model.isVisible())) await others.dispatchEvent('click');
    await model.dispatchEvent('click');
  }

  async sayInChat(text: string) {
    const line = this.page.locator('.interactive-input-part .view-line');
    await line.click();
    await this.page.keyboard.insertText(text);
    await line.filter({ hasText: text.split(' ').at(-1) }).waitFor();
    await this.page.locator('.chat-execute-toolbar :is(.codicon-arrow-up, .codicon-send):not(.disabled)').click();
  }

  /** Shows the Darn container in the side bar. */
  async openDarn() {
    const tab = this.page.locator('.activitybar li[role=tab]:has(a[aria-label^="Darn"])');
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    await this.page.locator('.part.sidebar .title-label', { hasText: /^darn/i }).waitFor();
  }

  /** A view of the side bar by its title, such as "Gate". */
  view(title: string) {
    const has = this.page.locator('.pane-header h3.title', { hasText: exactly(title) });
    return this.page.locator('.part.sidebar .pane', { has });
  }

  /** The first row of a view whose label or description holds `text`. */
  row(view: string, text: Text) {
    return this.view(view).locator('.monaco-list-row', { hasText: text }).first();
  }

  /** The rows of a view that are in sight now, from the top. */
  rows(view: string) {
    return this.view(view)
      .locator('.monaco-list-row')
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
          .map((row) => ({
            label: row.querySelector('.label-name')?.textContent ?? '',
            description: row.querySelector('.label-description')?.textContent ?? '',
          })),
      );
  }

  /** A row's button, which shows only under the pointer. */
  async inlineButton(row: Locator, title: string) {
    const button = row.getByRole('button', { name: title, exact: true });
    // The row may move from under the pointer, or be drawn again.
    await until(async () => (await row.hover(), button.isVisible()));
    return button;
  }

  /** Whether the first `text` in a row is drawn whole, and not cut off by the side bar's edge or the end of its view. */
  isLegible(row: Locator, text: string) {
    return row.evaluate((element, wanted) => {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) {
        const start = texts.currentNode.textContent!.indexOf(wanted);
        if (start < 0) continue;
        const range = new Range();
        range.setStart(texts.currentNode, start);
        range.setEnd(texts.currentNode, start + wanted.length);
        const isInView =
          element.getBoundingClientRect().bottom <= element.closest('.pane')!.getBoundingClientRect().bottom;
        return (
          isInView &&
          range.getBoundingClientRect().right <=
            element.querySelector('.monaco-icon-label-container')!.getBoundingClientRect().right + 1
        );
      }
      return false;
    }, text);
  }

  async inlineAction(row: Locator, title: string) {
    await (await this.inlineButton(row, title)).click();
  }

  async contextAction(target: Locator, title: Text) {
    await target.click({ button: 'right' });
    // A menu ignores the mouse for a moment after it opens.
    await this.page.getByRole('menuitem', { name: title }).first().click({ delay: 200 });
  }

  /** Waits for a modal dialog, or for one that holds this text. */
  async modal(hasText?: Text) {
    const box = this.page.locator('.monaco-dialog-box', { hasText });
    await box.waitFor();
    // Darn counts no approval that comes before the dialog can have been seen.
    const seen = sleep(600);
    return {
      box,
      message: await box.locator('.dialog-message').innerText(),
      detail: await box.locator('.dialog-message-detail').innerText(),
      /** As drawn, which is not the order in which they were given. */
      buttons: await box.locator('.dialog-buttons .monaco-button').allInnerTexts(),
      click: async (name: string) => (await seen, box.getByRole('button', { name, exact: true }).click()),
    };
  }

  /** The toast that holds `text`. Its buttons are `getByRole('button', { name })`. */
  notification(text: Text) {
    return this.page.locator('.notification-toast', { hasText: text }).first();
  }

  statusItem(text: Text) {
    return this.page.locator('.statusbar-item', { hasText: text }).first();
  }

  /** The page inside the newest webview. */
  webview() {
    return this.page.locator('iframe.webview').last().contentFrame().locator('#active-frame').contentFrame();
  }

  async screenshot(path: string) {
    if (!this.page.isClosed()) await this.page.screenshot({ path });
  }

  private async ready() {
    await this.page.locator('.monaco-workbench .statusbar-item').first().waitFor({ timeout: 120_000 });
    await this.page.locator('.activitybar a[aria-label^="Darn"]').waitFor({ timeout: 120_000 });
  }

  /** The list holds only what was known when it opened, and the workbench may still be taking the focus: so try again. */
  private async choose(typed: string, label: RegExp) {
    for (let triesLeft = 9; ; triesLeft--) {
      try {
        await this.page.keyboard.press('F1');
        await this.page.locator('.quick-input-box input').fill(typed, { timeout: 3000 });
        await this.pickRow(label).waitFor({ timeout: 3000 });
        break;
      } catch (error) {
        if (triesLeft === 0) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
    await this.pickRow(label).click();
  }
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const exactly = (text: string) => new RegExp(`^${escaped(text)}$`);
