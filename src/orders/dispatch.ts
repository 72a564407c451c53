import { erpBody } from '../adapters/erp/body.ts';
import { erpLimit, insertRequest, lookUpOrder, readInsertion } from '../adapters/erp/client.ts';
import { callOnce } from '../platform/call-once.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { baselineOf } from './changes.ts';
import { admitCall, noteInsertion, readFlow } from './flow-control.ts';
import { type Facts, newest } from './merge.ts';
import { move, type Order, type StoredOrder } from './order.ts';
import { afterFound, afterInsert, retryLater } from './outcomes.ts';
import { findOrder } from './queries.ts';
import { settle } from './settle.ts';
import { changeOrder } from './store.ts';

/** Sends one order if it is due. Running it again, at any time and on any worker, sends nothing more. */
export async function dispatchOrder(ctx: Context, code: string): Promise<void> {
  const order = await findOrder(ctx.db, code);
  const { url } = ctx.settings.erp;
  if (order?.state === 'rejected') failIfStuck(order);
  if (!url || !order?.facts || order.state !== 'queued' || !isDue(order.dueAt, ctx.now())) return;

  const result = (await lookFirst(ctx, order)) ?? (await send(ctx, url, order, order.facts));
  if (result) failIfStuck(result);
}

/** Staff type orders in during an outage. Gives the order as it then stands, or nothing if it may be sent. */
async function lookFirst(ctx: Context, seen: StoredOrder): Promise<StoredOrder | undefined> {
  const { lookupUrl } = ctx.settings.erp;
  if (!lookupUrl) return undefined;
  if (['held', 'paused'].includes(await readFlow(ctx.db, ctx.now()))) return seen;
  const lookup = await lookUpOrder(ctx, lookupUrl, seen.code);
  if (lookup.kind === 'not-found') return undefined;
  return transact(ctx, (tx) =>
    changeOrder(tx, seen.code, (order) => {
      if (lookup.kind !== 'no-answer') return afterFound(order, tx);
      return order.state === 'queued'
        ? { ...order, ...retryLater(order, tx), lastAnswer: lookup.words }
        : order;
    }),
  );
}

async function send(ctx: Context, url: string, seen: StoredOrder, facts: Facts): Promise<Order | undefined> {
  const { code } = seen;
  const { erp } = ctx.settings;
  const body = await erpBody(erp, { code, orderCreated: facts.orderCreated, content: newest(facts).value });
  const baseline = baselineOf(facts);

  if (!body.ok) {
    const cause = { cause: 'mapping-failed', detail: body.problem };
    const reject = (order: Order): Order =>
      move(order, 'rejected', cause, { baseline, lastAnswer: body.problem });
    return transact(ctx, (tx) => changeOrder(tx, code, ifStillAs(seen, tx, reject)));
  }

  return callOnce(ctx, {
    limit: erpLimit(erp),
    async claim(tx, { id: requestId, leaseUntil }) {
      if (!(await admitCall(tx, leaseUntil))) return undefined;
      const call = {
        requestId,
        sentAt: tx.now,
        sentBody: body.value,
        baseline,
        dueAt: leaseUntil,
        lastAnswer: null,
      };
      const start = (order: Order): Order => move(order, 'sending', { cause: 'dispatch' }, call);
      const order = await changeOrder(tx, code, ifStillAs(seen, tx, start));
      return order.requestId === requestId
        ? { request: insertRequest(erp, url, requestId, body.value), requestId }
        : undefined;
    },
    async record(tx, outcome, { requestId }) {
      const insertion = readInsertion(outcome);
      await noteInsertion(tx, insertion);
      return changeOrder(tx, code, (order) => afterInsert(order, requestId, insertion, tx));
    },
  });
}

/**
 * The lookup and the body were made before the lock was taken, so they hold only for the same order:
 * still due by today's fences, not tried since, and with the same content. Otherwise it goes round again.
 */
function ifStillAs(seen: StoredOrder, tx: Tx, rule: (order: Order) => Order): (order: Order) => Order {
  const contentOf = ({ facts }: StoredOrder): string =>
    `${facts && newest(facts).hash} ${facts?.orderCreated}`;
  return (locked) => {
    const order = settle(locked, tx);
    if (order.state !== 'queued' || !isDue(order.dueAt, tx.now) || order.requestId !== seen.requestId)
      return order;
    return contentOf(order) === contentOf(seen) ? rule(order) : { ...order, dueAt: tx.now };
  };
}

function failIfStuck({ code, state, lastAnswer, attempts }: StoredOrder): void {
  const reasons: Partial<Record<StoredOrder['state'], string | false>> = {
    rejected: 'was rejected',
    escalated: 'may or may not be in the ERP, and a person must look',
    queued: attempts > 0 && 'was not sent, and will be tried again',
  };
  const reason = reasons[state];
  if (reason) throw new Stuck(`Order ${code} ${reason}: ${lastAnswer}`);
}
