import type { z } from 'zod';
import { messageOfIssue, WITH_INPUT } from '../platform/fields.ts';
import { JOINED } from '../platform/message.ts';
import { excerpt } from '../platform/text.ts';
import type { Read } from '../ports/call.ts';
import { CALL } from './messages.ts';

/** PIED's deepest real value is five levels down. */
const MAX_DEPTH = 64;

/** A problem names the cause and quotes nothing: the text may hold customers' details. */
export function readJson(text: string): Read<unknown> {
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch {
    return {
      ok: false,
      problem: /^\s*</.test(text) ? CALL.html() : CALL.notJson(),
    };
  }
}

export function isTooDeep(value: unknown, depth = 1): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth > MAX_DEPTH) return true;
  if (Array.isArray(value)) return value.some((child) => isTooDeep(child, depth + 1));
  // Not `Object.values`: this runs for every event, and a list for each object costs half as much as the parsing.
  for (const key in value) if (isTooDeep((value as Record<string, unknown>)[key], depth + 1)) return true;
  return false;
}

export const TOO_DEEP = CALL.tooDeep({ levels: MAX_DEPTH });

export function readAs<T>(schema: z.ZodType<T>, value: unknown): Read<T> {
  const { data, error } = schema.safeParse(value, WITH_INPUT);
  if (!error) return { ok: true, value: data };
  const issue = error.issues[0] as z.core.$ZodIssue;
  const [name, problem] = [excerpt(issue.path.join('.'), 200), messageOfIssue(issue)];
  return { ok: false, problem: name ? JOINED.named({ name, problem }) : problem };
}

export function readJsonAs<T>(schema: z.ZodType<T>, text: string): Read<T> {
  const json = readJson(text);
  return json.ok ? readAs(schema, json.value) : json;
}
