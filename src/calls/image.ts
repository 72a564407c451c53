import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { asRecords } from '../platform/db/rows.ts';
import type { Call } from './call.ts';
import type { CallChange } from './store.ts';

/** What the journal keeps of a call. An answer may quote the customer, and the counts of questions can begin again. */
export type CallImage = Omit<Call, 'subject' | 'kind' | 'part' | 'answer' | 'tries' | 'questions' | 'misses'>;

export function imageOfCall(call: Call): CallImage {
  return {
    number: call.number,
    state: call.state,
    dueAt: call.dueAt,
    rounds: call.rounds,
    id: call.id,
    system: call.system,
    sentAt: call.sentAt,
    endedAt: call.endedAt,
    outcome: call.outcome,
    verdict: call.verdict,
    verdictAt: call.verdictAt,
    watchUntil: call.watchUntil,
    recheckUntil: call.recheckUntil,
    repeatAt: call.repeatAt,
    isUnrecorded: call.isUnrecorded,
  };
}

export function putBackCall(stored: Call, image: CallImage): Call {
  const answer = image.id === stored.id ? stored.answer : null;
  return { ...stored, answer, tries: 0, questions: 0, misses: 0, ...image };
}

/** Before calls are put back: the stored ones that a later call has replaced. */
export async function makeWayFor(db: Database, changes: readonly CallChange[]): Promise<void> {
  const earlier = changes.filter(([before, after]) => after.number > before.number).map(([before]) => before);
  if (earlier.length === 0) return;
  const { columns, records } = asRecords('calls', earlier, ['subject', 'kind', 'part', 'number']);
  await sql`update calls set state = 'replaced', due_at = null where (${columns}) in (select ${columns} from ${records})`.execute(
    db,
  );
}
