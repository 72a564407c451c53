import { nextOpening } from '../platform/calendar.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { languageOf, listSome } from '../platform/language.ts';
import { HOUR, plus } from '../platform/time.ts';
import type { Alert } from '../ports/alerts.ts';
import type { Runtime } from '../ports/runtime.ts';
import { lockTask, planTask } from '../work/scheduled-tasks.ts';
import { consoleLink } from './alerts.ts';
import type { Audience } from './kind.ts';
import { post } from './outbox.ts';
import { type CaseGroup, findCases, groupOpenCases } from './queries.ts';
import { subjectInWords, wordsFor } from './words.ts';

const LISTED = 10;

/** The lines with which the digest of that morning begins, for a channel that is told `about` these. */
export type Headlines = (ctx: Runtime, about: readonly Audience[], at: Date) => Promise<string[]>;

/** The digest as the outbox keeps it: for each kind, how many cases were open, and the oldest of them. */
export interface Digest {
  subject: null;
  status: 'open';
  about: readonly Audience[];
  at: string;
  groups: { count: number; caseIds: number[] }[];
}

/** Each business morning, one message gives the features' headlines, and lists the cases that are still open. */
export function sendDigest(ctx: Runtime): Promise<void> {
  return transact(ctx, async (tx) => {
    const dueAt = await lockTask(tx, 'digest');
    if (dueAt && dueAt > tx.now) return;
    await planTask(tx.db, 'digest', nextDigest(tx));
    if (dueAt) await postDigest(tx, await groupOpenCases({ ...ctx, db: tx.db }, LISTED));
  });
}

/** Where business opens at midnight, the digest waits for the morning check of the day that has just ended. */
function nextDigest({ settings: { calendar }, now }: Tx): Date {
  return plus(nextOpening(calendar, now), calendar.hours.opens === 0 ? HOUR : 0);
}

async function postDigest(tx: Tx, open: readonly CaseGroup[]): Promise<void> {
  const routes = tx.settings.alertRoutes.filter(({ isPager }) => !isPager);
  const postings = routes.map(({ name: channel, about }) => {
    const groups = open
      .filter(({ kind }) => about.includes(kind.audience))
      .map(({ count, oldest }) => ({ count, caseIds: oldest.map(({ id }) => id) }));
    const payload: Digest = { subject: null, status: 'open', about, at: tx.now.toISOString(), groups };
    return { channel, topic: 'digest', payload };
  });
  await post(tx, postings);
}

export async function wordDigest(ctx: Runtime, { groups, about, at }: Digest): Promise<Alert> {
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
  const headlines = await Promise.all(ctx.features.headlines.map((read) => read(ctx, about, new Date(at))));
  const heading =
    lines.length > 0
      ? language.say('Cases still open this morning', 'Casos ainda abertos nesta manhã')
      : language.say('No case is open this morning', 'Nenhum caso está aberto nesta manhã');
  const [title = heading, ...rest] = [...headlines.flat(), heading, ...lines, ...consoleLink(settings, '')];
  return { kind: 'digest', subject: null, status: 'open', title, lines: rest };
}
