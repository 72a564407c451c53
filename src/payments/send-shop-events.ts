import { hash } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { deadlineIn, refusalOf } from '../calls/http.ts';
import { CALL } from '../calls/messages.ts';
import { replaceCases } from '../cases/cases.ts';
import { type CaseKind, EXAMPLE_TIME, newCase } from '../cases/kind.ts';
import type { Monitor } from '../cases/monitor.ts';
import { ifLate } from '../cases/monitor.ts';
import { nextOfEachTopic, oldestUnsent, type Posted, sendingOn, sendMessages } from '../cases/outbox.ts';
import { type Case, findOpenCase } from '../cases/queries.ts';
import { lastAnswer } from '../cases/words.ts';
import type { Context } from '../platform/context.ts';
import { inScope, transact, whenCaughtUp } from '../platform/db/transaction.ts';
import { ensureJournaled, recordEntries } from '../platform/journal/journal.ts';
import type { Message } from '../platform/message.ts';
import { SECOND } from '../platform/time.ts';
import type { Refusal } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import { PAYMENT } from './messages.ts';
import { SHOP_CHANNEL } from './shop-events.ts';

/** `goneUrl` is the hash of a URL that answered 410. No event goes to it while the case is open. */
interface ShopTrouble {
  since: string;
  answer: Message | null;
  goneUrl?: string;
}

export const SHOP_UNREACHABLE: CaseKind<ShopTrouble> = {
  name: 'shop-unreachable',
  gravity: 'urgent',
  audience: 'payments',
  words: (language, _, { since, answer, goneUrl }) => ({
    title: language.say(
      'The shop is not taking payment events',
      'A loja não está recebendo os eventos de pagamento',
    ),
    happened:
      (goneUrl
        ? language.say(
            'The shop answered that this URL is gone, so no more events go to it. They are kept, and go once the URL changes or this case is closed.',
            'A loja respondeu que esta URL não existe mais, então nenhum evento vai para ela. Eles estão guardados, e seguem quando a URL mudar ou este caso for fechado.',
          )
        : language.say(
            `Events have been waiting since ${language.time(since)}. They are kept and retried.`,
            `Há eventos aguardando desde ${language.time(since)}. Eles estão guardados e são reenviados.`,
          )) + lastAnswer(language, answer),
    toDo: language.say(
      'Check that SHOP_WEBHOOK_URL answers 2xx, and that the shop has the same secret.',
      'Verifique se SHOP_WEBHOOK_URL responde 2xx, e se a loja tem o mesmo segredo.',
    ),
    page: '/payments',
  }),
  subjectInPortuguese: () => 'loja',
  runbook: {
    section: 'payments',
    english: {
      means: 'The shop may not know what was paid. Vigia keeps the events',
      toDo: 'Check `SHOP_WEBHOOK_URL` and its secret. If the shop answered 410, Vigia sends again only once you change the URL or close the case',
      closes: 'by itself',
    },
    portuguese: [
      'A loja pode não saber quais compras foram pagas. O Vigia guarda os avisos para entregá-los depois.',
      '**Equipe técnica:** verifique `SHOP_WEBHOOK_URL` e o segredo. O caso fecha sozinho. Se a loja respondeu 410, os avisos só voltam a sair quando você trocar a URL ou clicar em **Fechar caso**.',
    ],
  },
  examples: {
    subject: 'shop',
    details: [
      { since: EXAMPLE_TIME, answer: PAYMENT.noShopUrl() },
      { since: EXAMPLE_TIME, answer: CALL.status({ status: 410 }), goneUrl: 'x' },
    ],
  },
};

const CASE = { kind: SHOP_UNREACHABLE, subject: 'shop' } as const;

const AT_ONCE = 20;

// Standard Webhooks asks for 15 to 30 seconds, and a stopping process waits for 27.
const PACE = { timeout: 20 * SECOND };

export const sendingShopEvents = sendingOn('send-shop-events', /^shop$/, sendShopEvents);

/** Sends what is due, each payment's events in order. It stops early when the shop takes none. */
export async function sendShopEvents(ctx: Runtime): Promise<void> {
  while (!ctx.stopping.signal.aborted) {
    const messages = await whenCaughtUp(ctx, (onlyIf) => nextOfEachTopic(ctx, SHOP_CHANNEL, AT_ONCE, onlyIf));
    if (messages.length === 0 || (await isGone(ctx))) return;
    // With Redis down the self-watch sends, and the shop is told all the same.
    await ensureJournaled(
      ctx,
      'payment',
      messages.map(({ topic }) => topic),
    );
    const results = await Promise.allSettled(
      messages.map((message) => sendMessages(ctx, [message], PACE, () => send(ctx, message))),
    );
    const told = messages.filter(
      (_, index) => results[index]?.status === 'fulfilled' && results[index].value,
    );
    const entries = told.map(({ topic, payload }) => ({
      kind: 'told',
      subject: topic,
      data: (payload as { id: string }).id,
    }));
    await inScope(ctx, { isAlone: true }, (tx) => recordEntries(tx, entries));
    if (told.length > 0) continue;
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    return;
  }
}

async function send(ctx: Runtime, { payload }: Posted): Promise<Refusal | undefined> {
  const { webhookUrl: url, webhookSecrets } = ctx.settings.shop;
  if (!url) return { reason: PAYMENT.noShopUrl() };
  const { id, body } = payload as { id: string; body: string };
  // The shop checks this against its own clock, so each attempt is signed afresh.
  const signedAt = ctx.clock.now();
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(signedAt.getTime() / 1000)),
    'webhook-signature': webhookSecrets
      .map((secret) => new Webhook(secret).sign(id, signedAt, body))
      .join(' '),
  };
  const outcome = await ctx.http.call(
    { method: 'POST', url, headers, body, maxAnswerBytes: 0 },
    deadlineIn(PACE.timeout),
  );
  if (outcome.kind === 'answered' && outcome.status === 410) await noteGone(ctx);
  return refusalOf(outcome);
}

// 410 asks for no more events at that URL. They are kept, and go once it changes or an operator closes the case.

const urlHashOf = ({ settings }: Context): string =>
  hash('sha256', settings.shop.webhookUrl ?? '').slice(0, 16);

function saysGone(ctx: Context, open: Case<ShopTrouble> | undefined): boolean {
  return open?.details.goneUrl === urlHashOf(ctx);
}

async function isGone(ctx: Context): Promise<boolean> {
  return saysGone(ctx, await findOpenCase(ctx.db, CASE));
}

function noteGone(ctx: Context): Promise<void> {
  return transact(ctx, async (tx) => {
    const earlier = await findOpenCase(tx.db, CASE);
    const details = {
      since: tx.now.toISOString(),
      answer: CALL.status({ status: 410 }),
      goneUrl: urlHashOf(ctx),
    };
    if (earlier?.details.goneUrl !== details.goneUrl)
      await replaceCases(tx, [
        { subject: CASE.subject, from: earlier ? CASE.kind : null, to: newCase({ ...CASE, details }) },
      ]);
  });
}

/** A shop that hears nothing may leave a paid purchase unshipped, so a person is told. */
export const shopMonitor: Monitor<ShopTrouble> = {
  kind: SHOP_UNREACHABLE,
  async see(ctx, told) {
    const gone = told.find((found) => found.status === 'open' && saysGone(ctx, found));
    if (gone) return [gone];
    const oldest = await oldestUnsent(ctx.db, SHOP_CHANNEL);
    return ifLate(ctx, CASE.subject, { since: oldest?.createdAt, answer: oldest?.lastError });
  },
};
