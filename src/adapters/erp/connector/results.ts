import { z } from 'zod';
import type { Coded } from '../../../platform/message.ts';
import { TEMPLATES } from '../../../platform/message.ts';
import { excerpt } from '../../../platform/text.ts';
import { HOUR } from '../../../platform/time.ts';
import type * as call from '../../../ports/call.ts';
import type { Answer } from '../../../ports/connector.ts';
import { CONNECTOR } from '../messages.ts';

// What a connector may give back. No message quotes a value, which may be a secret.

export const headers = z
  .record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, CONNECTOR.notHeaderName.code),
    z
      .union([z.string(), z.number()])
      .transform(String)
      .pipe(z.string().regex(/^[\t -~\xa0-\xff]*$/, CONNECTOR.notHeaderValue.code)),
  )
  .transform((given) =>
    Object.fromEntries(Object.entries(given).map(([name, value]) => [name.toLowerCase(), value])),
  );

export const request = z.object({
  method: z
    .string()
    .regex(/^[a-z]+$/i, CONNECTOR.notMethod.code)
    .toUpperCase(),
  url: z.preprocess((url) => (url instanceof URL ? url.href : url), z.url({ protocol: /^https?$/ })),
  headers: headers.optional(),
  body: z.string().optional(),
});

const name = z.string(CONNECTOR.notName.code).regex(/^\P{C}{1,200}$/u, CONNECTOR.notName.code);

export const toGet = z.object({ key: name });

export const toSet = toGet.extend({
  value: z.string(CONNECTOR.notValue.code).max(16_000, CONNECTOR.notValue.code),
});

export const toLock = z.object({ name });

/** Text, or a built-in connector's message. */
const words = z.union([z.string(), z.custom<Coded>((value) => TEMPLATES.has(Object(value).code))]);

export const prepared = z.union(
  [z.object({ rejected: words }), z.object({ request })],
  CONNECTOR.resultNotPrepared.code,
);

export const erpId = z
  .union([z.string(), z.number()])
  .transform((id) => excerpt(String(id), 100) || undefined)
  .optional();

export const copies = z.int().min(1).max(1_000_000).optional();

/** What a lookup may say of the sale that it found. A connector may work out cents as `reais * 100`. */
export const saleShown = z.object({
  totalCents: z
    .union([
      z.number(),
      z
        .string()
        .regex(/^-?\d+$/)
        .transform(Number),
    ])
    .transform(Math.round)
    .optional()
    .catch(undefined),
  cancelled: z
    .union([z.boolean(), z.literal([0, 1]).transform(Boolean)])
    .optional()
    .catch(undefined),
});

// The kind decides what becomes of the order, so only the kind must be right.
export const insertResult = z.object({
  kind: z.enum(['inserted', 'already-there', 'rejected', 'turned-away', 'unknown']),
  erpId: erpId.catch(undefined),
  words: words.optional().catch(undefined),
  waitMs: z
    .number()
    .positive()
    .transform((ms) => Math.min(ms, HOUR))
    .optional()
    .catch(undefined),
});

export const lookupResult = z.discriminatedUnion('kind', [
  // "Found, with no copies" contradicts itself.
  z.object({
    kind: z.literal('found'),
    erpId: erpId.catch(undefined),
    copies: copies.nullable().transform((count) => count ?? undefined),
    ...saleShown.shape,
  }),
  z.object({ kind: z.literal('not-found') }),
]);

/** An answer as a connector sees it. */
export function answerOf({ status, headers: given, text }: call.Answer): Answer {
  const joined = Object.entries(given).map(([name, value]) => [name, [value].flat().join(', ')]);
  return { status, headers: Object.fromEntries(joined), text };
}
