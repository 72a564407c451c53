import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { isTooDeep, readAs, readJson, TOO_DEEP } from '../../calls/json.ts';
import { CALL } from '../../calls/messages.ts';
import type { EventReading, RawEvent } from '../../ports/order-source.ts';
import { PIED_FIELD } from './messages.ts';
import { contentOf, isPaid, orderCode, piedOrder } from './order-schema.ts';
import { changeTime, piedTime } from './times.ts';

const webhook = z.object(
  { event: z.string(PIED_FIELD.missing.code), data: z.unknown().optional() },
  PIED_FIELD.notObject.code,
);
const ORDER_EVENTS = ['order.created', 'order.updated'];
const utf8 = new TextDecoder();

export function readEvent(
  event: RawEvent,
  zone: string,
  cancelledStatuses: readonly string[] = [],
): EventReading {
  if (!isUtf8(event.body)) return { kind: 'unreadable', problem: CALL.notUtf8() };
  const json = readJson(utf8.decode(event.body));
  if (!json.ok) return { kind: 'unreadable', problem: json.problem };
  if (isTooDeep(json.value)) return { kind: 'unreadable', problem: TOO_DEEP };
  if (event.source !== 'webhook') return readOrder(event, json.value, zone, cancelledStatuses);

  const envelope = readAs(webhook, json.value);
  if (!envelope.ok) return { kind: 'unreadable', problem: envelope.problem };
  if (!ORDER_EVENTS.includes(envelope.value.event)) return { kind: 'sign-of-life' };
  return readOrder(event, envelope.value.data, zone, cancelledStatuses);
}

function readOrder(
  { id, source, receivedAt }: RawEvent,
  data: unknown,
  zone: string,
  cancelledStatuses: readonly string[],
): EventReading {
  const read = readAs(piedOrder, data);
  if (!read.ok) return { kind: 'unreadable', problem: read.problem, code: codeOf(data) };
  const order = read.value;
  const paid = isPaid(order);
  const observation = {
    code: order.code,
    eventId: id,
    source,
    seenAt: receivedAt.getTime(),
    lastUpdate: changeTime(order.lastUpdate, zone, paid === true),
    orderCreated: piedTime(order.orderCreated, zone),
    paid,
    content: contentOf(order, cancelledStatuses),
  };
  return { kind: 'order', observation };
}

const coded = z.object({ code: orderCode });

export function codeOf(order: unknown): string | undefined {
  return coded.safeParse(order).data?.code;
}

export function originalOf({ source, body }: RawEvent): Record<string, unknown> {
  const json = JSON.parse(utf8.decode(body)) as { data: Record<string, unknown> };
  return source === 'webhook' ? json.data : json;
}
