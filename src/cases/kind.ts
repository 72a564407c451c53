import type { VNode } from 'preact';
import type { Database } from '../platform/db/database.ts';
import type { Language } from '../platform/language.ts';
import type { Features } from '../ports/feature.ts';
import type { Button } from '../ui/actions.tsx';
import type { Visit } from '../ui/page.ts';

// A kind of case is defined once, and its feature lists it. Its alerts, its card, its metric and its entries in the
// runbooks all follow from that list.

/** `Details` are the facts that a case stores for its words. Times in them are ISO strings. */
export interface CaseKind<Details extends object = object> {
  /** Such as `order-rejected`. It is stored and shown in the API, so it never changes once released. */
  name: string;
  gravity: (typeof GRAVITIES)[number];
  audience: Audience;
  /** It must also take the details that earlier releases stored. */
  words(this: void, language: Language, subject: string, details: Details): Words;
  /** A case stores no person's details and no outside text. This reads those that its words quote from their record. */
  fromRecord?(this: void, db: Database, found: StoredCase<Details>): Promise<Partial<Details>>;
  /** For a subject that is a word, and not a code, an id or a date. */
  subjectInPortuguese?: (subject: string) => string;
  /** By default a card has its record's actions, since closing would only hide the case. With no record, it has Close. */
  buttons?(this: void, card: CardOffer<Details>): Button[] | Promise<Button[]>;
  /** For a kind whose open cases may share a cause: each cause with its card, largest first. */
  groups?: (db: Database) => Promise<{ cases: number[]; card: VNode }[]>;
  runbook: RunbookEntry;
  /** The details in each of their forms, the usual one first. The runbooks take their titles from these, and tests word them all. */
  examples: { subject: string; details: Details[] };
}

/** Worst first: money and duplicates, then orders that are not arriving, then what can wait. */
const GRAVITIES = ['grave', 'urgent', 'routine'] as const;

/** Who is told, and who may close the case. Everyone is told of the fleet's cases, and an admin closes them. */
export type Audience = (typeof AUDIENCES)[number];

const AUDIENCES = ['fleet', 'payments', 'orders'] as const;

/** A case in words. Plain text: each channel escapes it in its own way. */
export interface Words {
  title: string;
  happened: string;
  toDo: string;
  /** What the closing notice says, where there is more to say than that the cause is gone. */
  ended?: string | undefined;
  /** The console page on which to act. */
  page: string;
  /** What a link to that page says, in place of "Details". */
  pageName?: string;
}

export interface StoredCase<Details> {
  subject: string;
  details: Details;
  openedAt: Date;
  closedAt: Date | null;
}

/** What a kind chooses the buttons of a card from. */
export interface CardOffer<Details> {
  db: Database;
  visit: Visit;
  subject: string;
  details: Details;
  close: Button;
  /** What can be done to the record whose state the case follows from, if it follows from one. */
  actions: Button[] | undefined;
}

/** In Markdown. */
export interface RunbookEntry {
  /** Each runbook marks where a section's entries go. `npm run docs` puts them there. */
  section: string;
  english: { means: string; toDo: string; closes: string };
  /** For people who are not technical. Each string is a paragraph, a row of a table or a numbered step. */
  portuguese: string[];
}

export const EXAMPLE_TIME = '2026-09-18T15:00:00.000Z';

export interface CaseKey<Details extends object = object> {
  kind: CaseKind<Details>;
  subject: string;
}

export interface NewCase<Details extends object = object> extends CaseKey<Details> {
  details: NoInfer<Details>;
}

/** Ties the details to their kind, where a case of any kind is wanted. */
export const newCase = <Details extends object>(wanted: NewCase<Details>): NewCase => wanted;

export function kindNamed({ cases }: Features, name: string): CaseKind {
  const kind = cases.find((each) => each.name === name);
  if (!kind) throw new Error(`No feature lists the kind of case "${name}"`);
  return kind;
}

/** By gravity, then by audience, and then as their feature lists them. */
export function worstFirst(kinds: readonly CaseKind[]): CaseKind[] {
  return kinds.toSorted(
    (a, b) =>
      GRAVITIES.indexOf(a.gravity) - GRAVITIES.indexOf(b.gravity) ||
      AUDIENCES.indexOf(a.audience) - AUDIENCES.indexOf(b.audience),
  );
}
