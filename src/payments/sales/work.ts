import { sql } from 'kysely';
import { roomUnder } from '../../calls/breaker-store.ts';
import { openEngine } from '../../calls/engine.ts';
import { BY_PRIORITY, work } from '../../work/work.ts';
import { requireAcquirer } from '../accept.ts';
import { ASK, CHARGE, hasAcquirer, PRIORITY } from '../jobs.ts';
import { paymentStore } from '../store.ts';
import { askAboutPayment, chargePayment } from './charge.ts';

const UNSENT = sql`
    select subject as id, due_at, accepted_at, is_unrecorded and misses = 0 and calls.id is null as asks_first, true as is_failing
    from calls join payments on payments.id = subject::uuid where kind = 'sale' and calls.state = 'due'`;

export const charging = work({
  ...CHARGE,
  isOn: hasAcquirer,
  rows: UNSENT,
  // No breaker stops a question. The newest payment has the most time left to be a probe.
  async room(ctx) {
    const room = await roomUnder(ctx, 'sales', sql`asks_first desc, accepted_at desc`);
    if (!room) return undefined;
    const { rows } = await sql<{ count: number }>`
      select count(*) from (${UNSENT}) as unsent where asks_first and due_at <= ${ctx.now()}`.execute(ctx.db);
    return { ...room, limit: room.limit + (rows[0]?.count ?? 0) };
  },
  run: (ctx, { id }) =>
    chargePayment(openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), id, ctx.securityCodes),
});

export const askingAboutPayments = work({
  ...ASK,
  isOn: hasAcquirer,
  rows: sql`
    select subject as id, due_at, ${PRIORITY} as priority, 'query-failed' = (
      select cause from history where entity = 'payment' and history.subject = payments.id::text and cause like 'query-%'
      order by history.id desc limit 1) as is_failing
    from calls join payments on payments.id = subject::uuid
    where kind in ('sale', 'capture', 'void') and calls.state in ('out', 'asking') and payments.state <> 'authorizing'`,
  orderBy: BY_PRIORITY,
  run: (ctx, { id }) => askAboutPayment(openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), id),
});
