import { isUtf8 } from 'node:buffer';
import { ERASED } from '../../platform/erased.ts';

// An event that could not be read may be cut short, and may hold a whole page of orders. So one order is
// found in it by its brackets, with no parsing.

/** An order's code as JSON writes it. Postgres reads this pattern too. Three digits are a status, not a code. */
export const CODE_FIELD = String.raw`"code"\s*:\s*"?\s*([^\s",}]{4,64})`;

export function codesIn(text: string): string[] {
  return [...new Set([...text.matchAll(new RegExp(CODE_FIELD, 'g'))].map(([, code]) => code as string))];
}

const encodingOf = (body: Buffer): BufferEncoding => (isUtf8(body) ? 'utf8' : 'latin1');

export function textOf(body: Buffer): string {
  return body.toString(encodingOf(body));
}

interface Span {
  start: number;
  end: number;
  hasCode?: boolean;
  isInList?: boolean;
}

/** Each pair of braces, outer ones first. One that is never closed runs to the end. */
function objectsIn(text: string): Span[] {
  const objects: Span[] = [];
  const open: (Span | 'list')[] = [];
  const codeField = new RegExp(CODE_FIELD, 'y');
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\]]/g)) {
    const parent = open.at(-1);
    if (token === '{') {
      const object = { start: index, end: text.length, isInList: parent === 'list' };
      objects.push(object);
      open.push(object);
    } else if (token === '[') open.push('list');
    else if (token === '}' || token === ']') {
      if (typeof parent === 'object') parent.end = index + 1;
      open.pop();
    } else if (token === '"code"' && typeof parent === 'object') {
      codeField.lastIndex = index;
      parent.hasCode ||= codeField.test(text);
    }
  }
  return objects;
}

/** For each match, the one of the objects around it that `choose` picks, or else its line. None overlaps another. */
function spansAround(text: string, pattern: RegExp, choose: (around: Span[]) => Span | undefined): Span[] {
  const matches = [...text.matchAll(pattern)];
  const objects = matches.length > 0 ? objectsIn(text) : [];
  const spans = matches.map(({ index }) => {
    const chosen = choose(objects.filter(({ start, end }) => start <= index && index < end));
    const lineEnd = chosen ? 0 : text.indexOf('\n', index);
    return chosen ?? { start: text.lastIndexOf('\n', index) + 1, end: lineEnd < 0 ? text.length : lineEnd };
  });
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (span.start >= (apart.at(-1)?.end ?? 0)) apart.push(span);
  return apart;
}

/** The smallest object around each match of a global pattern. */
export function blocksWith(text: string, pattern: RegExp): string[] {
  return spansAround(text, pattern, (around) => around.at(-1)).map(({ start, end }) =>
    text.slice(start, end),
  );
}

/** Cuts out each order that has a match of a global pattern, and leaves its code. All else stays byte for byte. */
export function cutOrders(body: Buffer, pattern: RegExp, isToGo: (order: string) => boolean): Buffer {
  const text = textOf(body);
  const orders = spansAround(
    text,
    pattern,
    (around) => around.find(({ hasCode }) => hasCode) ?? around.find(({ isInList }) => isInList) ?? around[0],
  );
  const parts: Buffer[] = [];
  let kept = 0;
  for (const { start, end } of orders) {
    const order = text.slice(start, end);
    if (!isToGo(order)) continue;
    const stub = JSON.stringify([...codesIn(order).slice(0, 1), ERASED].join(' '));
    parts.push(Buffer.from(text.slice(kept, start), encodingOf(body)), Buffer.from(stub));
    kept = end;
  }
  return parts.length === 0
    ? body
    : Buffer.concat([...parts, Buffer.from(text.slice(kept), encodingOf(body))]);
}

export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Matches where one of these orders gives its code. */
export function codePattern(codes: readonly string[]): string {
  return codes.length === 0
    ? '(?!)'
    : String.raw`"code"\s*:\s*"?\s*(?:${codes.map(literally).join('|')})(?![^\s",}])`;
}
