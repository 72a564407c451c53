import { sql } from 'kysely';
import { z } from 'zod';
import type { Database } from '../platform/db/database.ts';
import { actionOf } from '../platform/history/labels.ts';
import { type PageQuery, pageQuery, type Rows } from '../platform/http/paging.ts';
import { isWithin, periodOf, periodQuery } from '../platform/http/period.ts';
import type { Language } from '../platform/language.ts';
import { storable, withoutStraySpace } from '../platform/text.ts';
import type { Features } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';
import { labelsOf } from './labels.ts';

// Reading the audit: who did what, when and why.

export const auditFilter = periodQuery.extend({
  operator: z
    .string()
    .overwrite(storable)
    .overwrite(withoutStraySpace)
    .max(300)
    .optional()
    .describe('A whole name. Case and accents do not matter'),
});

export const auditQuery = auditFilter.extend(pageQuery.shape);

export type AuditFilter = z.infer<typeof auditFilter>;

export const auditEntry = z
  .object({
    id: z.int(),
    at: z.date(),
    operator: z.string(),
    action: z.string().describe('Such as `enqueue`, `hold`, `close-case` or `login`'),
    entity: z.string().describe('What the subject is, such as `order`, `payment` or `case`'),
    subject: z.string(),
    reason: z.string().nullable(),
  })
  .meta({ title: 'AuditEntry' });

export type AuditEntry = z.infer<typeof auditEntry>;

/** Every name in the audit. It steps through the index from one name to the next, and so reads one entry for each. */
export async function namesInAudit(db: Database): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    with recursive names (name) as (
      select min(operator) from history where operator is not null
      union all
      select (select min(operator) from history where operator > name) from names where name is not null)
    select name from names where name is not null`.execute(db);
  return rows.map(({ name }) => name);
}

export function isSameName(a: string, b: string): boolean {
  return a.localeCompare(b, 'en', { sensitivity: 'base' }) === 0;
}

/** Newest first, by time: entries that a migration added have old times and new ids. */
export async function pageOfAudit(
  { db, settings, features }: Runtime,
  { operator, limit, cursor, ...days }: AuditFilter & PageQuery,
): Promise<Rows<AuditEntry>> {
  const names = operator ? (await namesInAudit(db)).filter((name) => isSameName(name, operator)) : undefined;
  if (names?.length === 0) return { items: [], next: null };
  const rows = await db
    .selectFrom('history')
    .select(['id', 'at', 'operator', 'entity', 'subject', 'cause', 'toState as to', 'detail'])
    .where('operator', 'is not', null)
    .$if(names !== undefined, (query) => query.where('operator', 'in', names ?? []))
    .where(isWithin('at', periodOf(settings, days)))
    .$if(cursor !== undefined, (query) =>
      query.where(sql<boolean>`(at, id) < ((select at from history where id = ${cursor}), ${cursor})`),
    )
    .orderBy('at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const items = rows.slice(0, limit).map((row) =>
    auditEntry.parse({
      ...row,
      action: actionOf(labelsOf(features, row.entity), row),
      reason: row.detail || null,
    }),
  );
  return { items, next: rows.length > limit ? String(items.at(-1)?.id) : null };
}

/** The kind of subject in words, and its name unless there is only one of that kind. */
export function subjectOf(
  { say }: Language,
  features: Features,
  { entity, subject }: AuditEntry,
): [kind: string, name: string] {
  return [say(...(labelsOf(features, entity)?.name ?? [entity, entity])), subject === entity ? '' : subject];
}
