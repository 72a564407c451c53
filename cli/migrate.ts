import { migrate } from '../src/platform/db/migrate.ts';
import { createLog } from '../src/platform/log.ts';
import { type Output, print } from './output.ts';
import { wire } from './wiring.ts';

export async function migrateCommand(output: Output): Promise<void> {
  const { settings } = await wire(process.env);
  const { applied, newer } = await migrate(settings.database, createLog('silent'), (table) =>
    console.error(`Waiting for the table ${table}, which is in use.`),
  );
  const nothingToDo =
    newer.length > 0
      ? `A later release has applied ${newer.join(', ')}. This one runs under that schema.`
      : 'The schema is up to date.';
  print(output, { applied }, applied.length > 0 ? `Applied ${applied.join(', ')}.` : nothingToDo);
}
