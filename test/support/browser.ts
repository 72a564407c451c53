import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { LOGIN } from '../../sandbox/world.ts';
import { basic } from './client.ts';
import { which } from './processes.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Where Chromium is, if anywhere. */
export const CHROMIUM = process.env.CHROMIUM_PATH
  ? [process.env.CHROMIUM_PATH].find(existsSync)
  : (which(NAMES) ?? [chromium.executablePath()].find(existsSync));

/** No name resolves in it, so it can reach nothing but loopback. */
export function launchBrowser() {
  const args = [
    '--disable-background-networking',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

/** Sends HTTP Basic unasked, since the console sends a browser to its login page and makes no challenge. */
export async function operatorPage(browser, { login = LOGIN, ...options } = {}) {
  const page = await browser.newPage({ extraHTTPHeaders: { authorization: basic(login) }, ...options });
  page.setDefaultTimeout(30_000);
  return page;
}
