import { startPostgres } from '../../sandbox/stores/stores.ts';
import { query } from '../support/databases.ts';
import { vigia } from '../support/processes.ts';
import { buildReleases } from './build.ts';
import { RELEASES } from './releases.ts';

/** Has the release make its schema once, in a database that the tests copy. */
async function makeTemplate(postgres, { program, template }) {
  await query(postgres.url, `create database ${template}`);
  const env = { DATABASE_URL: new URL(template, postgres.url).href, REDIS_URL: 'redis://127.0.0.1:1' };
  const { code, stderr } = await vigia(['migrate'], env, program);
  if (code !== 0) throw new Error(stderr);
}

export default async function setup({ provide }) {
  await buildReleases();
  const postgres = await startPostgres();
  await Promise.all(RELEASES.map((release) => makeTemplate(postgres, release)));
  provide('postgresUrl', postgres.url);
  return postgres.remove;
}
