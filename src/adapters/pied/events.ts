import { z } from 'zod';
import type { Observation } from '../../core/observation.ts';
import type { Source } from '../../platform/tables.ts';
import { isTooDeep, readAs, readJson, TOO_DEEP } from '../json.ts';
import { contentOf, isPaid, orderCode, piedOrder } from './order-schema.ts';
import { piedTime } from './times.ts';

/** A webhook's body, or one order of a REST answer, as the inbox keeps it. */
export interface PiedEvent {
  id: string;
  source: Source;
  receivedAt: Date;
  body: Buffer;
}

export type EventReading =
  | { kind: 'order'; observation: Observation }
  | { kind: 'sign-of-life' }
  | { kind: 'unreadable'; problem: string; code?: string };

const webhook = z.object(
  { event: z.string('is missing'), data: z.unknown().optional() },
  'it is not a JSON object',
);
const ORDER_EVENTS = ['order.created', 'order.updated'];
const utf8 = new TextDecoder();

export function readEvent(event: PiedEvent, zone: string): EventReading {
  const json = readJson(utf8.decode(event.body));
  if (!json.ok) return { kind: 'unreadable', problem: json.problem };
  if (isTooDeep(json.value)) return { kind: 'unreadable', problem: TOO_DEEP };
  if (event.source !== 'webhook') return readOrder(event, json.value, zone);

  const envelope = readAs(webhook, json.value);
  if (!envelope.ok) return { kind: 'unreadable', problem: envelope.problem };
  if (!ORDER_EVENTS.includes(envelope.value.event)) return { kind: 'sign-of-life' };
  return readOrder(event, envelope.value.data, zone);
}

function readOrder({ id, source, receivedAt }: PiedEvent, data: unknown, zone: string): EventReading {
  const read = readAs(piedOrder, data);
  if (!read.ok) return { kind: 'unreadable', problem: read.problem, code: codeOf(data) };
  const order = read.value;
  const observation = {
    code: order.code,
    eventId: id,
    source,
    seenAt: receivedAt.getTime(),
    lastUpdate: piedTime(order.lastUpdate, zone),
    orderCreated: piedTime(order.orderCreated, zone),
    paid: isPaid(order),
    content: contentOf(order),
  };
  return { kind: 'order', observation };
}

const coded = z.object({ code: orderCode });

export function codeOf(order: unknown): string | undefined {
  return coded.safeParse(order).data?.code;
}
