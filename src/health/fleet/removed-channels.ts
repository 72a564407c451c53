import { sql } from 'kysely';
import { openCases } from '../../cases/cases.ts';
import type { Audience, CaseKind } from '../../cases/kind.ts';
import { notifyNudge } from '../../cases/outbox.ts';
import { ALERT_CHANNELS } from '../../cases/waiting-alerts.ts';
import type { AlertRoute } from '../../platform/config/settings.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';

export const ALERTS_DROPPED: CaseKind<{ count: number }> = {
  name: 'alerts-dropped',
  gravity: 'routine',
  audience: 'fleet',
  words: ({ say, number }, channel, { count }) => ({
    title: say('Alerts reached nobody', 'Alertas não chegaram a ninguém'),
    happened: say(
      `The channel ${channel} was removed from the settings, and no other gets its sort of alert. Its waiting alerts were dropped: ${number(count)}.`,
      `O canal ${channel} foi removido das configurações, e nenhum outro recebe esse tipo de alerta. Os alertas que aguardavam foram descartados: ${number(count)}.`,
    ),
    toDo: say(
      'Read the cases in the console, set ALERT_WEBHOOK_URL or ALERT_SMTP_URL, and close this case.',
      'Leia os casos no console, defina ALERT_WEBHOOK_URL ou ALERT_SMTP_URL, e feche este caso.',
    ),
    page: '/cases',
  }),
  runbook: {
    section: 'fleet',
    english: {
      means: 'The channel for some waiting alerts was removed, and no other could take them',
      toDo: 'Read the cases in the console, and set a channel',
      closes: 'by hand',
    },
    portuguese: [
      'Havia alertas aguardando por um canal que foi removido, e nenhum outro canal podia recebê-los. Os casos continuam guardados: leia-os em **Casos**.',
      '**Equipe técnica:** defina `ALERT_WEBHOOK_URL` ou `ALERT_SMTP_URL`, e clique em **Fechar caso**.',
    ],
  },
  examples: { subject: 'alert-slack-1a2b3c4d', details: [{ count: 3 }] },
};

/**
 * For the sweep. The alerts that wait for a channel which is no longer in the settings go to the channels that are.
 */
export async function passOnAlerts(ctx: Runtime): Promise<void> {
  const { alertRoutes, timings } = ctx.settings;
  const { rows: removed } = await sql<{ channel: string }>`
    select channel from outbox
    where due_at is not null and channel ~ ${ALERT_CHANNELS.source}
      and channel <> all(${alertRoutes.map(({ name }) => name)}::text[])
    group by channel having min(created_at) <= ${plus(ctx.now(), -timings.messages.removedAfter)}`.execute(
    ctx.db,
  );
  for (const { channel } of removed) await transact(ctx, (tx) => passOn(tx, channel, ctx.features.cases));
}

async function passOn(tx: Tx, channel: string, kinds: readonly CaseKind[]): Promise<void> {
  const waiting = await tx.db
    .selectFrom('outbox')
    .select(['id', 'topic'])
    .where('channel', '=', channel)
    .where('dueAt', 'is not', null)
    .orderBy('id')
    .forUpdate()
    .execute();
  if (waiting.length === 0) return;
  // A digest has no kind, and goes to the people whom its channel reached.
  const audienceOf = (topic: string): Audience =>
    kinds.find(({ name }) => name === topic)?.audience ??
    (channel.startsWith('payment-') ? 'payments' : 'orders');

  const passedOn = new Set<number>();
  for (const route of tx.settings.alertRoutes) {
    const ids = waiting.filter(({ topic }) => route.about.includes(audienceOf(topic))).map(({ id }) => id);
    await copyTo(tx, route, ids);
    for (const id of ids) passedOn.add(id);
  }
  await sql`delete from outbox where id = any(${waiting.map(({ id }) => id)}::bigint[])`.execute(tx.db);

  const dropped = waiting.length - passedOn.size;
  tx.logs.push([
    { channel, passedOn: passedOn.size, dropped },
    'alerts were waiting for a channel that was removed',
  ]);
  if (dropped > 0)
    await openCases(tx, [{ kind: ALERTS_DROPPED, subject: channel, details: { count: dropped } }]);
}

/** A channel that has the same news of a subject, or later news, is not told again. Nor is it told of its own failure. */
async function copyTo(tx: Tx, { name, isPager }: AlertRoute, ids: number[]): Promise<void> {
  // Only an open case gets a page, since nothing would end any other. Its key and severity come from that case.
  const news = isPager
    ? sql`case when payload ->> 'status' = 'closed' then payload else (
        select json_build_object('caseId', cases.id, 'subject', subject, 'status', status) from cases
        where kind = topic and subject = payload ->> 'subject' and status = 'open') end`
    : sql`case when payload ->> 'isQuiet' is null then payload end`;
  await sql`
    insert into outbox (channel, topic, payload, created_at, due_at)
    select ${name}, topic, news, created_at, ${tx.now} from outbox, lateral (select ${news} as news) as copied
    where id = any(${ids}::bigint[]) and news is not null and payload ->> 'subject' is distinct from ${name} and not exists (
      select from outbox as own
      where own.channel = ${name} and own.topic = outbox.topic and own.created_at >= outbox.created_at
        and coalesce(own.payload ->> 'subject', '') = coalesce(outbox.payload ->> 'subject', ''))
    order by id`.execute(tx.db);
  tx.nudges.push(notifyNudge(name));
}
