import type { Tone } from '../history/labels.ts';

// One function in each wing turns a row into its standing. The list, the page, the case's card, the CSV and the API
// all show that, so they cannot disagree.

export interface Standing<Name extends string = string, Action extends string = string> {
  /** A fixed word that is finer than the state: a delivered order may be `missing`. */
  name: Name;
  /** For a badge or a cell. */
  label: string;
  tone: Tone;
  /** What is true, and what happens next. */
  truth: string;
  /** What Vigia does not know, if that matters to whoever acts. */
  doubt: string | null;
  /** Any other action is refused. */
  offers: Offer<Action>[];
}

/** An action that applies now, and that would change something. */
export interface Offer<Action extends string = string> {
  action: Action;
  label: string;
  /** What could go wrong. */
  warning: string | null;
  /** What the operator must tick before the press counts. */
  confirmation: string | null;
}
