import { z } from 'zod';
import { paymentView } from '../payments/view.ts';
import type { Refusals, Route } from '../platform/http/route.ts';

// The problems that each route may answer, as the OpenAPI document describes them.

export const problem = z.object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

const FURTHER_FIELDS: Record<string, z.ZodRawShape> = {
  'invalid-request': { errors: z.array(z.object({ field: z.string(), message: z.string() })).optional() },
  'payment-exists': { payment: paymentView },
  'out-of-stock': { items: z.array(z.object({ sku: z.string(), wanted: z.int(), available: z.int() })) },
  'more-than-left': { refundableCents: z.int() },
  'too-many-refunds': { refundableCents: z.int() },
  'unfinished-work': { unfinished: z.array(z.object({ why: z.string(), subject: z.string() })) },
  'unreadable-file': { line: z.int().optional() },
};

export function problemOf(slug: string): z.ZodObject {
  return problem.extend({ type: z.literal(`urn:vigia:problem:${slug}`), ...FURTHER_FIELDS[slug] });
}

export const OF_ANY_ROUTE: Refusals = {
  400: ['invalid-request'],
  401: ['unauthorized'],
  500: ['internal'],
  503: ['unavailable'],
};

export const OF_A_BODY: Refusals = { 413: ['too-large'], 415: ['invalid-request'] };

export function refusalsOf({ caller, params, body, refuses = {} }: Route<never>): Refusals[] {
  return [
    OF_ANY_ROUTE,
    caller === 'shop' ? {} : { 403: ['forbidden', 'cross-site'], 429: ['too-many-logins'] },
    params ? { 404: ['not-found'] } : {},
    body ? OF_A_BODY : {},
    refuses,
  ];
}
