import type { ComponentChildren, VNode } from 'preact';
import { type RowLabels, stateName, type Tone } from '../platform/history/labels.ts';
import { link, useVisit } from './page.ts';

export function State({ labels, state }: { labels: RowLabels; state: string }): VNode {
  const tone = labels.states[state]?.tone ?? 'plain';
  return <span class={`badge ${tone}`}>{stateName(useVisit(), labels, state)}</span>;
}

export function Time({ at, soft }: { at: Date | null; soft?: boolean }): VNode | null {
  const { time } = useVisit();
  return (
    at && (
      <time class={soft ? 'soft' : undefined} dateTime={at.toISOString()}>
        {time(at)}
      </time>
    )
  );
}

export function Card({ title, children }: { title?: string; children: ComponentChildren }): VNode {
  return (
    <section class="card">
      {title && <h2>{title}</h2>}
      {children}
    </section>
  );
}

interface TileProps {
  title: string;
  value: string;
  tone?: Tone | undefined;
  children?: ComponentChildren;
}

export function Tile({ title, value, tone, children }: TileProps): VNode {
  return (
    <section class={`card ${tone ?? ''}`}>
      <h3>{title}</h3>
      <strong>{value}</strong>
      {children}
    </section>
  );
}

/** A field with no value is left out. */
export function Fields({ of }: { of: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl>{of.filter(([, value]) => value).map(([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
  );
}

export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, style?: 'number'];

/** On a phone each row becomes a block, with every cell under its heading. */
export function Table<Row>({
  rows,
  columns,
  empty,
}: {
  rows: readonly Row[];
  columns: Column<Row>[];
  empty: string;
}): VNode {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map(([heading, , style]) => (
              <th class={style}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {columns.map(([heading, cell, style]) => (
                <td class={style} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Older({
  page,
  query,
  next,
}: {
  page: string;
  query: Record<string, string | undefined>;
  next: string | null;
}): VNode | null {
  const { say } = useVisit();
  return next ? (
    <a href={link(page, { ...query, cursor: next })} rel="next">
      {say('Older', 'Mais antigos')} →
    </a>
  ) : null;
}

/** A phone leaves out the tabs that are empty. */
export function Tabs({
  tabs,
}: {
  tabs: { name: string; href: string; count?: number; current: boolean; isEmpty?: boolean }[];
}): VNode {
  const { number } = useVisit();
  return (
    <nav class="tabs">
      {tabs.map(({ name, href, count, current, isEmpty }) => (
        <a
          href={href}
          class={isEmpty && !current ? 'vacant' : undefined}
          aria-current={current ? 'true' : undefined}
        >
          {name}
          {count !== undefined && <small>{number(count)}</small>}
        </a>
      ))}
    </nav>
  );
}
