import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { Context } from '../context.ts';
import { FIELD } from '../fields.ts';
import type { Operator, OperatorRole } from '../roles.ts';
import { storable } from '../text.ts';

/** What a route's row in docs/reference/routes.md is made from. */
export interface Endpoint {
  method: 'get' | 'post' | 'put';
  path: string;
  caller: 'operator' | 'shop' | 'either' | 'anyone' | 'pied' | 'acquirer';
  /** The role that an operator needs. Left out, anyone may read and only an admin may write. */
  role?: OperatorRole;
  summary: string;
}

/** A route as data: the web layer authenticates, validates and documents each from this one place. */
export interface Route<
  Ctx = Context,
  Params = unknown,
  Query = unknown,
  Headers = unknown,
  Body = unknown,
  Json = unknown,
> extends Endpoint {
  caller: 'operator' | 'shop' | 'either';
  /** For a generated client, where the path does not make a good one. */
  name?: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  headers?: z.ZodType<Headers> & { shape: object };
  body?: z.ZodType<Body>;
  /** Whether the body is a file, which the handler reads as it comes. */
  takesFile?: true;
  /** The usual status of a success, where it is not 200. */
  status?: number;
  response: z.ZodType<Json> | 'text/csv';
  /** Its own problems, for the OpenAPI document. Those that any route may answer need not be listed. */
  refuses?: Refusals;
  handle(ctx: Ctx, input: Input<Params, Query, Headers, Body>): Promise<Reply<NoInfer<Json>>>;
}

/** The slugs of problems, by their status. */
export type Refusals = Record<number, readonly string[]>;

export interface Input<Params, Query, Headers, Body> {
  params: Params;
  query: Query;
  headers: Headers;
  body: Body;
  file: { stream: Readable; statedBytes: number };
  /** The operator who logged in. */
  caller: string;
  /** The same with their roles, for a route that chooses the role by its subject. */
  operator: Operator;
  isShop: boolean;
  /** Aborted once the caller has gone, or the process is stopping. */
  signal: AbortSignal;
  /** For a handler that goes on to wait, so that the shop's next request need not. */
  endTurn: () => void;
}

export type Reply<Json> =
  { status?: number; headers?: Record<string, string>; json: Json } | { download: Download };

export interface Download {
  name: string;
  parts: AsyncIterable<string>;
}

export function route<Params, Query, Headers, Body, Json, Ctx = Context>(
  definition: Route<Ctx, Params, Query, Headers, Body, Json>,
): Route<Ctx> {
  return definition;
}

export function roleFor({ role, method }: Endpoint): OperatorRole {
  return role ?? (method === 'get' ? 'viewer' : 'admin');
}

/** Who did something by hand, and why. */
export interface Action {
  operator: string;
  reason: string;
  /** The version of the order or payment that they saw, if they say. */
  version?: number | undefined;
}

const reason = z.string().max(1000).overwrite(storable).trim().min(1, FIELD.noReason.code);
export const reasonBody = z.strictObject({ reason });
export const actionBody = z
  .strictObject({
    reason,
    version: z
      .int()
      .optional()
      .describe('The `version` that was seen. If it has changed since, the answer is 409'),
  })
  .meta({ title: 'Action' });
export const optionalReasonBody = z.strictObject({ reason: reason.default('') });

/** A name chosen elsewhere, such as an order's code. */
export function identifier(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1)
    .max(maxLength)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, FIELD.hasControls.code);
}

export const serial = z.coerce.number().int().positive();
