import { sql } from 'kysely';
import type { Context } from '../../platform/context.ts';
import type { Database } from '../../platform/db/database.ts';
import { recordExport } from '../../platform/history/exports.ts';
import { causeName, type Name } from '../../platform/history/labels.ts';
import { type CsvColumn, csvDownload } from '../../platform/http/csv.ts';
import { type Days, isWithin, type Period, periodOf } from '../../platform/http/period.ts';
import type { Download } from '../../platform/http/route.ts';
import { languageOf } from '../../platform/language.ts';
import { fileChargesOwed, isMarked } from '../file-charges.ts';
import { PAYMENT_LABELS } from '../labels.ts';
import { refundMadeAt } from '../movements/recorded.ts';
import type { Refund, StoredPayment } from '../payment.ts';
import { findPayments, readPayments } from '../queries.ts';
import { refundViewOf } from '../view.ts';
import { isRelease, refundsOwed } from './refund.ts';

const STANDINGS = {
  made: ['made', 'feito'],
  owed: ['still owed', 'ainda devido'],
  dropped: ['given up', 'abandonado'],
  released: ['hold released', 'autorização liberada'],
  lapsed: ['no longer owed', 'não é mais devido'],
} satisfies Record<string, Name>;

const PROOFS: Record<NonNullable<Refund['proof']>, Name> = {
  query: ['a query', 'consulta'],
  answer: ["the acquirer's answer", 'resposta do adquirente'],
  statement: ['a statement', 'extrato'],
  operator: ["an operator's word", 'palavra de um operador'],
};

interface Row extends Pick<Refund, 'amountCents' | 'cause' | 'reason' | 'proof'> {
  payment: StoredPayment;
  /** Null for a charge that only a statement shows. */
  id: string | null;
  tid: string | null;
  standing: keyof typeof STANDINGS;
  askedAt: Date;
  madeAt: Date | null;
  provenAt: Date | null;
}

/** A refund that was made belongs to that day, as in the proof. Any other belongs to the day on which it was asked for. */
export async function exportRefunds(ctx: Context, days: Days, operator: string): Promise<Download> {
  const { db, settings } = ctx;
  const { say } = languageOf(settings);
  const period = periodOf(settings, days);
  const centsIf =
    (wanted: Row['standing']): CsvColumn<Row>[1] =>
    ({ standing, amountCents }) => ({ cents: standing === wanted ? amountCents : null });
  const columns: CsvColumn<Row>[] = [
    [say('Refund', 'Estorno'), ({ id }) => id],
    [say('Payment', 'Pagamento'), ({ payment }) => payment.id],
    [say('Purchase', 'Compra'), ({ payment }) => payment.purchaseId],
    [say('Request id', 'Requisição'), ({ payment }) => payment.requestId],
    ['TID', ({ tid }) => tid],
    [say('State', 'Estado'), ({ standing }) => say(STANDINGS[standing][0], STANDINGS[standing][1])],
    [say('Amount', 'Valor'), ({ amountCents }) => ({ cents: amountCents })],
    [say('Refunded', 'Estornado'), centsIf('made')],
    [say('Still owed', 'Ainda devido'), centsIf('owed')],
    [say('Cause', 'Causa'), ({ cause }) => causeName({ say }, PAYMENT_LABELS, cause)],
    [say('Reason', 'Motivo'), ({ reason }) => reason],
    [say('Payment accepted at', 'Pagamento aceito em'), ({ payment }) => payment.acceptedAt],
    [say('Asked for at', 'Solicitado em'), ({ askedAt }) => askedAt],
    [say('Made at', 'Feito em'), ({ madeAt }) => madeAt],
    [say('Proven at', 'Comprovado em'), ({ provenAt }) => provenAt],
    [say('Proven by', 'Comprovado por'), ({ proof }) => proof && say(...PROOFS[proof])],
  ];
  async function* batches(): AsyncGenerator<Row[]> {
    for (const source of [refundsNear(db, period), fileCharges(db)])
      for await (const rows of source) yield rows.filter((row) => belongsTo(period, row));
  }
  await recordExport(ctx, 'refunds', days, operator);
  return csvDownload(settings, 'refunds.csv', columns, batches());
}

function belongsTo({ from, to }: Period, { madeAt, askedAt }: Row): boolean {
  const at = madeAt ?? askedAt;
  return (!from || at >= from) && (!to || at < to);
}

const BATCH = 500;

/** A refund is made between being asked for and being proven. They come in the order in which they were asked for. */
async function* refundsNear(db: Database, { from, to }: Period): AsyncGenerator<Row[]> {
  for (let isAfter = sql`true`; ; ) {
    // As text, the time keeps its microseconds.
    const { rows } = await sql<{ paymentId: string; number: number; at: string }>`
      select payment_id, number, found_at::text as at from refunds
      where ${isAfter} and ${isWithin('found_at', { from: undefined, to })}
        and ${from ? sql`greatest(found_at, refunded_at) >= ${from}` : sql`true`}
      order by found_at, payment_id, number limit ${BATCH}`.execute(db);
    const last = rows.at(-1);
    if (!last) return;
    const payments = await findPayments(
      db,
      rows.map(({ paymentId }) => paymentId),
    );
    yield rows.flatMap(({ paymentId, number }) => {
      const payment = payments.find(({ id }) => id === paymentId);
      const refund = payment?.refunds.find((each) => each.number === number);
      return payment && refund ? rowOf(payment, refund) : [];
    });
    isAfter = sql`(found_at, payment_id, number) > (${last.at}::timestamptz, ${last.paymentId}::uuid, ${last.number})`;
  }
}

function rowOf(payment: StoredPayment, refund: Refund): Row {
  const { id, amountCents, reason, requestedAt, refundedAt, proof } = refundViewOf(refund, 'operator');
  const sale = payment.sales.find((each) => each.id === refund.saleId);
  const unmade = refund.droppedAt ? 'dropped' : refundsOwed(payment).includes(refund) ? 'owed' : 'lapsed';
  return {
    payment,
    id,
    tid: sale?.tid ?? null,
    standing: refundedAt ? (isRelease(payment, refund) ? 'released' : 'made') : unmade,
    amountCents,
    cause: refund.cause,
    reason,
    askedAt: requestedAt,
    madeAt: refundMadeAt(refund),
    provenAt: refundedAt,
    proof,
  };
}

/** A wrongful charge that only a statement shows is owed too, though Vigia has no sale to void. */
async function* fileCharges(db: Database): AsyncGenerator<Row[]> {
  for (let isAfter = sql`true`; ; ) {
    const payments = await readPayments(
      db,
      sql`where file_charges is not null and ${isAfter} order by id limit ${BATCH}`,
    );
    const last = payments.at(-1);
    if (!last) return;
    yield payments.flatMap(rowsOfFileCharges);
    isAfter = sql`id > ${last.id}`;
  }
}

function rowsOfFileCharges(payment: StoredPayment): Row[] {
  const ended = (payment.fileCharges ?? []).filter((charge) => charge.refundedAt && !charge.chargedBackCents);
  return [...ended, ...fileChargesOwed(payment)].map((charge) => {
    const { tid, amountCents, cause, foundAt, refundedAt } = charge;
    const madeAt = refundedAt ? new Date(refundedAt) : null;
    return {
      payment,
      id: null,
      tid,
      standing: madeAt ? 'made' : 'owed',
      amountCents,
      cause,
      reason: null,
      askedAt: new Date(foundAt),
      madeAt,
      provenAt: madeAt,
      proof: madeAt && (isMarked(charge) ? 'operator' : 'statement'),
    };
  });
}
