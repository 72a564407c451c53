import { nextOpening } from '../core/calendar.ts';
import { lockDuty, planDuty } from '../core/duties.ts';
import { listSome, voiceOf } from '../core/messages.ts';
import type { Context } from '../platform/context.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { consoleLink, postAlerts } from './alerts.ts';
import { groupOpenCases } from './queries.ts';
import { wordsFor } from './words.ts';

const LISTED = 10;

/** Each business morning, one message lists what is still open. With nothing open there is none. */
export function sendDigest(ctx: Context): Promise<void> {
  return transact(ctx, async (tx) => {
    const dueAt = await lockDuty(tx, 'digest');
    if (dueAt && dueAt > tx.now) return;
    await planDuty(tx.db, 'digest', nextOpening(tx.settings.calendar, tx.now));
    if (dueAt) await postDigest(tx);
  });
}

async function postDigest(tx: Tx): Promise<void> {
  const groups = await groupOpenCases(tx.db, LISTED);
  if (groups.length === 0) return;
  const voice = voiceOf(tx.settings);
  const lines = groups.map(({ count, oldest }) => {
    const since = `${voice.say('since', 'desde')} ${voice.time(oldest[0].openedAt)}`;
    const subjects = listSome(
      voice,
      oldest.map(({ subject }) => subject),
      LISTED,
      count,
    );
    return `${wordsFor(voice, oldest[0]).title} (${voice.number(count)}, ${since}): ${subjects}`;
  });
  const title = voice.say('Cases still open this morning', 'Casos ainda abertos nesta manhã');
  await postAlerts(tx, [
    {
      kind: 'digest',
      subject: null,
      status: 'open',
      title,
      lines: [...lines, ...consoleLink(tx.settings, '')],
    },
  ]);
}
