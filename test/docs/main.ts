import { readFileSync, writeFileSync } from 'node:fs';
import { ROOT } from '../support/processes.ts';
import { migrationList, schemaFiles } from './schema.ts';

// Writes every generated file. With --check it only compares them.

function keep(path, text) {
  if (!process.argv.includes('--check')) writeFileSync(ROOT + path, text);
  else if (readFileSync(ROOT + path, 'utf8') !== text) {
    console.error(`${path} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  }
}

keep('src/platform/db/migrations.ts', migrationList());
// Only now, so that the code which these load has the new list.
const { fill, PAGES } = await import('./pages.ts');
for (const [path, blocks] of Object.entries(PAGES))
  keep(path, fill(readFileSync(ROOT + path, 'utf8'), blocks()));
for (const [path, text] of Object.entries(await schemaFiles())) keep(path, text);
