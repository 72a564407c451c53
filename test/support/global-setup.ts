import { existsSync, statfsSync } from 'node:fs';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { CHROMIUM } from './browser.ts';
import { prepareTemplate, query } from './databases.ts';

/** Each fleet copies a database of some 500 files, which is much cheaper in memory. A container may have too little. */
function folderInMemory(folder = '/dev/shm') {
  const { bavail = 0, bsize = 0 } = existsSync(folder) ? statfsSync(folder) : {};
  return bavail * bsize > 2 ** 31 ? folder : undefined;
}

export default async function setup({ provide }) {
  if (!CHROMIUM) {
    if (process.env.REQUIRE_BROWSER) throw new Error('REQUIRE_BROWSER is set, and Chromium was not found');
    console.log('Skipping the browser tests: install Chromium, or set CHROMIUM_PATH.');
  }
  // A fleet's database lives for a second or so, and needs neither vacuuming nor a way back from a crash.
  const settings = { autovacuum: 'off', full_page_writes: 'off' };
  const postgres = await startPostgres({ settings, home: folderInMemory() });
  // The tests log in thousands of times, and checking a SCRAM password doubles the cost of each.
  const { password } = new URL(postgres.url);
  await query(postgres.url, `set password_encryption = md5; alter role vigia password '${password}'`);
  await prepareTemplate(postgres.url);
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
