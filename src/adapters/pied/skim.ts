import { isUtf8 } from 'node:buffer';
import { isTooDeep, readJson } from '../../calls/json.ts';
import type { RawEvent, Skimmed } from '../../ports/order-source.ts';
import { codeOf } from './events.ts';
import { customerOf, installerOf, piedOrder } from './order-schema.ts';

// No party can fail this schema: a field of an odd type is left out.
const withParties = piedOrder.pick({ invoice: true, company: true });

export function skimEvent({ body }: RawEvent): Skimmed {
  const text = new TextDecoder(isUtf8(body) ? 'utf-8' : 'latin1').decode(body);
  const whole = readJson(text);
  const json = whole.ok ? whole : readJson(closedAtLastValue(text));
  const orders = json.ok ? ordersIn(json.value) : [];
  return { codes: orders.flatMap((order) => codeOf(order) ?? []), parties: orders.flatMap(partiesOf) };
}

function partiesOf(order: Record<string, unknown>): Skimmed['parties'] {
  const read = withParties.parse(order);
  return Object.entries({ invoice: customerOf(read), company: installerOf(read) }).flatMap(
    ([field, party]) =>
      party ? { party, field, original: isTooDeep(order[field]) ? null : order[field] } : [],
  );
}

// The deepest that PIED puts an order is in a page's `data.items[]`.
const MAX_DEPTH = 3;

/** A body may be one order, a webhook around one, or a whole page. */
function ordersIn(value: unknown, depth = 0): Record<string, unknown>[] {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((each) => ordersIn(each, depth + 1));
  const object = value as Record<string, unknown>;
  return [object, ...ordersIn(object.data ?? object.items, depth + 1)];
}

const STRING_OR_PUNCTUATION = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\],]/g;

/** For JSON that was cut short: drops what follows the last whole value, and closes the brackets around that. */
function closedAtLastValue(text: string): string {
  const tokens = [...text.matchAll(STRING_OR_PUNCTUATION)];
  const last = tokens.findLastIndex(([token]) => [',', '}', ']'].includes(token));
  const closers: string[] = [];
  let end = 0;
  for (const { 0: token, index } of tokens.slice(0, last + 1)) {
    if (token === '{' || token === '[') closers.push(token === '{' ? '}' : ']');
    if (token === '}' || token === ']') closers.pop();
    end = token === ',' ? index : index + 1;
  }
  return text.slice(0, end) + closers.toReversed().join('');
}
