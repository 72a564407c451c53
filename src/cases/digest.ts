import { nextOpening } from '../platform/calendar.ts';
import type { Context } from '../platform/context.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { languageOf, listSome } from '../platform/language.ts';
import { lockTask, planTask } from '../work/scheduled-tasks.ts';
import { consoleLink } from './alerts.ts';
import { type Alert, alertChannels } from './channels.ts';
import { wingOf } from './kinds.ts';
import { post } from './outbox.ts';
import { type CaseGroup, groupOpenCases } from './queries.ts';
import { subjectInWords, wordsFor } from './wording/words-for.ts';

const LISTED = 10;

/** Each business morning, one message lists what is still open. With nothing open there is none. */
export function sendDigest(ctx: Context): Promise<void> {
  return transact(ctx, async (tx) => {
    const dueAt = await lockTask(tx, 'digest');
    if (dueAt && dueAt > tx.now) return;
    await planTask(tx.db, 'digest', nextOpening(tx.settings.calendar, tx.now));
    if (dueAt) await postDigest(tx);
  });
}

async function postDigest(tx: Tx): Promise<void> {
  const groups = await groupOpenCases(tx.db, LISTED);
  const postings = Object.entries(alertChannels(tx.settings)).flatMap(([channel, { about }]) => {
    const own = groups.filter(({ kind }) => about.includes(wingOf(kind)));
    return own.length > 0 ? { channel, topic: 'digest', payload: digestOf(tx, own) } : [];
  });
  await post(tx, postings);
}

function digestOf({ settings }: Tx, groups: readonly CaseGroup[]): Alert {
  const language = languageOf(settings);
  const lines = groups.map(({ count, oldest }) => {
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
