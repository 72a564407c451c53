import type { z } from 'zod';
import { excerpt } from './text.ts';

/** A refusal that the caller can act on. Over HTTP it is an RFC 9457 problem. */
export class Problem extends Error {
  override name = 'Problem';
  readonly status: number;
  /** The last part of the problem's type, such as `not-found`. */
  readonly slug: string;
  readonly extra: object;

  constructor(status: number, slug: string, detail: string, extra: object = {}) {
    super(detail);
    this.status = status;
    this.slug = slug;
    this.extra = extra;
  }
}

export function notFound(what: string): Problem {
  return new Problem(404, 'not-found', `There is no ${what}.`);
}

export function wrongState(detail: string): Problem {
  return new Problem(409, 'wrong-state', detail);
}

/** Parses a caller's input, or refuses it with a 400 that names each field and repeats no value. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown, whole = 'body'): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const errors = error.issues
    .flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({ path: [...issue.path, key], message: 'unknown field' }))
        : [issue],
    )
    .slice(0, 20)
    .map(({ path, message }) => ({ field: excerpt(path.join('.'), 80) || whole, message }));
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
  throw new Problem(400, 'invalid-request', detail, { errors });
}
