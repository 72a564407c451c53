import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Settings } from '../platform/config/settings.ts';
import { type Name } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import type { OperatorRole } from '../platform/roles.ts';
import type { Wing } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';

/** Who is looking at what, and in which words. */
export interface Visit extends Language {
  settings: Settings;
  now: Date;
  operator: string;
  may: (role: OperatorRole) => boolean;
  /** Whether a wing is on, or has records from when it was. What belongs to no wing is always shown. */
  shows: (wing: Wing | undefined) => boolean;
  /** Whether there is a session to end. A login by HTTP Basic has none. */
  hasSession: boolean;
  /** What came of the press that led here. */
  notice?: Notice | undefined;
  /** The form that was sent back for its reason. */
  mistakenForm?: string | undefined;
  /** The form whose press was refused, so that what was typed in it is not lost. */
  refused?: RefusedForm | undefined;
  /** The page's own address, to come back to after an action. */
  here: string;
  params: object;
  query: object;
}

export interface RefusedForm {
  id: string;
  reason: string;
  /** All that it sent. */
  fields: Record<string, unknown>;
  /** The card that it was on, if that has left the page. */
  card?: ComponentChildren;
}

export interface Notice {
  tone: 'good' | 'warn' | 'bad';
  words: string;
  /** For an action on many records: how it went for each. */
  breakdown?: { title: string; results: { name: string; page: string; isDone: boolean; words: string }[] };
}

export interface View {
  title: string;
  section: string;
  body: ComponentChildren;
  /** Whether it refreshes itself. */
  live?: boolean;
}

export type ConsolePage = (ctx: Runtime, visit: Visit) => Promise<View>;

export interface Page {
  /** Under `/console`. */
  path: string;
  view: ConsolePage;
  wing?: Wing | undefined;
}

export interface MenuItem {
  page: string;
  name: Name;
  /** Lower stands further left. */
  place: number;
  /** Only an operator with this role sees it. */
  role?: OperatorRole;
  wing?: Wing | undefined;
}

/** A text box at the top of every page, which sends its words to `page` as `q`. */
export interface SearchBox {
  page: string;
  hint: (visit: Visit) => string;
}

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  return useContext(VisitContext) as Visit;
}

export function link(page: string, query: Record<string, string | null | undefined> = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `/console${page}${search.size > 0 ? `?${search.toString()}` : ''}`;
}
