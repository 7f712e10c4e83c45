import type { Locator, Page } from 'playwright-core';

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
    await this.pickRow(label).click();
  }

  /** Accepts the input box whose title or prompt holds `asking`, with `text` or else with what it offers. */
  async answer(asking: Text, text?: string) {
    const input = this.page
      .locator('.quick-input-widget:visible', { hasText: asking })
      .locator('.quick-input-box input');
    if (text !== undefined) await input.fill(text);
    await input.press('Enter');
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

  async inlineAction(row: Locator, title: string) {
    await row.hover();
    await row.getByRole('button', { name: title, exact: true }).click();
  }

  async contextAction(target: Locator, title: Text) {
    await target.click({ button: 'right' });
    // A menu ignores the mouse for a moment after it opens.
    await this.page.getByRole('menuitem', { name: title }).first().click({ delay: 200 });
  }

  /** Waits for a modal dialog. */
  async modal() {
    const box = this.page.locator('.monaco-dialog-box');
    await box.waitFor();
    return {
      box,
      message: await box.locator('.dialog-message').innerText(),
      detail: await box.locator('.dialog-message-detail').innerText(),
      /** As drawn, which is not the order in which they were given, and with Cancel among them. */
      buttons: await box.locator('.dialog-buttons .monaco-button').allInnerTexts(),
      click: (name: string) => box.getByRole('button', { name, exact: true }).click(),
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
    await this.pick(label);
  }
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const exactly = (text: string) => new RegExp(`^${escaped(text)}$`);
