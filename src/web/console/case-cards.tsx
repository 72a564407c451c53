import type { VNode } from 'preact';
import { type CaseKind, GRAVITY } from '../../cases/kinds.ts';
import type { Case } from '../../cases/queries.ts';
import { wordsFor } from '../../cases/words.ts';
import { findOrders } from '../../orders/queries.ts';
import { findPayments } from '../../payments/queries.ts';
import type { Database } from '../../platform/database.ts';
import {
  Actions,
  type Button,
  closeButton,
  orderButtons,
  paymentButtons,
  pollButton,
  releaseButton,
  reprocessButton,
} from './buttons.tsx';
import { link, useVisit, type Visit } from './page.ts';
import { Time } from './parts.tsx';

const MENDED_ON_THE_ORDER: CaseKind[] = [
  'order-stranded',
  'order-stuck',
  'order-rejected',
  'order-escalated',
];

/** Each case with the buttons that mend it. One that an action ends is not offered for closing: that would only hide it. */
export async function caseCards(db: Database, visit: Visit, cases: readonly Case[]): Promise<VNode[]> {
  const subjects = (isOf: (kind: CaseKind) => boolean): string[] =>
    cases.filter(({ kind }) => isOf(kind)).map(({ subject }) => subject);
  const orders = await findOrders(
    db,
    subjects((kind) => MENDED_ON_THE_ORDER.includes(kind)),
  );
  const payments = await findPayments(
    db,
    subjects((kind) => kind.startsWith('payment-')),
  );

  function buttonsFor({ id, kind, subject }: Case): Button[] {
    const order = MENDED_ON_THE_ORDER.includes(kind) && orders.find(({ code }) => code === subject);
    const payment = kind.startsWith('payment-') && payments.find((candidate) => candidate.id === subject);
    if (order) return orderButtons(visit, order);
    if (payment) return paymentButtons(visit, payment);
    if (kind === 'dispatch-held') return [releaseButton(visit)];
    if (kind === 'event-unreadable') return [closeButton(visit, id), reprocessButton(visit, subject)];
    const polls = kind === 'poll-failing' || (kind === 'webhook-silence' && visit.settings.pied.token);
    return [...(polls ? [pollButton(visit)] : []), closeButton(visit, id)];
  }
  return cases.map((found) => <CaseCard found={found} buttons={buttonsFor(found)} />);
}

function CaseCard({ found, buttons }: { found: Case; buttons: Button[] }): VNode {
  const visit = useVisit();
  const { title, happened, toDo, page } = wordsFor(visit, found);
  const isElsewhere = page !== '' && link(page) !== visit.here;
  return (
    <article class={`card case ${GRAVITY[found.kind]}`}>
      <header>
        <h3>{title}</h3>
        {isElsewhere && (
          <a href={link(page)}>
            {found.kind.startsWith('order-') ? found.subject : visit.say('Details', 'Detalhes')}
          </a>
        )}
        <Time at={found.openedAt} soft />
      </header>
      <p>{happened}</p>
      <p>
        <b>{visit.say('What to do:', 'O que fazer:')}</b> {toDo}
      </p>
      <Actions buttons={buttons} />
    </article>
  );
}

/** The cases of a page's own subject, and any of its actions that they do not offer. */
export async function casesAndActions(
  db: Database,
  visit: Visit,
  cases: readonly Case[],
  buttons: Button[],
): Promise<VNode> {
  const casesOfferThem = cases.some(
    ({ kind }) =>
      MENDED_ON_THE_ORDER.includes(kind) || kind.startsWith('payment-') || kind === 'event-unreadable',
  );
  return (
    <>
      {await caseCards(db, visit, cases)}
      {!casesOfferThem && buttons.length > 0 && (
        <section class="card">
          <h2>{visit.say('Actions', 'Ações')}</h2>
          <Actions buttons={buttons} />
        </section>
      )}
    </>
  );
}
