import { type Expression, type RawBuilder, sql } from 'kysely';
import type { Database } from '../db/database.ts';
import type { PageQuery, Rows } from '../http/paging.ts';
import { isWithin, type Period } from '../http/period.ts';
import { rarestOf, type Spelling, spellingsOf, tsqueryOf } from './search-words.ts';
import { idIn, withoutLabels } from './spoken.ts';

// Lists of orders and of payments, newest first, by column, by period and by words. Times and words are indexed
// by block of `seq`, so a page costs about the same however many older rows match.

/** As in the indexes of 015-search.ts. */
const BLOCK = 16_384;

/** How many of the newest rows are read before the index is asked. */
const RECENT = 500;

const BATCH = 500;

const SOURCES = {
  orders: { terms: 'order_terms', time: 'first_seen_at' },
  payments: { terms: 'payment_terms', time: 'accepted_at' },
} as const;

type Name = keyof typeof SOURCES;

interface Filter {
  /** Values that columns must have. An undefined one is no condition. */
  columns: Record<string, string | null | undefined>;
  /** A further condition on the rows. */
  where?: Expression<unknown> | undefined;
  period?: Period | undefined;
  /** `named` selects the `seq` of the rows that a whole id names, such as a code. */
  search?: { text: string; named: (id: string) => RawBuilder<unknown> } | undefined;
}

export interface Listing<Row> {
  page: (query: PageQuery) => Promise<Rows<Row>>;
  /** The same for a person: the rows that the search names outright head the first page, however old. */
  pageWithNamedFirst: (query: PageQuery) => Promise<Rows<Row>>;
  /** It costs as much as there are matches. */
  count: () => Promise<number>;
  /** Every row. No connection is held between two batches. */
  batches: () => AsyncGenerator<Row[]>;
}

/** The rows that pass a filter's columns and period. All have a `seq` from `first` to `last`. */
interface Scope {
  db: Database;
  name: Name;
  conditions: Expression<unknown>[];
  first: number;
  last: number;
}

export async function openListing<Row extends { seq: number }>(
  db: Database,
  name: Name,
  read: (db: Database, clauses: RawBuilder<unknown>) => Promise<Row[]>,
  filter: Filter,
): Promise<Listing<Row>> {
  const scope = await scopeOf(db, name, filter);
  const search = filter.search && (await prepare(scope, filter.search));
  const table = sql.table(name);

  async function rowsWhere(condition: Expression<unknown>, { limit, cursor }: PageQuery): Promise<Rows<Row>> {
    const rows = await read(
      db,
      sql`where ${isInScope(before(scope, cursor))} and ${condition} order by seq desc limit ${limit + 1}`,
    );
    const items = rows.slice(0, limit);
    return { items, next: rows.length > limit ? String(items.at(-1)?.seq) : null };
  }

  async function page(query: PageQuery, withNamed = true): Promise<Rows<Row>> {
    if (!search) return rowsWhere(sql`true`, query);
    const { named } = search;
    const found = await newestMatches(before(scope, query.cursor), search, query.limit + 1 + named.length);
    const seqs = withNamed ? [...found, ...named] : found.filter((seq) => !named.includes(seq));
    return rowsWhere(sql`seq = any(${seqs})`, query);
  }

  return {
    page: (query) => page(query),
    async pageWithNamedFirst(query) {
      const { items, next } = await page(query, false);
      if (query.cursor || !search?.named.length) return { items, next };
      const named = await rowsWhere(sql`seq = any(${search.named})`, { limit: search.named.length });
      return { items: [...named.items, ...items], next };
    },
    async count() {
      const all = search
        ? sql`${matchesByBlock(scope, search)} union select unnest(${search.named}::bigint[])`
        : sql`select from ${table} where ${isInScope(scope)}`;
      const { rows } = await sql<{ count: number }>`select count(*) from (${all}) as listed`.execute(db);
      return rows[0]?.count ?? 0;
    },
    async *batches() {
      for (let cursor: number | undefined; ; ) {
        const { items, next } = await page({ limit: BATCH, cursor });
        yield items;
        if (!next) return;
        cursor = Number(next);
      }
    },
  };
}

/** Selects the `seq` of each row that has these words, newest first, for a query that narrows them down. */
export async function matchesOf(db: Database, name: Name, text: string): Promise<RawBuilder<unknown>> {
  const scope = await scopeOf(db, name, { columns: {} });
  return matchesByBlock(scope, await prepare(scope, { text, named: () => sql`select null::bigint` }));
}

async function scopeOf(db: Database, name: Name, { columns, where, period }: Filter): Promise<Scope> {
  const table = sql.table(name);
  const conditions = Object.entries(columns).flatMap(([column, value]) =>
    value === undefined ? [] : [sql`${sql.ref(column)} ${value === null ? sql`is null` : sql`= ${value}`}`],
  );
  if (where) conditions.push(sql`(${where})`);
  const isInPeriod = period && (period.from ?? period.to) && isWithin(SOURCES[name].time, period);
  // Times follow `seq` only roughly, so each block is asked whether it has a row of the period.
  const inBlock = (block: string): RawBuilder<unknown> =>
    sql`select seq from ${table} where seq / ${sql.lit(BLOCK)} = ${sql.ref(block)} and ${isInPeriod}`;
  const bounds = isInPeriod
    ? sql`
      select (select min(seq) from (${inBlock('oldest')} offset 0) as found) as first,
        (select max(seq) from (${inBlock('newest')} offset 0) as found) as last
      from (
        select min(block) as oldest, max(block) as newest
        from generate_series(0, (select max(seq) from ${table}) / ${BLOCK}) as block,
          lateral (${inBlock('block')} order by ${sql.ref(SOURCES[name].time)} limit 1) as found) as blocks`
    : sql`select min(seq) as first, max(seq) as last from ${table}`;
  const [found] = (await bounds.$castTo<Record<'first' | 'last', number | null>>().execute(db)).rows;
  return {
    db,
    name,
    conditions: isInPeriod ? [...conditions, isInPeriod] : conditions,
    first: found?.first ?? 1,
    last: found?.last ?? 0,
  };
}

function before(scope: Scope, cursor = Number.POSITIVE_INFINITY): Scope {
  return { ...scope, last: Math.min(scope.last, cursor - 1) };
}

function isInScope({ conditions, first, last }: Scope): Expression<unknown> {
  return sql.join([sql`seq between ${first} and ${last}`, ...conditions], sql` and `);
}

interface Search {
  spellings: Spelling[];
  /** The same spellings, cut down to the words to ask the index for. */
  probes: Spelling[];
  named: number[];
}

async function prepare(scope: Scope, { text, named }: NonNullable<Filter['search']>): Promise<Search> {
  const { db, name } = scope;
  const spellings = await spellingsOf(db, text);
  const counts = await countInRecent(scope, [
    ...new Set(spellings.filter((words) => words.length > 1).flat()),
  ]);
  const ids = [...new Set([text, withoutLabels(text), idIn(text)])].filter(Boolean);
  const selects = ids.map((id) => sql`(${named(id)})`);
  const { rows } = await sql<{ seq: number }>`
    select seq from ${sql.table(name)} where seq = any(array(${sql.join(selects, sql` union all `)})) and ${isInScope(scope)}`.execute(
    db,
  );
  return {
    spellings,
    probes: spellings.map((words) => rarestOf(words, counts)),
    named: rows.map(({ seq }) => seq),
  };
}

/** How many of the newest rows have each word. */
async function countInRecent({ db, name, last }: Scope, words: string[]): Promise<Map<string, number>> {
  if (words.length === 0) return new Map();
  const { rows } = await sql<{ word: string; count: number }>`
    select word, count(*)
    from (select terms from ${sql.table(SOURCES[name].terms)} where seq <= ${last} order by seq desc limit ${RECENT}) as recent
    join unnest(${words}::text[], ${words.map((word) => tsqueryOf([[word]]))}::tsquery[]) as given (word, query) on terms @@ query
    group by word`.execute(db);
  return new Map(rows.map(({ word, count }) => [word, count]));
}

/** A common word fills the page from the newest rows alone, and a rare state has no others. */
async function newestMatches(scope: Scope, search: Search, wanted: number): Promise<number[]> {
  const { db, name } = scope;
  if (search.spellings.length === 0) return [];
  const { rows } = await sql<{ seq: number; isMatch: boolean }>`
    select seq, (select terms @@ ${tsqueryOf(search.spellings)}::tsquery from ${sql.table(SOURCES[name].terms)} where seq = listed.seq) as is_match
    from ${sql.table(name)} as listed where ${isInScope(scope)} order by seq desc limit ${RECENT}`.execute(
    db,
  );
  const recent = rows.filter(({ isMatch }) => isMatch).map(({ seq }) => seq);
  if (recent.length >= wanted || rows.length < RECENT) return recent;
  const older = matchesByBlock(before(scope, rows.at(-1)?.seq), search);
  const found = await sql<{ seq: number }>`${older} limit ${wanted - recent.length}`.execute(db);
  return [...recent, ...found.rows.map(({ seq }) => seq)];
}

/** Selects the `seq` of each match, newest first. Under a limit it stops at the block that fills it. */
function matchesByBlock(scope: Scope, { spellings, probes }: Search): RawBuilder<unknown> {
  const { name, conditions, first, last } = scope;
  const passes = sql`(select ${isInScope(scope)} from ${sql.table(name)} where seq = candidate.seq)`;
  // `offset 0` leaves the planner only this index to choose.
  return sql`
    select seq from generate_series(${Math.floor(last / BLOCK)}::integer, ${Math.floor(first / BLOCK)}::integer, -1) as block,
      lateral (
        select seq from (
          select seq, terms from ${sql.table(SOURCES[name].terms)}
          where search_keys(seq, terms) @@ (select replace(${tsqueryOf(probes, '#/')}, '#', block::text)::tsquery) offset 0) as candidate
        where seq between ${first} and ${last} and terms @@ ${tsqueryOf(spellings)}::tsquery
          and ${conditions.length > 0 ? passes : sql`true`}
        order by seq desc) as found`;
}
