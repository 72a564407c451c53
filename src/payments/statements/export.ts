import { type Selectable, sql } from 'kysely';
import type { Explanation } from '../../cases/queries.ts';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import type { DivergencesTable } from '../../platform/db/tables.ts';
import { recordExport } from '../../platform/history/exports.ts';
import { type CsvColumn, csvDownload } from '../../platform/http/csv.ts';
import { type Days, isWithin, type Period, periodOf } from '../../platform/http/period.ts';
import type { Download } from '../../platform/http/route.ts';
import { type Language, languageOf } from '../../platform/language.ts';
import { JOIN_EXPLANATION } from '../movements/cases.ts';
import { standingOf } from '../standing.ts';
import { divergenceWords } from './divergence-case.ts';
import { type WithPayment, withPayments } from './queries.ts';

interface Row extends Selectable<DivergencesTable>, WithPayment, Explanation {
  closedAt: Date | null;
}

/** By the day on which each was found, oldest first. */
export async function exportDivergences(ctx: Context, days: Days, operator: string): Promise<Download> {
  const { db, settings } = ctx;
  const language = languageOf(settings);
  const { say } = language;
  const batches = foundIn(db, periodOf(settings, days));
  const columns: CsvColumn<Row>[] = [
    [say('Found at', 'Encontrada em'), ({ foundAt }) => foundAt],
    [say('Kind', 'Tipo'), ({ kind }) => kind],
    [say('The statement shows', 'O extrato mostra'), ({ kind }) => divergenceWords(language, kind).shows],
    [say('Payment', 'Pagamento'), ({ paymentId }) => paymentId],
    [say('Purchase', 'Compra'), ({ payment }) => payment?.purchaseId],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    ['TID', ({ tid }) => tid],
    [say('Amount', 'Valor'), ({ amountCents }) => ({ cents: amountCents || null })],
    [say('Payment now', 'Pagamento agora'), ({ payment }) => payment && standingOf(language, payment).label],
    [say('Case', 'Caso'), ({ caseId }) => caseId],
    [say('State of the case', 'Estado do caso'), (row) => caseInWords(language, row)],
    [say('Closed at', 'Fechado em'), ({ closedAt }) => closedAt],
    [say('Closed by', 'Fechado por'), ({ closedBy }) => closedBy],
    [say('Reason', 'Motivo'), ({ closedBy, closeReason }) => closedBy && closeReason],
  ];
  await recordExport(ctx, 'divergences', days, operator);
  return csvDownload(settings, 'divergences.csv', columns, batches);
}

function caseInWords({ say }: Language, { caseId, isCaseOpen, closedBy }: Row): string | null {
  if (caseId === null) return null;
  if (isCaseOpen) return say('open', 'aberto');
  return closedBy ? say('explained', 'explicado') : say('closed by itself', 'fechou sozinho');
}

const BATCH = 1000;

async function* foundIn(db: Database, period: Period): AsyncGenerator<Row[]> {
  for (let afterId = 0; ; ) {
    const { rows } = await sql<Row>`
      select divergences.*, told.*
      from (select * from divergences where id > ${afterId} and ${isWithin('found_at', period)} order by id limit ${BATCH}) as divergences
      ${JOIN_EXPLANATION}
      order by divergences.id`.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    yield await withPayments(db, rows);
    afterId = last.id;
  }
}
