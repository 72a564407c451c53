import { nextOpening } from '../platform/calendar.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { languageOf, listSome } from '../platform/language.ts';
import type { Runtime } from '../ports/runtime.ts';
import { lockTask, planTask } from '../work/scheduled-tasks.ts';
import { consoleLink } from './alerts.ts';
import { type Alert, alertChannels } from './channels.ts';
import { post } from './outbox.ts';
import { type CaseGroup, findCases, groupOpenCases } from './queries.ts';
import { subjectInWords, wordsFor } from './words.ts';

const LISTED = 10;

/** The digest as the outbox keeps it: for each kind, how many cases were open, and the oldest of them. */
export interface Digest {
  subject: null;
  status: 'open';
  groups: { count: number; caseIds: number[] }[];
}

/** Each business morning, one message lists what is still open. With nothing open there is none. */
export function sendDigest(ctx: Runtime): Promise<void> {
  return transact(ctx, async (tx) => {
    const dueAt = await lockTask(tx, 'digest');
    if (dueAt && dueAt > tx.now) return;
    await planTask(tx.db, 'digest', nextOpening(tx.settings.calendar, tx.now));
    if (dueAt) await postDigest(tx, await groupOpenCases({ ...ctx, db: tx.db }, LISTED));
  });
}

async function postDigest(tx: Tx, groups: readonly CaseGroup[]): Promise<void> {
  const postings = Object.entries(alertChannels(tx.settings)).flatMap(([channel, { about }]) => {
    const own = groups.filter(({ kind }) => about.includes(kind.audience));
    return own.length > 0 ? { channel, topic: 'digest', payload: digestOf(own) } : [];
  });
  await post(tx, postings);
}

function digestOf(open: readonly CaseGroup[]): Digest {
  const groups = open.map(({ count, oldest }) => ({ count, caseIds: oldest.map(({ id }) => id) }));
  return { subject: null, status: 'open', groups };
}

export async function wordDigest(ctx: Runtime, { groups }: Digest): Promise<Alert> {
  const { settings } = ctx;
  const language = languageOf(settings);
  const listed = await findCases(
    ctx,
    groups.flatMap(({ caseIds }) => caseIds),
  );
  const lines = groups.map(({ count, caseIds }) => {
    const oldest = listed.filter(({ id }) => caseIds.includes(id)) as CaseGroup['oldest'];
    const since = `${language.say('since', 'desde')} ${language.time(oldest[0].openedAt)}`;
    const subjects = listSome(
      language,
      oldest.map((found) => subjectInWords(language, found)),
      LISTED,
      count,
    );
    return `${wordsFor(language, oldest[0]).title} (${language.number(count)}, ${since}): ${subjects}`;
  });
  const title = language.say('Cases still open this morning', 'Casos ainda abertos nesta manhã');
  return {
    kind: 'digest',
    subject: null,
    status: 'open',
    title,
    lines: [...lines, ...consoleLink(settings, '')],
  };
}
