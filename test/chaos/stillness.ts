import { setTimeout as sleep } from 'node:timers/promises';

/** Twelve sweeps, which are two minutes at the default timings. */
export const STILL_LIMIT = 24_000;

// The longest-waiting piece of each kind of work. While it stays the same one, that work stands still.
const OLDEST = `
  (select 'event ' || id as work from inbox where state = 'pending' order by received_at limit 1) union all
  (select 'order ' || subject || ' due ' || due_at from calls where kind = 'insert' and due_at < now() order by due_at limit 1) union all
  (select 'payment ' || subject || ', ' || payments.state || ', due ' || due_at from calls join payments on payments.id::text = subject
    where due_at < now() and (kind, calls.state) <> ('void', 'due') order by due_at limit 1) union all
  (select 'deadline ' || id from payments where review_at < now() order by review_at limit 1)`;

// Vigia says that the trouble of these kinds has gone, so their alerts, though still out, account for nothing.
const CALM =
  "select kind from cases where status = 'open' group by kind having bool_and(calm_since is not null)";

// The work that each alert accounts for. One about the acquirer says nothing of an order that waits.
const ACCOUNTS_FOR = {
  'fleet-stalled': /^/,
  'erp-unreachable': /^order /,
  'acquirer-unreachable': /^payment /,
};

/** Watches until the function that it gives is called, which gives the work that stood still with no alert out. */
export function watchStillness({ sql, alerts, cielo }) {
  const unheard = new Map();
  const stopping = new AbortController();
  let since = new Map();

  function isAlertOutFor(work, calm) {
    const last = new Map(alerts.received.map(({ json }) => [`${json.kind} ${json.subject}`, json]));
    return [...last.values()].some(
      ({ kind, status }) => status === 'open' && !calm.includes(kind) && ACCOUNTS_FOR[kind]?.test(work),
    );
  }

  async function watch() {
    for (; !stopping.signal.aborted; await sleep(500)) {
      const rows = await sql(OLDEST).catch(() => undefined);
      const works = rows?.map(({ work }) => work) ?? ['Postgres', ...since.keys()];
      const calm = (await sql(CALM).catch(() => [])).map(({ kind }) => kind);
      const now = Date.now();
      since = new Map(
        works.map((work) => [work, isAlertOutFor(work, calm) ? now : (since.get(work) ?? now)]),
      );
      for (const [work, from] of since) if (now - from > STILL_LIMIT) unheard.set(work, [from, now]);
    }
  }

  const watching = watch();
  return async () => {
    stopping.abort();
    await watching;
    return [...unheard].map(([work, [from, to]]) => {
      const queries = cielo.calls.filter(({ kind, at }) => kind === 'query' && at >= from && at <= to);
      return `${work} (${to - from} ms from ${new Date(from).toISOString()}, beside ${queries.length} queries)`;
    });
  };
}
