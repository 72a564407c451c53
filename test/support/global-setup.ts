import { startPostgres } from '../../sandbox/stores/stores.ts';
import { prepareTemplate } from './databases.ts';

export default async function setup({ provide }) {
  const postgres = await startPostgres();
  await prepareTemplate(postgres.url);
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
