import { randomBytes } from 'node:crypto';

// Postgres can go back, and the outside world does not. So each decision that leaves Vigia, or that someone is told of,
// is also an entry in a journal in Redis. An entry holds no customer's details, no outside text and no secret.

export interface Entry<Data = unknown> {
  /** A released kind keeps its meaning, and its data can only gain fields. */
  kind: string;
  subject: string;
  at: Date;
  data: Data;
}

/** An entry as both stores hold it. */
export interface StoredEntry {
  id: string;
  /** Its kind and subject. */
  about: string;
  entry: string;
}

export function aboutOf({ kind, subject }: Pick<Entry, 'kind' | 'subject'>): string {
  return `${kind} ${subject}`;
}

/** JSON, in which a date is `{"$": milliseconds}`. */
export function encode(entry: Entry): StoredEntry {
  const text = JSON.stringify(entry, function (this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    return original instanceof Date ? { $: original.getTime() } : value;
  });
  return { id: randomBytes(9).toString('base64url'), about: aboutOf(entry), entry: text };
}

export function decode(text: string): Entry {
  return JSON.parse(text, (_, value: { $?: number } | null) =>
    value?.$ === undefined ? value : new Date(value.$),
  ) as Entry;
}
