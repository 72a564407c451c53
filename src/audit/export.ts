import { recordExport } from '../platform/history/exports.ts';
import { actionName } from '../platform/history/labels.ts';
import { type CsvColumn, csvDownload } from '../platform/http/csv.ts';
import { periodOf } from '../platform/http/period.ts';
import type { Download } from '../platform/http/route.ts';
import { languageOf } from '../platform/language.ts';
import type { Runtime } from '../ports/runtime.ts';
import { type AuditEntry, type AuditFilter, pageOfAudit, subjectOf } from './audit.ts';
import { labelsOf } from './labels.ts';

export async function exportAudit(ctx: Runtime, filter: AuditFilter, operator: string): Promise<Download> {
  const language = languageOf(ctx.settings);
  const { say } = language;
  // Refuses days in the wrong order before anything is recorded.
  periodOf(ctx.settings, filter);
  await recordExport(ctx, 'audit', filter, operator);

  const columns: CsvColumn<AuditEntry>[] = [
    [say('When', 'Quando'), ({ at }) => at],
    [say('Who', 'Quem'), (entry) => entry.operator],
    [
      say('Action', 'Ação'),
      ({ entity, action }) => actionName(language, labelsOf(ctx.features, entity), action),
    ],
    [say('About', 'Sobre'), (entry) => subjectOf(language, ctx.features, entry)[0]],
    [say('Subject', 'Assunto'), (entry) => subjectOf(language, ctx.features, entry)[1]],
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
