import { migrate } from '../src/platform/db/migrate.ts';
import { createLog } from '../src/platform/log.ts';
import { type Output, print } from './output.ts';
import { wire } from './wiring.ts';

export async function migrateCommand(output: Output): Promise<void> {
  const { applied, newer } = await migrate((await wire(process.env)).settings.database, createLog('silent'));
  const nothingToDo =
    newer.length > 0
      ? `A later release has applied ${newer.join(', ')}. This one runs under that schema.`
      : 'The schema is up to date.';
  print(output, { applied }, applied.length > 0 ? `Applied ${applied.join(', ')}.` : nothingToDo);
}
