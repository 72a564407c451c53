import type { ComponentChildren, VNode } from 'preact';
import type { Rows } from '../platform/http/paging.ts';
import { isInOrder, type Period, periodOf, periodQuery } from '../platform/http/period.ts';
import { link, useVisit, type Visit } from './page.ts';

/** The period in the page's address, or nothing if its days make none. `Filters` then says so. */
export function periodAsked({ settings, query }: Visit): Period | undefined {
  const { data: days } = periodQuery.safeParse(query);
  return days && isInOrder(days) ? periodOf(settings, days) : undefined;
}

interface FiltersProps {
  page: string;
  /** The text box: what it asks for, and its field if that is not `q`. */
  search: { hint: string; name?: string };
  /** Filters that are chosen elsewhere on the page, such as its tab. */
  keep?: Record<string, string | undefined>;
  /** The full path of a spreadsheet, which is linked with the filters that the page shows. */
  csv?: string;
  children?: ComponentChildren;
}

/** A text box and two dates, filled in from the page's own address. */
export function Filters({ page, search, keep = {}, csv, children }: FiltersProps): VNode {
  const visit = useVisit();
  const { say } = visit;
  const { hint, name = 'q' } = search;
  const given = new URLSearchParams(
    Object.entries(visit.query).filter(
      ([field, value]) => typeof value === 'string' && !['cursor', 'limit', 'notice'].includes(field),
    ),
  );
  const isMistaken = !periodAsked(visit);
  const day = (field: string, label: string): VNode => (
    <label>
      {label}{' '}
      <input
        type="date"
        name={field}
        value={given.get(field) ?? undefined}
        max="9999-12-31"
        aria-invalid={isMistaken}
      />
    </label>
  );
  return (
    <form action={link(page)} role="search" class="filters">
      <input
        type="search"
        name={name}
        value={given.get(name) ?? undefined}
        placeholder={hint}
        aria-label={hint}
        maxLength={100}
      />
      {children}
      {day('from', say('From', 'De'))}
      {day('to', say('To', 'Até'))}
      {Object.entries(keep).map(
        ([field, value]) => value && <input type="hidden" name={field} value={value} />,
      )}
      <button type="submit">{say('Search', 'Buscar')}</button>
      {isMistaken ? (
        <p class="notice bad" role="alert">
          {say(
            'Give valid dates, the first not after the last.',
            'Informe datas válidas, e a primeira não pode ser depois da última.',
          )}
        </p>
      ) : (
        csv && (
          <a href={given.size > 0 ? `${csv}?${given.toString()}` : csv}>
            {say('Download CSV', 'Baixar CSV')}
          </a>
        )
      )}
    </form>
  );
}

/** Says that a list was cut short, before the link to the rest. */
export function More({ of, children }: { of: Rows<unknown>; children: ComponentChildren }): VNode | null {
  const { say, number } = useVisit();
  const shown = number(of.items.length);
  return of.next ? (
    <p>
      <span class="soft">
        {say(`Only ${shown} are shown here, and there are more.`, `Só ${shown} aparecem aqui, e há mais.`)}
      </span>{' '}
      {children}
    </p>
  ) : null;
}
