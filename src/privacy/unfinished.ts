import { sql } from 'kysely';
import { hasEnded as orderHasEnded } from '../orders/erased.ts';
import { CASE_SUBJECT } from '../orders/inbox/queries.ts';
import { hasEnded as paymentHasEnded } from '../payments/erased.ts';
import { SHOP_CHANNEL } from '../payments/shop-events.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { inBoth, type Language, listSome } from '../platform/language.ts';
import type { Runtime } from '../ports/runtime.ts';
import { spooledEventIds } from './events.ts';
import type { Holdings } from './find.ts';

/** Work that still needs a person's data. An order is named by its code, a payment and an event by their ids. */
export interface Unfinished {
  why:
    | 'order-open'
    | 'order-unconfirmed'
    | 'payment-open'
    | 'shop-not-told'
    | 'event-waiting'
    | 'event-unreadable';
  subject: string;
}

export async function unfinishedIn(ctx: Runtime, db: Database, holdings: Holdings): Promise<Unfinished[]> {
  const { orders, payments, otherEventIds } = holdings;
  const ended = payments.filter(paymentHasEnded).map(({ id }) => id);
  const { rows: waiting } = await sql<Unfinished>`
    select 'shop-not-told' as why, topic as subject from outbox
    where channel = ${SHOP_CHANNEL} and topic = any(${ended}::text[]) and sent_at is null
    union select 'event-waiting', id::text from inbox where id = any(${otherEventIds}::uuid[]) and state = 'pending'
    union select kind, subject collate "default" from cases
    where kind = 'event-unreadable' and status = 'open'
      and subject in (select ${CASE_SUBJECT} from inbox where id = any(${otherEventIds}::uuid[]))
    order by why, subject
  `.execute(db);
  for (const subject of await spooledEventIds(ctx, holdings)) waiting.push({ why: 'event-waiting', subject });
  return [
    ...orders
      .filter((order) => !orderHasEnded(order))
      .map(({ code, state }): Unfinished => {
        return { why: state === 'delivered' ? 'order-unconfirmed' : 'order-open', subject: code };
      }),
    ...payments
      .filter((payment) => !paymentHasEnded(payment))
      .map(({ id }): Unfinished => ({ why: 'payment-open', subject: id })),
    ...waiting,
  ];
}

/** One sentence for each kind of unfinished work. */
export function unfinishedWords(language: Language, unfinished: readonly Unfinished[]): string[] {
  const { say } = language;
  const headings: Record<Unfinished['why'], string> = {
    'order-open': say(
      'Orders that must first be delivered, marked as entered or dismissed',
      'Pedidos que antes precisam ser entregues, marcados como digitados ou descartados',
    ),
    'order-unconfirmed': say(
      'Orders that Vigia is still looking for in the ERP',
      'Pedidos que o Vigia ainda procura no ERP',
    ),
    'payment-open': say(
      'Payments that are undecided, await their capture or owe a refund',
      'Pagamentos sem desfecho, ou com captura ou estorno pendente',
    ),
    'shop-not-told': say(
      'Payments whose latest news has not reached the shop',
      'Pagamentos cuja última notícia não chegou à loja',
    ),
    'event-waiting': say(
      'Events from PIED that are waiting to be processed',
      'Eventos da PIED que aguardam processamento',
    ),
    'event-unreadable': say(
      'Events that could not be read, and whose case must first be settled',
      'Eventos que não puderam ser lidos, e cujo caso antes precisa ser resolvido',
    ),
  };
  return Object.entries(headings).flatMap(([kind, heading]) => {
    const subjects = unfinished.filter(({ why }) => why === kind).map(({ subject }) => subject);
    return subjects.length > 0 ? `${heading}: ${listSome(language, subjects)}.` : [];
  });
}

export function unfinishedRefusal({ settings }: Runtime, unfinished: readonly Unfinished[]): Problem {
  const words = inBoth(settings, (language) =>
    [
      language.say(
        'Nothing was erased, because some work is unfinished.',
        'Nada foi apagado, porque há trabalho em andamento.',
      ),
      ...unfinishedWords(language, unfinished),
    ].join(' '),
  );
  return new Problem(409, 'unfinished-work', words, { unfinished });
}
