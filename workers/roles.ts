import type { RoleName } from '../queues/names.ts';
import type { Role } from './role.ts';
import { dispatch } from './roles/dispatch.ts';
import { normalize } from './roles/normalize.ts';
import { payments } from './roles/payments.ts';
import { pied } from './roles/pied.ts';
import { scheduler } from './roles/scheduler.ts';
import { upsert } from './roles/upsert.ts';

/** With web's five, one process of each role stays within 20 Postgres connections. */
export const ROLES = { normalize, upsert, dispatch, pied, payments, scheduler } satisfies Record<
  RoleName,
  Role
>;

export const ROLE_NAMES = Object.keys(ROLES) as RoleName[];

export function poolFor(roles: readonly RoleName[]): { poolSize: number; byKey: true } {
  const wanted = roles.reduce((sum, role) => sum + ROLES[role].connections, 0);
  return { poolSize: Math.min(8, wanted), byKey: true };
}
