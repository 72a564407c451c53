import { startPostgres } from '../../sandbox/stores/stores.ts';
import { CHROMIUM } from './browser.ts';
import { prepareTemplate, query } from './databases.ts';

export default async function setup({ provide }) {
  if (!CHROMIUM) {
    if (process.env.REQUIRE_BROWSER) throw new Error('REQUIRE_BROWSER is set, and Chromium was not found');
    console.log('Skipping the browser tests: install Chromium, or set CHROMIUM_PATH.');
  }
  const postgres = await startPostgres();
  // Each test leaves a database behind, and autovacuum would go on visiting all of them every minute.
  await query(postgres.url, 'alter system set autovacuum = off');
  await query(postgres.url, 'select pg_reload_conf()');
  // The tests log in thousands of times, and checking a SCRAM password doubles the cost of each.
  const { password } = new URL(postgres.url);
  await query(postgres.url, `set password_encryption = md5; alter role vigia password '${password}'`);
  await prepareTemplate(postgres.url);
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
