import type { VNode } from 'preact';
import { partyIn } from '../../orders/erased.ts';
import { contentOf } from '../../orders/known-content.ts';
import { orderPage } from '../../orders/labels.ts';
import type { StoredOrder } from '../../orders/order.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Table, Time } from '../../ui/parts.tsx';
import type { Holdings } from '../find.ts';
import { keysOf, type Ticked, tickable } from '../ticked.ts';
import { paymentPage, RecordLinks } from './links.tsx';

/** For inside the form that exports and erases, so that a tick counts for whichever is pressed. */
export function Ticks({ holdings, ticked }: { holdings: Holdings; ticked: Ticked }): VNode | null {
  const { say, money, shows } = useVisit();
  const { orders, payments } = tickable(holdings.person, holdings.possiblyTheirs);
  const { hasMore } = holdings.possiblyTheirs;
  if (orders.length + payments.length === 0 && !hasMore) return null;
  const tick = (kind: keyof Ticked, key: string, label: string, page: string): VNode => (
    <>
      <input
        type="checkbox"
        name={kind}
        value={key}
        aria-label={label}
        checked={ticked[kind].includes(key)}
      />{' '}
      <a href={link(page)}>{label}</a>
    </>
  );
  const orderColumns: Column<StoredOrder>[] = [
    [say('Order', 'Pedido'), ({ code }) => tick('orders', code, code, orderPage(code))],
    [say("The order's name", 'Nome do pedido'), (order) => contentOf(order)?.name],
    [say('Customer', 'Cliente'), (order) => partyIn(order, 'customer')?.name],
    [say('Installer', 'Integrador'), (order) => partyIn(order, 'installer')?.name],
    [say('First seen', 'Visto em'), ({ firstSeenAt }) => <Time at={firstSeenAt} />],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
  ];
  const paymentColumns: Column<StoredPayment>[] = [
    [say('Purchase', 'Compra'), ({ id, purchaseId }) => tick('payments', id, purchaseId, paymentPage(id))],
    [say('Customer', 'Cliente'), ({ customerName }) => customerName],
    ['E-mail', ({ customerEmail }) => customerEmail],
    [say('Accepted', 'Aceito em'), ({ acceptedAt }) => <Time at={acceptedAt} />],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
  ];
  return (
    <div class="choices">
      <h3>{say('Possibly theirs', 'Talvez sejam da pessoa')}</h3>
      <p>
        {say(
          'These have the name, the e-mail address or the number of the person, and nothing proves whose they are. Tick only those that you know are theirs: the rest are neither exported nor erased. Tick before you erase, since Vigia then forgets the name by which it found them.',
          'Estes têm o nome, o e-mail ou o documento da pessoa, e nada prova de quem são. Marque só os que você sabe que são dela: os demais não são exportados nem apagados. Marque antes de apagar, pois depois o Vigia esquece o nome pelo qual os encontrou.',
        )}
      </p>
      {hasMore && (
        <p class="notice warn">
          {say(
            'The name is so common that older records may be left out.',
            'O nome é tão comum que registros mais antigos podem ter ficado de fora.',
          )}
          {shows(PAYMENTS_WING) &&
            say(' Ask for any such payment by its purchase.', ' Busque um pagamento desses pela compra.')}
        </p>
      )}
      {orders.length > 0 && <Table rows={orders} columns={orderColumns} empty="" />}
      {payments.length > 0 && <Table rows={payments} columns={paymentColumns} empty="" />}
    </div>
  );
}

/** Those that cannot be ticked. */
export function Mentions({ holdings: { person, possiblyTheirs } }: { holdings: Holdings }): VNode | null {
  const { say } = useVisit();
  const [all, offered] = [keysOf(possiblyTheirs), keysOf(tickable(person, possiblyTheirs))];
  const orders = all.orders.filter((code) => !offered.orders.includes(code));
  const payments = possiblyTheirs.payments.filter(({ id }) => !offered.payments.includes(id));
  const { events } = possiblyTheirs;
  if (orders.length + payments.length + events.length === 0) return null;
  return (
    <Card title={say('Mentioned elsewhere', 'Menções em outros registros')}>
      <p>
        {say(
          'In these, another customer has the same e-mail address, or their record is named after the tax number. They are neither exported nor erased.',
          'Nestes, outro cliente tem o mesmo e-mail, ou o nome do registro dele traz o documento. Eles não são exportados nem apagados.',
        )}
      </p>
      <RecordLinks orders={orders} payments={payments} events={events.length} />
    </Card>
  );
}
