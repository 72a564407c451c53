import { startPostgres } from '../../sandbox/stores/stores.ts';
import { CHROMIUM } from './browser.ts';
import { prepareTemplate, query } from './databases.ts';

export default async function setup({ provide }) {
  if (!CHROMIUM) {
    if (process.env.REQUIRE_BROWSER) throw new Error('REQUIRE_BROWSER is set, and Chromium was not found');
    console.log('Skipping the browser tests: install Chromium, or set CHROMIUM_PATH.');
  }
  // A fleet's database lives for a second or so, and needs neither vacuuming nor a way back from a crash.
  const settings = { autovacuum: 'off', wal_level: 'minimal', max_wal_senders: 0, full_page_writes: 'off' };
  const postgres = await startPostgres({ settings });
  // The tests log in thousands of times, and checking a SCRAM password doubles the cost of each.
  const { password } = new URL(postgres.url);
  await query(postgres.url, `set password_encryption = md5; alter role vigia password '${password}'`);
  await prepareTemplate(postgres.url);
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
