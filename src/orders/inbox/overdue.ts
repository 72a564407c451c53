import { type CaseKind, EXAMPLE_TIME } from '../../cases/kind.ts';
import type { Lateness, Monitor } from '../../cases/monitor.ts';
import { ifLate } from '../../cases/monitor.ts';
import { type Context, nextStep } from '../../platform/context.ts';
import { plus } from '../../platform/time.ts';
import { tickNudge } from '../../work/periodic.ts';
import { addOverdue } from '../../work/sweep.ts';
import { BATCH_SIZE, normalizeNudges } from './events.ts';
import { oldestPending } from './queries.ts';

export const INBOX_STUCK: CaseKind<Lateness> = {
  name: 'inbox-stuck',
  gravity: 'grave',
  audience: 'orders',
  words: ({ say, time }, _, { since }) => ({
    title: say('Events are not being processed', 'Os eventos não estão sendo processados'),
    happened: say(
      `Events from PIED have been waiting since ${time(since)}. They are kept, but their orders cannot move.`,
      `Há eventos da PIED aguardando desde ${time(since)}. Eles estão guardados, mas seus pedidos não andam.`,
    ),
    toDo: say(
      'The home page says whether a queue is paused or a worker is missing. If neither, read the logs of the normalize and upsert workers.',
      'A página inicial diz se há fila pausada ou processo faltando. Se não houver, leia os logs dos processos normalize e upsert.',
    ),
    page: '',
  }),
  subjectInPortuguese: () => 'eventos',
  runbook: {
    section: 'pied',
    english: {
      means: "PIED's events are stored, but no worker is processing them",
      toDo: 'Start the `normalize` and `upsert` workers, or resume their queues in Bull Board',
      closes: 'by itself',
    },
    portuguese: [
      'As mensagens da PIED estão guardadas, mas paradas, então os pedidos não andam.',
      '**Equipe técnica:** inicie os processos `normalize` e `upsert`, ou retome as filas deles em **Filas**. O caso fecha sozinho.',
    ],
  },
  examples: { subject: 'inbox', details: [{ since: EXAMPLE_TIME, answer: null }] },
};

// While jobs are waiting, most pending rows are in them, and adding them all again would double the
// backlog. Only the oldest batch is added then, so that a lost one still cannot starve.
export async function nudgeOverdueEvents(ctx: Context): Promise<void> {
  const { db, queues, settings, now } = ctx;
  const busy = (await queues.normalize.count()) + (await queues.upsert.count()) > 0;
  const limit = busy ? BATCH_SIZE : 250 * BATCH_SIZE;
  const events = await oldestPending(db, plus(now(), -settings.timings.sweep.interval), limit);
  // With more behind these, the workers would stand idle from their last job until the next sweep.
  const again = events.length === limit ? [tickNudge('sweep', nextStep(ctx))] : [];
  await addOverdue(ctx, [...normalizeNudges(events), ...again]);
}

export const inboxMonitor: Monitor<Lateness> = {
  kind: INBOX_STUCK,
  async see(ctx) {
    const [oldest] = await oldestPending(ctx.db, ctx.now(), 1);
    return ifLate(ctx, 'inbox', { since: oldest?.receivedAt });
  },
};
