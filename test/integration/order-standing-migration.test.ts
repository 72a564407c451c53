import { expect, inject, test } from 'vitest';
import { MIGRATIONS } from '../../src/platform/db/migrations.ts';
import { createDatabase, query } from '../support/databases.ts';

const NAME = '030-order-standing';
const DELIVERED_AT = new Date('2026-09-01T12:00:00.123Z');

test('the migration counts missing orders apart, and lets the mark of one be undone', async () => {
  const url = await createDatabase(inject('postgresUrl'), 'template0');
  await query(url, 'create table kysely_migration (name varchar(255) primary key, timestamp varchar(255))');
  for (const [name, script] of Object.entries(MIGRATIONS)) if (name < NAME) await query(url, script);
  await query(
    url,
    `insert into orders (code, state, first_seen_at, delivered_at, delivered_by, erp_id, missing_since)
    select code, 'delivered', $1, $1, 'insert', '7', case code when 'missing' then now() end
    from unnest('{marked,missing,resent}'::text[]) as code`,
    [DELIVERED_AT],
  );
  await query(
    url,
    `insert into history (entity, subject, at, from_state, to_state, cause, operator) values
      ('order', 'marked', now(), 'delivered', 'delivered', 'mark-entered', 'ana'),
      ('order', 'resent', now(), 'delivered', 'delivered', 'mark-entered', 'ana'),
      ('order', 'resent', now(), 'sending', 'delivered', 'inserted', null)`,
  );

  await query(url, MIGRATIONS[NAME]);
  expect(
    await query(
      url,
      'select delivered_by as by, unsent, earlier_delivery as earlier from orders order by code',
    ),
  ).toEqual([
    { by: 'operator', unsent: null, earlier: { at: DELIVERED_AT.getTime(), by: 'insert', erpId: '7' } },
    { by: 'insert', unsent: 'missing', earlier: null },
    { by: 'insert', unsent: null, earlier: null },
  ]);
  expect(
    await query(url, "select sum(count)::int as count from state_counts where unsent = 'missing'"),
  ).toEqual([{ count: 1 }]);
});
