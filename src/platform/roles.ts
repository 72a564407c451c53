import { Problem } from './http/problem.ts';

export const OPERATOR_ROLES = ['viewer', 'orders', 'payments', 'admin'] as const;

export type OperatorRole = (typeof OPERATOR_ROLES)[number];

/** A person who has logged in. */
export interface Operator {
  name: string;
  roles: readonly OperatorRole[];
}

/** Every role may look, and an admin may do everything. */
export function may({ roles }: Operator, needed: OperatorRole): boolean {
  return needed === 'viewer' || roles.includes('admin') || roles.includes(needed);
}

export function requireRole(operator: Operator, needed: OperatorRole): void {
  if (may(operator, needed)) return;
  throw new Problem(403, 'forbidden', {
    en: `This needs the role "${needed}", which ${operator.name} does not have.`,
    ptBR: `Isto exige o papel "${needed}", que ${operator.name} não tem.`,
  });
}
