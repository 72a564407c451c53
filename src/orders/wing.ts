import { sql } from 'kysely';
import type { Settings } from '../platform/config/settings.ts';
import { isTrue } from '../platform/db/rows.ts';
import type { Wing } from '../ports/feature.ts';

export function takesOrders({ has, pied }: Settings): boolean {
  return has.orderApi || has.erp || pied.webhookSecrets.length > 0;
}

export const ORDERS_WING: Wing = {
  name: 'orders',
  title: ['Orders', 'Pedidos'],
  // An installation with nothing set up yet is told what orders need.
  isOn: (settings) => takesOrders(settings) || !settings.has.acquirer,
  hasRecords: (db) => isTrue(db, sql`exists (select from orders) or exists (select from inbox)`),
};
