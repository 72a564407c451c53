import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { Context } from './context.ts';
import { storable } from './text.ts';

/** A route as data: the web layer authenticates, validates and documents each from this one place. */
export interface Route<Params = unknown, Query = unknown, Headers = unknown, Body = unknown, Json = unknown> {
  method: 'get' | 'post' | 'put';
  path: string;
  caller: 'operator' | 'shop';
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  headers?: z.ZodType<Headers> & { shape: object };
  body?: z.ZodType<Body>;
  /** Whether the body is a file, which the handler reads as it comes. */
  takesFile?: true;
  /** The usual status of a success, where it is not 200. */
  status?: number;
  response: z.ZodType<Json> | 'text/csv';
  handle(ctx: Context, input: Input<Params, Query, Headers, Body>): Promise<Reply<NoInfer<Json>>>;
}

export interface Input<Params, Query, Headers, Body> {
  params: Params;
  query: Query;
  headers: Headers;
  body: Body;
  file: { stream: Readable; statedBytes: number };
  /** Who logged in. */
  caller: string;
}

export type Reply<Json> = { status?: number; json: Json } | { download: { name: string; text: string } };

export function route<Params, Query, Headers, Body, Json>(
  definition: Route<Params, Query, Headers, Body, Json>,
): Route {
  return definition;
}

/** Who did something by hand, and why. */
export interface Action {
  operator: string;
  reason: string;
}

const reason = z.string().max(1000).overwrite(storable).trim().min(1, 'say why');
export const reasonBody = z.strictObject({ reason });
export const optionalReasonBody = z.strictObject({ reason: reason.default('') });

/** A name chosen elsewhere, such as an order's code. */
export function identifier(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must hold no control characters');
}

export const serial = z.coerce.number().int().positive();
