import { readFileSync } from 'node:fs';
import jsonata from 'jsonata';
import { z } from 'zod';
import type { Format } from '../../platform/config/formats.ts';
import { SECOND } from '../../platform/time.ts';
import type { Read } from '../../ports/call.ts';
import type { Order } from '../../ports/connector.ts';
import type { MappingWarning } from '../../ports/erp.ts';
import { ERP } from './messages.ts';

export type Mapping = Record<'forInsert' | 'forPreview', jsonata.Expression>;

// Only a mapping that recurses without end goes this deep, or makes a list this long.
const MAX_DEPTH = 500;
const MAX_SEQUENCE = 100_000;

export const mappingFile: Format<Mapping> = z.string().transform((path, context) => {
  try {
    const source = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
    const within = (timeout: number): jsonata.Expression =>
      jsonata(source, { timeout, stack: MAX_DEPTH, sequence: MAX_SEQUENCE });
    // A preview runs in web, where webhooks wait for it.
    return { forInsert: within(5 * SECOND), forPreview: within(SECOND / 2) };
  } catch (error) {
    context.addIssue(`must be a readable UTF-8 file of JSONata (${messageOf(error)})`);
    return z.NEVER;
  }
});

// JSONata throws plain objects.
const messageOf = (error: unknown): string => (error as { message: string }).message;

export async function applyMapping(
  expression: jsonata.Expression,
  { pied, ...body }: Order,
): Promise<Read<object>> {
  try {
    // A copy, since JSONata marks the arrays that it reads.
    const mapped: unknown = await expression.evaluate(structuredClone(body), { pied });
    if (typeof mapped === 'object' && mapped !== null) return { ok: true, value: mapped };
    return { ok: false, problem: ERP.noMappedObject() };
  } catch (error) {
    return { ok: false, problem: ERP.mappingFailed({ words: messageOf(error) }) };
  }
}

// These are there to read even when the order has null in place of their object.
const OPTIONAL_FIELDS = [
  'name tradeName taxId stateRegistration phone email address',
  'postalCode street number complement district city state',
  'sku quantity unitCents type priceCents condition installments',
].flatMap((fields) => fields.split(' '));

/** JSONata reads a misspelt field as nothing, and leaves a field with no value out. Neither is an error. */
export function doubtsAbout(expression: jsonata.Expression, order: Order, mapped: object): MappingWarning[] {
  const ast = expression.ast() as Node;
  const shapes = shapesIn(ast, '');
  const readable = new Set([...fieldsIn(order), ...OPTIONAL_FIELDS, ...shapes.flatMap(({ keys }) => keys)]);
  const read = (objectsIn(ast) as Node[])
    .filter(({ type }) => type === 'name')
    .map(({ value }) => String(value));
  const doubts = (kind: MappingWarning['kind'], fields: string[]): MappingWarning[] =>
    [...new Set(fields)].map((field) => ({ kind, field }));
  return [
    ...doubts(
      'unknown-field',
      read.filter((field) => !readable.has(field)),
    ),
    ...doubts('no-value', leftOut(JSON.parse(JSON.stringify(mapped)), '', shapes)),
  ];
}

interface Node {
  type?: string;
  value?: unknown;
  /** Of an object constructor: its keys and values. */
  lhs?: [Node, Node][];
}

/** An object that the mapping writes out, with the field whose value it is. */
interface Shape {
  under: string;
  keys: string[];
}

function shapesIn(node: unknown, under: string): Shape[] {
  if (typeof node !== 'object' || node === null) return [];
  const { type, value, lhs = [] } = node as Node;
  if (type !== 'unary' || value !== '{')
    return Object.values(node).flatMap((child) => shapesIn(child, under));
  const fields = lhs
    .filter(([key]) => key.type === 'string')
    .map(([key, child]) => [String(key.value), child] as const);
  return [
    { under, keys: fields.map(([key]) => key) },
    ...fields.flatMap(([key, child]) => shapesIn(child, key)),
  ];
}

/** The fields that an object of the result lacks, by the shape that fits it most closely. */
function leftOut(value: unknown, under: string, shapes: Shape[]): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => leftOut(item, under, shapes));
  const fitting = shapes.filter(({ keys }) => Object.keys(value).every((key) => keys.includes(key)));
  const [shape] = fitting.toSorted(
    (a, b) => Number(b.under === under) - Number(a.under === under) || a.keys.length - b.keys.length,
  );
  return [
    ...(shape?.keys ?? []).filter((key) => !(key in value)).map((key) => (under ? `${under}.${key}` : key)),
    ...Object.entries(value).flatMap(([key, child]) => leftOut(child, key, shapes)),
  ];
}

function objectsIn(root: unknown): object[] {
  const found = new Set([root as object]);
  for (const object of found) {
    for (const child of Object.values(object)) if (typeof child === 'object' && child) found.add(child);
  }
  return [...found];
}

function fieldsIn(value: unknown): string[] {
  return objectsIn(value).flatMap((object) => (Array.isArray(object) ? [] : Object.keys(object)));
}
