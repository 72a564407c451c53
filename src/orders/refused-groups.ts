import { hash } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Message } from '../platform/message.ts';
import { inEnglish, withEachText } from '../platform/message.ts';

/** The orders that were refused with the same words. */
export interface RefusedGroup {
  key: string;
  /** The answer, with `…` for what differs from call to call. */
  words: Message;
  count: number;
  since: Date;
  /** The ids of their open cases. */
  cases: number[];
  codes: string[];
}

const MONTH = '(?:jan|fe[bv]|mar|a[pb]r|ma[iy]|jun|jul|a[ug][go]|se[pt]|o[cu]t|nov|de[cz])[a-zç]*';

const DAY = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d`,
  String.raw`\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d`,
  String.raw`(?:[a-z]{3}, )?\d\d?(?: de |[ -])${MONTH}(?: de |[ -])\d{4}`,
].join('|');

const CLOCK = String.raw`\d\d?[:h]\d\d(?:(?::|min|m)\d\ds?(?:[.,]\d+)?)?(?: ?[ap]m\b)?(?:Z| ?[+-]\d\d:?\d\d)?`;

/** A time or a day, however it is written, or a generated id. It is never a part of a longer code or number. */
const PASSING = new RegExp(
  String.raw`(?<![\w./-])(?:(?:${DAY})(?:(?:T|,? | às | at | - )${CLOCK})?|${CLOCK})(?![\w/])|[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}`,
  'gi',
);

interface Refused {
  id: number;
  openedAt: Date;
  code: string;
  requestId: string | null;
  answer: Message | null;
}

/** An answer may quote the order's code, the request's id or the time, and still have the same cause. */
function causeOf({ answer, code, requestId }: Refused): Message {
  return withEachText(answer ?? '', (text) =>
    text
      .replaceAll(requestId ?? code, '…')
      .replaceAll(code, '…')
      .replace(PASSING, '…'),
  );
}

/** Largest first. In each, the oldest order comes first. */
export async function groupRefusals(db: Database): Promise<RefusedGroup[]> {
  const { rows } = await sql<Refused>`
    select cases.id, opened_at, code, calls.id as request_id, coalesce(problem, answer) as answer
    from cases join orders on code = cases.subject collate "C"
    left join calls on calls.subject = code and calls.kind = 'insert' and calls.state <> 'replaced'
    where cases.kind = 'order-rejected' and status = 'open' order by cases.id`.execute(db);
  const groups = new Map<string, RefusedGroup>();
  for (const refused of rows) {
    const words = causeOf(refused);
    const key = hash('md5', inEnglish(words));
    const group = groups.get(key) ?? { key, words, count: 0, since: refused.openedAt, cases: [], codes: [] };
    group.count++;
    group.cases.push(refused.id);
    group.codes.push(refused.code);
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}
