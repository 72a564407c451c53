import type { Context } from '../context.ts';
import { type HistoryEntry, lastActionOn } from '../history/history.ts';
import { actionName, actionOf, type Labels, type RowLabels } from '../history/labels.ts';
import { Problem } from '../http/problem.ts';
import type { Action } from '../http/route.ts';
import { inBoth, type Language } from '../language.ts';
import { inWords } from '../message.ts';
import type { Standing } from './standing.ts';

type HowItStands = (language: Language) => Pick<Standing, 'label' | 'truth'>;

class Stale extends Error {
  howItStands!: HowItStands;
}

export function isStale({ version }: { version: number }, action: Pick<Action, 'version'>): boolean {
  return action.version !== undefined && action.version !== version;
}

/** Inside a rule: refuses what an operator decided on an earlier version of the row. */
export function requireVersion(
  row: { version: number },
  action: Pick<Action, 'version'>,
  howItStands: HowItStands,
): void {
  if (isStale(row, action)) throw Object.assign(new Stale(), { howItStands });
}

/** Around that rule: turns the refusal into a 409 that says how things stand, who acted last and why. */
export async function refusingStale<T>(
  { db, settings }: Context,
  labels: RowLabels,
  subject: string,
  change: Promise<T>,
): Promise<T> {
  try {
    return await change;
  } catch (error) {
    if (!(error instanceof Stale)) throw error;
    const { entity, name } = labels;
    const acted = await lastActionOn(db, entity, subject);
    const words = (language: Language): string => {
      const { label, truth } = error.howItStands(language);
      return [
        language.say(
          `The ${entity} has changed since you saw it, so nothing was done. It is now ${label}.`,
          `O ${name[1].toLowerCase()} mudou desde que você o viu, então nada foi feito. Agora ele está ${label}.`,
        ),
        truth,
        acted && lastActionWords(language, labels, acted),
      ]
        .filter(Boolean)
        .join(' ');
    };
    throw new Problem(409, 'stale', inBoth(settings, words));
  }
}

export function lastActionWords(language: Language, labels: Labels, step: HistoryEntry): string {
  const [what, when] = [actionName(language, labels, actionOf(labels, step)), language.time(step.at)];
  const why = step.detail ? ` (${inWords(language, step.detail)})` : '';
  return language.say(
    `The last action on it was "${what}", by ${step.operator} at ${when}${why}.`,
    `A última ação nele foi "${what}", de ${step.operator}, em ${when}${why}.`,
  );
}
