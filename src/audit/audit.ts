import { sql } from 'kysely';
import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { actionName } from '../platform/history/labels.ts';
import { actionOf } from '../platform/history/audit.ts';
import { recordExport } from '../platform/history/exports.ts';
import type { Entity } from '../platform/history/history.ts';
import { type CsvColumn, csvDownload } from '../platform/http/csv.ts';
import { type PageQuery, pageQuery, type Rows } from '../platform/http/paging.ts';
import { isWithin, periodOf, periodQuery } from '../platform/http/period.ts';
import { type Download, identifier, type Route, route } from '../platform/http/route.ts';
import { type Language, languageOf } from '../platform/language.ts';

// Reading the audit: who did what, when and why.

const auditFilter = periodQuery.extend({ operator: identifier(300).optional() });

export const auditQuery = auditFilter.extend(pageQuery.shape);

type AuditFilter = z.infer<typeof auditFilter>;

const auditEntry = z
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

/** Newest first, by time: entries that a migration added have old times and new ids. */
export async function pageOfAudit(
  { db, settings }: Context,
  { operator, limit, cursor, ...days }: AuditFilter & PageQuery,
): Promise<Rows<AuditEntry>> {
  const rows = await db
    .selectFrom('history')
    .select(['id', 'at', 'operator', 'entity', 'subject', 'cause', 'toState as to', 'detail'])
    .where('operator', 'is not', null)
    .where((eb) => eb.and({ operator }))
    .where(isWithin('at', periodOf(settings, days)))
    .$if(cursor !== undefined, (query) =>
      query.where(sql<boolean>`(at, id) < ((select at from history where id = ${cursor}), ${cursor})`),
    )
    .orderBy('at', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const items = rows
    .slice(0, limit)
    .map((row) => auditEntry.parse({ ...row, action: actionOf(row), reason: row.detail || null }));
  return { items, next: rows.length > limit ? String(items.at(-1)?.id) : null };
}

const ENTITIES: Record<Entity, [en: string, ptBR: string]> = {
  order: ['Order', 'Pedido'],
  payment: ['Payment', 'Pagamento'],
  dispatch: ['Sending to the ERP', 'Envio ao ERP'],
  payments: ['Payments', 'Pagamentos'],
  poll: ['Poll of PIED', 'Consulta à PIED'],
  event: ['Event', 'Evento'],
  case: ['Case', 'Caso'],
  statement: ['Statement', 'Extrato'],
  login: ['Session', 'Sessão'],
  queue: ['Queue', 'Fila'],
  privacy: ['Personal data', 'Dados pessoais'],
  export: ['Spreadsheet', 'Planilha'],
  database: ['Database', 'Banco de dados'],
};

/** The kind of subject in words, and its name unless there is only one of that kind. */
export function subjectOf({ say }: Language, { entity, subject }: AuditEntry): [kind: string, name: string] {
  return [say(...(ENTITIES[entity as Entity] ?? [entity, entity])), subject === entity ? '' : subject];
}

async function exportAudit(ctx: Context, filter: AuditFilter, operator: string): Promise<Download> {
  const language = languageOf(ctx.settings);
  const { say } = language;
  // Refuses days in the wrong order before anything is recorded.
  periodOf(ctx.settings, filter);
  await recordExport(ctx, 'audit', filter, operator);

  const columns: CsvColumn<AuditEntry>[] = [
    [say('When', 'Quando'), ({ at }) => at],
    [say('Who', 'Quem'), (entry) => entry.operator],
    [say('Action', 'Ação'), ({ action }) => actionName(language, action)],
    [say('About', 'Sobre'), (entry) => subjectOf(language, entry)[0]],
    [say('Subject', 'Assunto'), (entry) => subjectOf(language, entry)[1]],
    [say('Reason', 'Motivo'), ({ reason }) => reason],
  ];
  async function* batches(): AsyncGenerator<AuditEntry[]> {
    let cursor: number | undefined;
    do {
      const { items, next } = await pageOfAudit(ctx, { ...filter, limit: 1000, cursor });
      yield items;
      cursor = next ? Number(next) : undefined;
    } while (cursor);
  }
  return csvDownload(ctx.settings, say('audit.csv', 'auditoria.csv'), columns, batches());
}

export const auditRoutes: Route[] = [
  route({
    name: 'listAudit',
    method: 'get',
    path: '/v1/audit',
    caller: 'operator',
    summary: 'List what operators did, newest first',
    query: auditQuery,
    response: z.object({ items: z.array(auditEntry), next: z.string().nullable() }),
    handle: async (ctx, { query }) => ({ json: await pageOfAudit(ctx, query) }),
  }),
  route({
    name: 'exportAudit',
    method: 'get',
    path: '/v1/audit.csv',
    caller: 'operator',
    summary: 'The same as a spreadsheet',
    query: auditFilter,
    response: 'text/csv',
    handle: async (ctx, { query, caller }) => ({ download: await exportAudit(ctx, query, caller) }),
  }),
];
