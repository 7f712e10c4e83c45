#!/usr/bin/env node
// Takes the arguments that @vscode/test-electron gives to desktop VS Code, and runs the same suite in code-server.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './browser.mjs';
import { startCodeServer } from './code-server.mjs';
import { launch } from './project.mjs';

const SUITE_LIMIT_MS = 20 * 60_000;
/** The workbench logs these at the same level as the suite's own output. */
const WORKBENCH_CHATTER =
  /^(?:Resolv\w+ connection|Creating a socket|Creation of workbench|\w+ (?:fetching )?additional builtin|\[reconnection|\[Service Worker)/;

const [folder, ...args] = process.argv.slice(2);
const valuesOf = (name) => args.flatMap((arg) => (arg.startsWith(`--${name}=`) ? [arg.slice(name.length + 3)] : []));

await launch(async () => {
  const profile = dirname(valuesOf('user-data-dir')[0]);
  const server = await startCodeServer({ profile, args: ['--disable-workspace-trust'] });
  let browser;
  try {
    browser = await launchBrowser();
    return await runSuite(await browser.newPage(), server, linkExtensions(profile));
  } finally {
    await browser?.close();
    await server.stop();
  }
});

/** The web workbench keeps only one development path, but that may be a folder of extensions. */
function linkExtensions(profile) {
  const links = join(profile, 'development');
  mkdirSync(links);
  valuesOf('extensionDevelopmentPath').forEach((path, index) => symlinkSync(path, join(links, `extension-${index}`)));
  return links;
}

async function runSuite(page, server, extensions) {
  const remote = (path) => `vscode-remote://${new URL(server.origin).host}${pathToFileURL(path).pathname}`;
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', remote(extensions)],
    ['extensionTestsPath', remote(valuesOf('extensionTestsPath')[0])],
    ['skipWelcome', 'true'],
  ]);
  let exit;
  const exited = new Promise((resolve, reject) => {
    exit = resolve;
    page.on('crash', () => reject(new Error('The browser crashed.')));
    setTimeout(() => reject(new Error('The suite did not end within 20 minutes.')), SUITE_LIMIT_MS).unref();
  });
  await page.exposeFunction('codeAutomationExit', exit);
  await page.exposeFunction('codeAutomationLog', (_level, parts) => {
    if (!WORKBENCH_CHATTER.test(parts[0])) console.log(...parts);
  });
  await page.goto(`${server.address(folder)}&payload=${encodeURIComponent(payload)}`, { timeout: 120_000 });
  return exited;
}
