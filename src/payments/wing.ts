import { sql } from 'kysely';
import { isTrue } from '../platform/db/rows.ts';
import type { Wing } from '../ports/feature.ts';
import { hasAcquirer } from './jobs.ts';

export const PAYMENTS_WING: Wing = {
  name: 'payments',
  title: ['Payments', 'Pagamentos'],
  isOn: hasAcquirer,
  hasRecords: (db) =>
    isTrue(
      db,
      sql`exists (select from payments) or exists (select from uploads) or exists (select from statements)`,
    ),
};
