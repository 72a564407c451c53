import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.ts';
import { seconds } from './measure.ts';
import { sendWebhooks, webhookMaker } from './webhooks.ts';

const [unpaid, paid] = [webhookMaker('pending'), webhookMaker('received')];

// About what PIED sends in an order's life.
const EVENTS_PER_ORDER = 5;

let nextCode = 300_000_000;
function takeCodes(count) {
  nextCode += count;
  return nextCode - count;
}

/** Sends events over 64 connections. An order's events are far apart, so no batch holds two of them. */
export async function sendEvents({ port }, count) {
  const orders = count / EVENTS_PER_ORDER;
  const first = takeCodes(orders);
  let sent = -1;
  await sendWebhooks(
    port,
    64,
    () => ++sent < count && unpaid(first + (sent % orders), 1 + Math.floor(sent / orders)),
  );
  return [first, first + orders - 1];
}

export async function webhooksPerSecond(contender, count) {
  return count / (await seconds(() => sendEvents(contender, count)));
}

export async function eventsPerSecond(contender, count) {
  const took = await seconds(async () => {
    const codes = await sendEvents(contender, count);
    while (!(await contender.isDone(codes, EVENTS_PER_ORDER))) await sleep(25);
  });
  return count / took;
}

/** Paid orders at 50 a second, each timed from when it was due to be sent until the ERP has it. */
export async function latencies({ port, erp }, count) {
  const [first, began] = [takeCodes(count), Date.now() + 100];
  let sent = 0;
  await sendWebhooks(port, 8, async () => {
    const index = sent++;
    return index < count && sleep(began + 20 * index - Date.now(), paid(first + index, 1));
  });
  const waits = () =>
    Array.from(
      { length: count },
      (_, index) => erp.entriesOf(String(first + index))[0].at - (began + 20 * index),
    );
  return eventually(waits);
}

/** A held queue is released on an ERP that takes 100 ms. */
export async function dispatchPerSecond(vigia, count) {
  const { erp, port } = vigia;
  const [first, before] = [takeCodes(count), erp.ledger.length];
  erp.inserts.always({ after: 100 });
  await vigia.post('/v1/dispatch/hold');
  let sent = 0;
  await sendWebhooks(port, 8, () => sent < count && paid(first + sent++, 1));
  await eventually(async () => (await vigia.get('/v1/orders?state=queued&limit=1')).total === count);
  await vigia.post('/v1/dispatch/release');
  await eventually(() => erp.ledger.length === before + count);
  erp.inserts.always();
  return (1000 * (count - 1)) / (erp.ledger.at(-1).at - erp.ledger[before].at);
}
