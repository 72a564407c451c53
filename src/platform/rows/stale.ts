import type { Context } from '../context.ts';
import { type HistoryEntry, readHistory } from '../history/history.ts';
import { actionName, actionOf, type Labels, type RowLabels, stateName } from '../history/labels.ts';
import { Problem } from '../http/problem.ts';
import type { Action } from '../http/route.ts';
import { inBoth, type Language } from '../language.ts';
import { inWords } from '../message.ts';

type Wording = (language: Language) => string;

class Stale extends Error {
  state = '';
  label: Wording | undefined;
  standing: Wording | undefined;
}

/**
 * Inside a rule: refuses an action that was decided on an earlier version of the row.
 * `standing` words what else about the row may be the news, and `label` names it where its state would mislead.
 */
export function requireVersion(
  { version, state }: { version: number; state: string },
  action: Pick<Action, 'version'>,
  standing?: Wording,
  label?: Wording,
): void {
  if (action.version !== undefined && action.version !== version)
    throw Object.assign(new Stale(), { state, standing, label });
}

/** Around that rule: turns the refusal into a 409 that says how things stand, and who acted last. */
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
    const acted = (await readHistory(db, entity, subject)).findLast(({ operator }) => operator);
    const words: Wording = (language) => {
      const state = error.label?.(language) ?? stateName(language, labels, error.state);
      return [
        language.say(
          `The ${entity} has changed since you saw it, so nothing was done. It is now ${state}.`,
          `O ${name[1].toLowerCase()} mudou desde que você o viu, então nada foi feito. Agora ele está ${state}.`,
        ),
        error.standing?.(language),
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
