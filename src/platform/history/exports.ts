import type { Context } from '../context.ts';
import { recordDeed } from './audit.ts';

/**
 * Every spreadsheet calls this before it sends a row, so a download that the audit cannot record fails. It records who
 * exported the list, and by which filters. The words of a search are left out: they may name a customer.
 */
export function recordExport(
  { db, now }: Context,
  list: 'orders' | 'payments' | 'wrongful-charges' | 'audit' | 'proof' | 'refunds' | 'divergences',
  filters: Record<string, string | undefined>,
  operator: string,
): Promise<void> {
  const given = Object.entries(filters).flatMap(([name, value]) =>
    value ? `${name}=${name === 'q' ? '…' : value}` : [],
  );
  const subject = [`${list}.csv`, ...given].join(' ');
  return recordDeed({ db, now: now() }, { entity: 'export', action: `export-${list}`, subject, operator });
}
