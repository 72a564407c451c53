import type { Selectable } from 'kysely';
import { sql } from 'kysely';
import { closeCases, replaceCases } from '../../cases/cases.ts';
import type { CaseKind, NewCase } from '../../cases/kind.ts';
import { newCase } from '../../cases/kind.ts';
import type { CaseRow } from '../../cases/queries.ts';
import { findOpenCase, readCases } from '../../cases/queries.ts';
import { upsertOf, writeTogether } from '../../platform/db/rows.ts';
import type { ProofOrdersTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import { latest } from '../../platform/time.ts';
import type { ChangeDetails } from '../cases/changed.ts';
import { ORDER_CHANGED } from '../cases/changed.ts';
import { ORDER_DIFFERS } from '../cases/differs.ts';
import { ORDER_DUPLICATE } from '../cases/duplicate.ts';
import type { OrderChange } from '../changes.ts';
import { goMissing } from '../delivery/read-back.ts';
import type { ErpDifference, Order } from '../order.ts';
import { move } from '../order.ts';
import { reversalOf } from '../reversal.ts';
import { review } from '../state-case.ts';
import { changeOrders, lockOrders } from '../store.ts';
import type { Compared, Evidence, OrderDifferenceKind } from './judge.ts';
import { isStillBest, judgeOrder, ON_ITS_WAY } from './judge.ts';
import type { Check } from './store.ts';

// Stores what a check found, and gives each difference its case. Nothing here makes an order due.

type Stored = Selectable<ProofOrdersTable>;

export async function recordResults(tx: Tx, check: Check, compared: readonly Compared[]): Promise<void> {
  const codes = compared.map(({ order }) => order.code);
  const locked = new Map((await lockOrders(tx, codes)).map((order) => [order.code, order]));
  const { rows } = await sql<Stored>`select * from proof_orders where code = any(${codes})`.execute(tx.db);
  const results: Stored[] = [];
  for (const each of compared) {
    const { order: seen, evidence } = each;
    const [order, earlier] = [locked.get(seen.code), rows.find(({ code }) => code === seen.code)];
    const judged = judgeOrder(seen, evidence, tx.settings);
    // A check that was interrupted may end after a later one, with an export that is older than what that one saw.
    const isOvertaken = earlier && !earlier.lacks && earlier.checkedAt > evidence.asOf;
    if (!order || isOvertaken || (earlier && isStillBest(earlier, judged, each, check))) continue;
    // The order has moved on since the ERP was asked.
    const result = judged.kind && order.version !== seen.version ? { ...judged, ...ON_ITS_WAY } : judged;
    const stored = {
      ...result,
      code: order.code,
      checkedAt: tx.now,
      isFromList: check.hasList,
      caseId: null,
      caseFacts: null,
    };
    results.push(await withCase(tx, order, stored, earlier, evidence));
  }
  await writeTogether(tx.db, [upsertOf('proofOrders', 'code', results)]);
}

/** The order's own row says that it is missing or stranded, and so its page and its buttons do too. */
async function follow(
  tx: Tx,
  order: Order,
  { kind, place, isFromList }: Stored,
  { sale }: Evidence,
): Promise<Order> {
  const rule: Rule<Order> = (current, moment) => {
    if (kind === 'not-sent' && !current.openCase)
      return review({ ...current, reviewAt: moment.now }, {}, moment);
    if (kind === 'missing' && !current.missingSince)
      return goMissing(current, isFromList ? 'not-in-export' : 'missing', moment);
    const hasTurnedUp = current.missingSince && sale.kind === 'found' && place !== 'waiting';
    return hasTurnedUp ? move(current, 'delivered', { cause: 'found' }, { missingSince: null }) : current;
  };
  const isMoved = rule(order, tx) !== order;
  return isMoved ? ((await changeOrders(tx, [order], rule))[0] as Order) : order;
}

async function withCase(
  tx: Tx,
  locked: Order,
  result: Stored,
  earlier: Stored | undefined,
  evidence: Evidence,
): Promise<Stored> {
  const { kind, lacks } = result;
  const { caseFacts, isSame } = factsOf(locked, result, earlier);
  const known = isSame
    ? (await standingCases(tx, locked)).find(({ id }) => id === earlier?.caseId)
    : undefined;
  // Marking a missing order as entered closes its case, and so explains it. It must not go missing again.
  const order = kind === 'missing' && known ? locked : await follow(tx, locked, result, evidence);

  // With evidence lacking, an earlier difference may still be there, and its explanation must outlast this check.
  const unchanged = { caseId: earlier?.caseId ?? null, caseFacts: earlier?.caseFacts ?? null };
  if (lacks) return { ...result, ...unchanged };
  const told =
    kind && isOfState(order, kind)
      ? await findOwnCase(tx, order, known)
      : kind && (known ?? (await tell(tx, order, result, earlier, evidence)));
  if (kind && !told) return { ...result, ...ON_ITS_WAY, ...unchanged };
  if (unchanged.caseId && unchanged.caseId !== told?.id) await closeMended(tx, order, unchanged.caseId);
  return told ? { ...result, caseId: told.id, caseFacts } : result;
}

/** What a difference consists of. A fact that one of two checks did not learn, such as the total, has not changed. */
function factsOf(
  { deliveredAt }: Order,
  { kind, piedCents, erpCents, copies }: Stored,
  earlier: Stored | undefined,
): { caseFacts: string; isSame: boolean } {
  const facts = [kind, piedCents, deliveredAt?.toISOString() ?? null, erpCents, copies];
  const before = JSON.parse(earlier?.caseFacts ?? '[]') as typeof facts;
  const isSame =
    kind !== null && facts.every((fact, at) => fact === null || before[at] === null || fact === before[at]);
  return { caseFacts: JSON.stringify(isSame ? facts.map((fact, at) => fact ?? before[at]) : facts), isSame };
}

/** Newest first. A case that ended by itself explains nothing. */
async function standingCases({ db }: Tx, { code }: Order): Promise<CaseRow[]> {
  return (
    await readCases(db, sql`subject = ${code} and (status = 'open' or closed_by is not null)`)
  ).reverse();
}

/** Whether the difference's case is the one that follows from the order's state. */
function isOfState({ openCase }: Order, kind: OrderDifferenceKind): boolean {
  return (
    (openCase === 'order-differs' && (kind === 'total' || kind === 'cancelled')) ||
    kind === 'missing' ||
    kind === 'not-sent'
  );
}

async function findOwnCase(tx: Tx, order: Order, known: CaseRow | undefined): Promise<CaseRow | undefined> {
  return (await standingCases(tx, order)).find(({ kind }) => kind === order.openCase) ?? known;
}

/** Gives a case that Vigia has opened for this difference in some other way, or else opens one. */
async function tell(
  tx: Tx,
  order: Order,
  result: Stored,
  earlier: Stored | undefined,
  evidence: Evidence,
): Promise<{ id: number } | undefined> {
  const since = latest(order.deliveredAt ?? new Date(0), earlier?.checkedAt ?? new Date(0));
  const told = (await standingCases(tx, order)).find(
    (each) => (each.status === 'open' || each.openedAt > since) && tellsOf(each, result, evidence),
  );
  if (told) return told;
  const wanted = caseFor(order, result, evidence);
  // An open case of a change may tell of other changes, so it never gives way.
  await replaceCases(tx, [
    { subject: order.code, from: wanted.kind === ORDER_CHANGED ? null : wanted.kind, to: wanted },
  ]);
  return findOpenCase(tx.db, wanted);
}

function caseFor(order: Order, { kind, piedCents, erpCents, copies }: Stored, { sale }: Evidence): NewCase {
  const subject = order.code;
  if (kind === 'duplicate')
    return newCase({
      kind: ORDER_DUPLICATE,
      subject,
      details: { requestId: order.call.id ?? '', copies: copies ?? 2 },
    });
  if (kind === 'no-longer-paid')
    return newCase({
      kind: ORDER_CHANGED,
      subject,
      details: { changes: [reversalOf(order) === 'unpaid' ? 'payment' : 'removed'] },
    });
  const erpId = (sale.kind === 'found' && sale.erpId) || null;
  return newCase({
    kind: ORDER_DIFFERS,
    subject,
    details: { erpId, erpCents, orderCents: piedCents, cancelled: kind === 'cancelled', isDelivered: true },
  });
}

/** Whether a case that Vigia opened in some other way is about this very difference. */
function tellsOf(found: CaseRow, { kind, piedCents, erpCents, copies }: Stored, { sale }: Evidence): boolean {
  const details = found.details as Partial<ErpDifference & ChangeDetails & { copies: number }>;
  if (found.kind === ORDER_DUPLICATE.name) return kind === 'duplicate' && details.copies === copies;
  if (found.kind === ORDER_DIFFERS.name)
    return (
      kind === (details.cancelled ? 'cancelled' : 'total') &&
      details.erpCents === erpCents &&
      details.orderCents === piedCents
    );
  // Whoever closed the case of a change was to correct the ERP. If the ERP shows that it was not corrected, that is news.
  if (found.kind !== ORDER_CHANGED.name || (found.status === 'closed' && sale.kind === 'found')) return false;
  const causes: Partial<Record<OrderDifferenceKind, OrderChange[]>> = {
    total: ['amount'],
    'no-longer-paid': ['payment', 'removed'],
  };
  return details.changes?.some((change) => kind && causes[kind]?.includes(change)) ?? false;
}

async function closeMended(tx: Tx, { code, openCase }: Order, caseId: number): Promise<void> {
  for (const kind of [ORDER_DIFFERS, ORDER_DUPLICATE] as CaseKind[]) {
    const open = kind.name !== openCase && (await findOpenCase(tx.db, { kind, subject: code }));
    if (open && open.id === caseId) await closeCases(tx, [open]);
  }
}
