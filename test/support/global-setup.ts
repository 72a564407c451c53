import { startPostgres } from '../../sandbox/stores/stores.ts';
import { CHROMIUM } from './browser.ts';
import { prepareTemplate } from './databases.ts';

export default async function setup({ provide }) {
  if (!CHROMIUM) {
    if (process.env.REQUIRE_BROWSER) throw new Error('REQUIRE_BROWSER is set, and Chromium was not found');
    console.log('Skipping the browser tests: install Chromium, or set CHROMIUM_PATH.');
  }
  const postgres = await startPostgres();
  await prepareTemplate(postgres.url);
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
