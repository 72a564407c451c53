import type { ComponentChildren } from 'preact';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Voice } from '../../core/messages.ts';
import type { Context } from '../../platform/context.ts';
import type { Settings } from '../../platform/settings.ts';

/** Who is looking at what, and in which words. */
export interface Visit extends Voice {
  settings: Settings;
  now: Date;
  operator: string;
  /** The page's own address, to come back to after an action. */
  here: string;
  params: object;
  query: object;
}

export interface View {
  title: string;
  section: string;
  body: ComponentChildren;
  /** Whether it refreshes itself. */
  live?: boolean;
}

export type ConsolePage = (ctx: Context, visit: Visit) => Promise<View>;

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
