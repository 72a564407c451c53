import type { Language } from '../language.ts';
import type { Entity } from './history.ts';

export type Name = [en: string, ptBR: string];

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

/** How a feature words the history of one kind of subject. */
export interface Labels {
  entity: Entity;
  name: Name;
  /** The console's path under which each subject has a page. */
  pages?: string;
  /** What an operator can do, as its button names it. The keys are the actions' names in the API. */
  actions: Record<string, Name>;
  /** Some actions are stored with the cause `operator`, and told apart by the state that they led to. */
  actionByState?: Record<string, string>;
  /** For an action that is stored with a cause other than its name. */
  actionByCause?: Record<string, string>;
}

/** The same for a subject that goes through states. */
export interface RowLabels<State extends string = string, Cause extends string = string> extends Labels {
  /** In English, a state is called by its own name. */
  states: Record<State, { ptBR: string; tone: Tone }>;
  causes: Record<Cause, Name>;
}

type Speaker = Pick<Language, 'say'>;

/** What an operator did in one row of history, by the action's name in the API. */
export function actionOf(labels: Labels | undefined, { cause, to }: { cause: string; to: string }): string {
  return (cause === 'operator' ? labels?.actionByState?.[to] : labels?.actionByCause?.[cause]) ?? cause;
}

export function actionName({ say }: Speaker, labels: Labels | undefined, action: string): string {
  return say(...(labels?.actions[action] ?? [action, action]));
}

/** To follow "it is" or "ele está". */
export function stateName({ say }: Speaker, { states }: RowLabels, state: string): string {
  return say(state, states[state]?.ptBR ?? state);
}

export function causeName({ say }: Speaker, { causes }: RowLabels, cause: string): string {
  return say(...(causes[cause] ?? [cause, cause]));
}
