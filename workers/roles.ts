import { authorizeConsumer } from './authorize.ts';
import { choresConsumer } from './chores.ts';
import { cieloInquireConsumer } from './cielo-inquire.ts';
import type { Consumer } from './consumer.ts';
import { dispatchConsumer } from './dispatch.ts';
import { erpInquireConsumer } from './erp-inquire.ts';
import { normalizeConsumer } from './normalize.ts';
import { notifyConsumer } from './notify.ts';
import { piedConsumer } from './pied.ts';
import { refundConsumer } from './refund.ts';
import { scheduleConsumer } from './schedule.ts';
import { spoolConsumer } from './spool.ts';
import { upsertConsumer } from './upsert.ts';

/** One process type each. With web's five, one process of each stays within 20 Postgres connections. */
export const ROLES = {
  normalize: { connections: 1, consumers: [normalizeConsumer, spoolConsumer] },
  upsert: { connections: 2, consumers: [upsertConsumer] },
  dispatch: { connections: 3, consumers: [dispatchConsumer, erpInquireConsumer] },
  pied: { connections: 1, consumers: [piedConsumer] },
  payments: { connections: 3, consumers: [authorizeConsumer, cieloInquireConsumer, refundConsumer] },
  scheduler: { connections: 3, consumers: [scheduleConsumer, choresConsumer, notifyConsumer] },
} satisfies Record<string, { connections: number; consumers: Consumer[] }>;

export type Role = keyof typeof ROLES;

export const ROLE_NAMES = Object.keys(ROLES) as Role[];

export function poolSizeFor(roles: readonly Role[]): number {
  return Math.min(
    8,
    roles.reduce((sum, role) => sum + ROLES[role].connections, 0),
  );
}
