import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { firstFound, onPath, run } from './project.mjs';

const MISSING = `No browser was found and none could be downloaded.
Install Chromium, Chrome or Edge (on Debian: apt-get install chromium-headless-shell), or give its path in DARN_BROWSER.`;

/** The page can reach loopback and nothing else. */
const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
];

/** Starts a headless browser: the one that DARN_BROWSER names, else an installed one, else Playwright's download. */
export async function launchBrowser() {
  const { chromium } = await import('playwright-core');
  const start = (which) => chromium.launch({ ...which, args: OFFLINE });
  if (process.env.DARN_BROWSER) return start({ executablePath: process.env.DARN_BROWSER });

  // The bare shell takes a fifth less CPU than the whole browser.
  const executablePath = firstFound(['chromium-headless-shell', 'chromium', 'chromium-browser'].flatMap(onPath));
  const installed = [...(executablePath ? [{ executablePath }] : []), { channel: 'chrome' }, { channel: 'msedge' }, {}];
  for (const which of installed) {
    const browser = await start(which).catch(() => undefined);
    if (browser) return browser;
  }
  const playwright = dirname(createRequire(import.meta.url).resolve('playwright-core/package.json'));
  if (run(process.execPath, [join(playwright, 'cli.js'), 'install', '--only-shell', 'chromium']) !== 0)
    throw new Error(MISSING);
  return start({});
}
