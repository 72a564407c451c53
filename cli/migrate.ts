import { migrate } from '../src/platform/db/migrate.ts';
import { createLog } from '../src/platform/log.ts';
import { type Output, print } from './output.ts';
import { wire } from './wiring.ts';

export async function migrateCommand(output: Output): Promise<void> {
  const { settings } = await wire(process.env);
  const applied = await migrate(settings.database, createLog('silent'), (table) =>
    console.error(`Waiting for the table ${table}, which is in use.`),
  );
  print(
    output,
    { applied },
    applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The schema is up to date.',
  );
}
