import { createLog } from '../src/platform/log.ts';
import { migrate } from '../src/platform/migrate.ts';
import { loadSettings } from '../src/platform/settings.ts';
import { type Output, print } from './output.ts';

export async function migrateCommand(output: Output): Promise<void> {
  const applied = await migrate(loadSettings(process.env).database, createLog('silent'));
  print(
    output,
    { applied },
    applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'The schema is up to date.',
  );
}
