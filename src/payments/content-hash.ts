import { hash } from 'node:crypto';
import { isDeepStrictEqual as same } from 'node:util';
import { z } from 'zod';

// Stored hashes count these two even where they have their default.
const ALWAYS_HASHED = ['installments', 'items'];

/**
 * What tells a repeat of a request from another request under the same key. Parsing has put the fields in one order.
 * A field that has its default is left out, so a request hashes as it did before that field was added.
 */
export function contentHashOf(schema: z.ZodType, request: { card: object }): string {
  // A hash of three digits hides nothing.
  const content = { ...request, card: { ...request.card, securityCode: undefined } };
  return hash('sha256', JSON.stringify(withoutDefaults(schema, content, ALWAYS_HASHED)), 'base64url');
}

function withoutDefaults(schema: z.core.$ZodType, value: unknown, kept: readonly string[] = []): unknown {
  if (value === undefined) return undefined;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return withoutDefaults(schema.unwrap(), value);
  if (schema instanceof z.ZodPipe) return withoutDefaults(schema.out, value);
  if (schema instanceof z.ZodArray)
    return (value as unknown[]).map((item) => withoutDefaults(schema.element, item));
  if (!(schema instanceof z.ZodObject)) return value;
  const fields = Object.entries(value as object).flatMap(([name, part]) => {
    const field = schema.shape[name] as z.ZodType;
    const isDefault = !kept.includes(name) && same(part, field.safeParse(undefined).data);
    return isDefault ? [] : [[name, withoutDefaults(field, part)]];
  });
  return Object.fromEntries(fields);
}
