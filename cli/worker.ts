import { poolFor, ROLE_NAMES } from '../workers/roles.ts';
import { startWorkers } from '../workers/start.ts';
import { runService } from './service.ts';

export function worker(names: string[]): Promise<void> {
  const unknown = names.find((name) => !ROLE_NAMES.some((role) => role === name));
  if (unknown) throw new Error(`There is no role "${unknown}". The roles are ${ROLE_NAMES.join(', ')}`);
  const roles = ROLE_NAMES.filter((role) => names.length === 0 || names.includes(role));
  return runService(poolFor(roles), (ctx) => startWorkers(ctx, roles));
}
