import { randomUUID } from 'node:crypto';
import { expect, inject, test } from 'vitest';
import { MIGRATIONS } from '../../src/platform/db/migrations.ts';
import { createDatabase, query } from '../support/databases.ts';

const NAME = '019-retry-after';
const owed = {
  tid: 'B',
  amountCents: 500,
  cause: 'second-sale',
  foundAt: '2026-09-01T12:00:00.000Z',
  refundedAt: null,
};
const ended = { ...owed, tid: null, cause: 'late-charge', refundedAt: '2026-09-02T12:00:00.000Z' };

test("the migration tells a statement's charges that the acquirer ended from marked ones, and has those in doubt reviewed", async () => {
  const url = await createDatabase(inject('postgresUrl'), 'template0');
  await query(url, 'create table kysely_migration (name varchar(255) primary key, timestamp varchar(255))');
  for (const [name, script] of Object.entries(MIGRATIONS)) if (name < NAME) await query(url, script);
  async function store(purchase, charges, { cause = 'statement', doubt = null } = {}) {
    const id = randomUUID();
    await query(
      url,
      `insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments,
        customer_name, items, state, accepted_at, resolve_by, file_charges, doubt)
      values ($1, $2::text, '', $2::text, $2::text, 500, 1, 'Cliente Exemplo', '[]', 'cancelled', now(), now(), $3, $4)`,
      [id, purchase, charges && JSON.stringify(charges), doubt],
    );
    await query(
      url,
      `insert into history (entity, subject, at, from_state, to_state, cause) values ('payment', $1, now(), 'cancelled', 'cancelled', $2)`,
      [id, cause],
    );
  }
  await store('doubted', [owed], { doubt: 'open' });
  await store('marked', [ended], { cause: 'mark-refunded' });
  await store('plain', null);
  await store('reversed', [ended, owed]);

  await query(url, MIGRATIONS[NAME]);
  const rows = await query(
    url,
    'select file_charges as charges, review_at is not null as reviewed from payments order by purchase_id',
  );
  expect(rows).toEqual([
    { charges: [owed], reviewed: true },
    { charges: [ended], reviewed: false },
    { charges: null, reviewed: false },
    { charges: [{ ...ended, isShownBack: true }, owed], reviewed: false },
  ]);
});
