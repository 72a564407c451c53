import type { Headlines } from '../cases/digest.ts';
import { countedSpans } from '../platform/calendar.ts';
import { addDays, dayOf, spanOf } from '../platform/days.ts';
import { languageOf } from '../platform/language.ts';
import { isFirstBusinessDay } from './check.ts';
import { lastMonth, yesterday } from './period.ts';
import { readProof } from './proof.ts';
import { proofInALine } from './words.ts';

/** The days since the last digest, and on the first business day of a month, last month. */
export const proofHeadlines: Headlines = async (ctx, about, now) => {
  const { settings } = ctx;
  const moment = { settings, now };
  const to = yesterday(moment);
  const lastOpening = countedSpans(
    settings.calendar,
    'business',
    spanOf(settings, { from: addDays(to, -30), to }),
  ).at(-1);
  const periods = [
    { from: lastOpening ? dayOf(settings, lastOpening.from) : to, to },
    ...(isFirstBusinessDay(settings, addDays(to, 1)) ? [lastMonth(moment)] : []),
  ];
  const lines: (string | undefined)[] = [];
  for (const period of periods)
    lines.push(proofInALine(languageOf(settings), await readProof(ctx, period), about));
  return lines.filter((line) => line !== undefined);
};
