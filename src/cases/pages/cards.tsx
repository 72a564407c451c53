import type { VNode } from 'preact';
import { reprocessButton } from '../../orders/inbox/reprocess-button.ts';
import { pollButton } from '../../orders/intake/poll-button.ts';
import { withNoSteps } from '../../orders/order.ts';
import { orderButtons } from '../../orders/pages/buttons.ts';
import { GroupCard } from '../../orders/pages/refusal-cards.tsx';
import { findOrders } from '../../orders/queries.ts';
import { groupRefusals } from '../../orders/refused-groups.ts';
import { reversalOf } from '../../orders/reversal.ts';
import { caseOf } from '../../orders/state-case.ts';
import { paymentButtons } from '../../payments/pages/buttons.ts';
import { findPayments } from '../../payments/queries.ts';
import type { Database } from '../../platform/db/database.ts';
import { actionName } from '../../platform/history/labels.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { link, useVisit, type Visit } from '../../ui/page.ts';
import { Time } from '../../ui/parts.tsx';
import { roleToClose } from '../cases.ts';
import { HOLDS, holdCase, readHold } from '../holds.ts';
import { type CaseKind, GRAVITY } from '../kinds.ts';
import { CASE_LABELS } from '../labels.ts';
import type { Case } from '../queries.ts';
import { wordsFor } from '../wording/words-for.ts';
import { holdButton } from './holds.tsx';

const MENDED_ON_THE_ORDER: CaseKind[] = [
  'order-stranded',
  'order-stuck',
  'order-rejected',
  'order-escalated',
  'order-missing',
  'order-differs',
];

/** The difference that a read-back finds is mended in the ERP alone. */
const isMendedOnTheOrder = (found: Case): boolean =>
  MENDED_ON_THE_ORDER.includes(found.kind) && !(found.kind === 'order-differs' && found.details.isDelivered);

const isMendedOnThePayment = (kind: CaseKind): boolean => /^(payment|refund)-/.test(kind);

const ADVISE_A_POLL: CaseKind[] = ['poll-failing', 'webhook-silence', 'pied-unreachable', 'event-unreadable'];

function advisesPoll(found: Case): boolean {
  return found.kind === 'order-stuck'
    ? found.details.why === 'incomplete'
    : ADVISE_A_POLL.includes(found.kind);
}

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
    subjects((kind) => isMendedOnThePayment(kind)),
  );

  async function buttonsFor(found: Case): Promise<Button[]> {
    const { kind, subject } = found;
    const order = isMendedOnTheOrder(found) && orders.find(({ code }) => code === subject);
    const payment = isMendedOnThePayment(kind) && payments.find((candidate) => candidate.id === subject);
    const poll = advisesPoll(found) && visit.settings.has.orderApi ? [pollButton(visit)] : [];
    // The first button gives the form its version and the last its id, so the poll goes between them.
    if (order) return orderButtons(visit, order).toSpliced(1, 0, ...poll);
    if (payment)
      return [
        ...paymentButtons(visit, payment),
        ...(kind.startsWith('refund-') ? [closeButton(visit, found)] : []),
      ];
    const hold = HOLDS.find((each) => holdCase(each).kind === kind);
    if (hold) return [holdButton(visit, hold, await readHold(db, hold))];
    if (kind === 'event-unreadable')
      return [closeButton(visit, found), ...poll, reprocessButton(visit, subject)];
    return [...poll, closeButton(visit, found)];
  }
  // A case stores its facts as they were. A reversal, and these two reasons, can have changed since.
  function asItStands(found: Case): Case {
    const order = orders.find(({ code, openCase }) => code === found.subject && openCase === found.kind);
    if (!order) return found;
    if (found.kind !== 'order-stranded' && found.kind !== 'order-stuck')
      return { ...found, details: { ...found.details, reversal: reversalOf(order) } } as Case;
    const current = caseOf(withNoSteps(order), found.kind, visit);
    return 'why' in current.details && current.details.why ? { ...found, ...current } : found;
  }
  return Promise.all(
    cases.map(asItStands).map(async (found) => <CaseCard found={found} buttons={await buttonsFor(found)} />),
  );
}

/** The same, but orders that were refused for one cause show as one card, in the place of the first refusal. */
export async function groupedCaseCards(db: Database, visit: Visit, cases: readonly Case[]): Promise<VNode[]> {
  const first = cases.findIndex(({ kind }) => kind === 'order-rejected');
  if (first < 0) return caseCards(db, visit, cases);
  const groups = (await groupRefusals(db)).filter(({ count }) => count > 1);
  const grouped = new Set(groups.flatMap((group) => group.cases));
  const cards = await caseCards(
    db,
    visit,
    cases.filter(({ id }) => !grouped.has(id)),
  );
  return cards.toSpliced(first, 0, ...groups.map((group) => <GroupCard group={group} />));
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
      <Actions buttons={buttons} scope={found.kind.endsWith('-held') ? 'case' : 'form'} />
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
    (found) =>
      isMendedOnTheOrder(found) || isMendedOnThePayment(found.kind) || found.kind === 'event-unreadable',
  );
  return (
    <>
      {await caseCards(db, visit, cases)}
      {!casesOfferThem && buttons.some(({ role }) => visit.may(role)) && (
        <section class="card">
          <h2>{visit.say('Actions', 'Ações')}</h2>
          <Actions buttons={buttons} />
        </section>
      )}
    </>
  );
}

const closeButton = ({ say }: Visit, { id, kind }: Case): Button => ({
  label: actionName({ say }, CASE_LABELS, 'close-case'),
  to: `/cases/${id}/close`,
  role: roleToClose(kind),
});
