import { randomUUID } from 'node:crypto';
import type { VNode } from 'preact';
import { z } from 'zod';
import { orderPage } from '../../orders/labels.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { OrderBadge } from '../../orders/pages/orders.tsx';
import { ORDERS_WING } from '../../orders/wing.ts';
import { PaymentBadge } from '../../payments/pages/badge.tsx';
import type { StoredPayment } from '../../payments/payment.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { taxId } from '../../platform/tax-id.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { link, useVisit, type View, type Visit } from '../../ui/page.ts';
import { Card, type Column, Fields, Table, Time } from '../../ui/parts.tsx';
import { PostForm } from '../../ui/post-form.tsx';
import { partIn } from '../export.ts';
import { distinct, type Holdings } from '../find.ts';
import { type Ticked, tickable } from '../ticked.ts';
import { type Unfinished, unfinishedWords } from '../unfinished.ts';
import { OrderLinks, paymentPage } from './links.tsx';
import { Mentions, Ticks } from './possibly-theirs.tsx';

export const PRIVACY_PAGE = '/privacy';

export const askedField = z.object({
  by: z.enum(['taxId', 'email', 'purchaseId']).catch('taxId'),
  value: z.string().trim().catch(''),
});

type Asked = z.infer<typeof askedField>;

export interface Found {
  holdings: Holdings;
  /** The ticks of a press that was refused. */
  ticked: Ticked;
  unfinished: Unfinished[];
}

export function personView({ say, shows }: Visit, asked: Asked, result?: Found | 'malformed'): View {
  const title = say('Personal data', 'Dados pessoais');
  const kinds: Record<Asked['by'], [name: string, mistake: string]> = {
    taxId: say(
      ['CPF or CNPJ', 'A CPF has 11 digits, and a CNPJ has 14 characters.'],
      ['CPF ou CNPJ', 'Um CPF tem 11 dígitos, e um CNPJ tem 14 caracteres.'],
    ),
    email: say(['E-mail', 'That is not an e-mail address.'], ['E-mail', 'Isso não é um endereço de e-mail.']),
    purchaseId: say(
      ['Purchase', "Give the shop's id of the purchase."],
      ['Compra', 'Informe o id da compra na loja.'],
    ),
  };
  const body = (
    <>
      <h1>{title}</h1>
      <Card>
        <p>
          {say(
            'Find all that Vigia holds about one person, to give it to them or to erase it. Finding changes nothing.',
            'Encontre tudo o que o Vigia guarda sobre uma pessoa, para entregar a ela ou apagar. A busca não muda nada.',
          )}
        </p>
        <PostForm action={link(PRIVACY_PAGE)} autoComplete="off">
          <select name="by" aria-label={say('Find by', 'Buscar por')}>
            {Object.entries(kinds)
              .filter(([by]) => by !== 'purchaseId' || shows(PAYMENTS_WING))
              .map(([by, [name]]) => (
                <option value={by} selected={by === asked.by}>
                  {name}
                </option>
              ))}
          </select>
          <input
            type="text"
            name="value"
            value={asked.value}
            maxLength={255}
            aria-label={
              shows(PAYMENTS_WING)
                ? say('CPF, CNPJ, e-mail or purchase', 'CPF, CNPJ, e-mail ou compra')
                : say('CPF, CNPJ or e-mail', 'CPF, CNPJ ou e-mail')
            }
            aria-invalid={result === 'malformed'}
            aria-describedby="malformed"
            autoFocus={result === 'malformed'}
          />
          <button type="submit">{say('Find', 'Buscar')}</button>
          {result === 'malformed' && (
            <p id="malformed" class="mistake">
              {kinds[asked.by][1]}
            </p>
          )}
        </PostForm>
      </Card>
      {typeof result === 'object' && <Person asked={asked} {...result} />}
    </>
  );
  return { title, section: PRIVACY_PAGE, body };
}

function Person(found: Found & { asked: Asked }): VNode {
  const { say } = useVisit();
  const { holdings, unfinished } = found;
  const { person, orders, payments, otherEventIds, staleTerms, possiblyTheirs } = holdings;
  const isHeld = [orders, payments, otherEventIds, staleTerms, unfinished].some(({ length }) => length > 0);
  const offered = tickable(person, possiblyTheirs);
  return (
    <>
      {isHeld ? (
        <Held holdings={holdings} />
      ) : (
        <Card>
          <p class="empty">
            {say(
              'No order, payment or event has this person as a party. A person may also be known by another of the three.',
              'Nenhum pedido, pagamento ou evento tem esta pessoa como parte. Ela também pode constar por outro dos três dados.',
            )}
          </p>
        </Card>
      )}
      <Mentions holdings={holdings} />
      {(isHeld || offered.orders.length + offered.payments.length > 0) && <ExportOrErase {...found} />}
    </>
  );
}

function ExportOrErase({ asked, holdings, ticked, unfinished }: Found & { asked: Asked }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const mayErase = unfinished.length === 0;
  const exporting: Button = {
    label: say('Export', 'Exportar'),
    to: `${PRIVACY_PAGE}/export`,
    role: 'admin',
    scope: 'person',
  };
  const erasing: Button = {
    label: say('Erase for good', 'Apagar de vez'),
    to: `${PRIVACY_PAGE}/erase`,
    role: 'admin',
    confirmation: say(
      'This is the right person, and I know that erasing cannot be undone.',
      'Esta é a pessoa certa, e sei que não há como desfazer.',
    ),
  };
  return (
    <Card title={say('Export or erase', 'Exportar ou apagar')}>
      <p>
        {say(
          'Exporting gives a JSON file with their data. Read it before you pass it on: a note may name someone else.',
          'Exportar gera um arquivo JSON com os dados da pessoa. Leia antes de repassar: uma observação pode citar outra pessoa.',
        )}
      </p>
      <p>
        {say(
          'Erasing takes their name, tax number, contacts and address from each of their records, with the reasons that operators gave. Each keeps its code, state, amounts and any other party. Backups are not touched. The audit keeps your reason only if it does not name them.',
          'Apagar tira de cada registro da pessoa o nome, o documento, os contatos e o endereço dela, e os motivos dados pelos operadores. Cada um mantém código, estado, valores e qualquer outra parte. Os backups não são alterados. A auditoria só guarda o seu motivo se ele não citar a pessoa.',
        )}
        {visit.shows(ORDERS_WING) &&
          say(
            ' Vigia can never send an order of which they are still a party: if an unpaid one is paid later, a case asks for it to be typed in. The ERP and PIED are not touched.',
            ' O Vigia nunca mais pode enviar um pedido do qual ela ainda é parte: se um pedido não pago for pago depois, um caso pede que ele seja digitado. O ERP e a PIED não são alterados.',
          )}
      </p>
      {!mayErase && (
        <div class="notice warn">
          <p>{say('Nothing can be erased yet.', 'Ainda não é possível apagar.')}</p>
          {unfinishedWords(visit, unfinished).map((words) => (
            <p>{words}</p>
          ))}
        </div>
      )}
      <Actions buttons={mayErase ? [exporting, erasing] : [exporting]}>
        {Object.entries({ ...asked, id: randomUUID(), fingerprint: holdings.fingerprint }).map(
          ([name, value]) => (
            <input type="hidden" name={name} value={value} />
          ),
        )}
        <Ticks holdings={holdings} ticked={ticked} />
      </Actions>
    </Card>
  );
}

function Held({ holdings }: { holdings: Holdings }): VNode {
  const { say, money, number, shows } = useVisit();
  const { details, orders, payments, orderEventIds, otherEventIds, staleTerms } = holdings;
  const known = (field: 'name' | 'taxId' | 'email'): string[] =>
    distinct(details.flatMap((some) => some[field] ?? []));
  const parts = {
    customer: say('Customer', 'Cliente'),
    installer: say('Installer', 'Integrador'),
    mentioned: say('Former party', 'Parte anterior'),
  };
  const orderColumns: Column<StoredOrder>[] = [
    [say('Order', 'Pedido'), ({ code }) => <a href={link(orderPage(code))}>{code}</a>],
    [say('State', 'Estado'), (order) => <OrderBadge order={order} />],
    [say('Appears as', 'Consta como'), (order) => parts[partIn(order, holdings)]],
    [say('First seen', 'Visto em'), ({ firstSeenAt }) => <Time at={firstSeenAt} />],
    ['Total', ({ totalCents }) => totalCents !== null && money(totalCents), 'number'],
  ];
  const paymentColumns: Column<StoredPayment>[] = [
    [say('Purchase', 'Compra'), ({ id, purchaseId }) => <a href={link(paymentPage(id))}>{purchaseId}</a>],
    [say('State', 'Estado'), (payment) => <PaymentBadge payment={payment} />],
    [say('Customer', 'Cliente'), ({ customerName }) => customerName],
    [say('Accepted', 'Aceito em'), ({ acceptedAt }) => <Time at={acceptedAt} />],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
  ];
  return (
    <Card title={say('What Vigia holds', 'O que o Vigia guarda')}>
      <Fields
        of={[
          [say('Name', 'Nome'), known('name').join(' · ')],
          [say('CPF or CNPJ', 'CPF ou CNPJ'), known('taxId').map(taxId).join(' · ')],
          ['E-mail', known('email').join(' · ')],
          [
            say('Events from PIED', 'Eventos da PIED'),
            shows(ORDERS_WING) && number(orderEventIds.length + otherEventIds.length),
          ],
          [
            say(
              "Others' orders that a search finds by the number",
              'Pedidos de outros que a busca acha pelo documento',
            ),
            staleTerms.length > 0 && <OrderLinks codes={staleTerms} />,
          ],
        ]}
      />
      <p />
      {shows(ORDERS_WING) && (
        <Table rows={orders} columns={orderColumns} empty={say('No orders.', 'Nenhum pedido.')} />
      )}
      <p />
      {shows(PAYMENTS_WING) && (
        <Table rows={payments} columns={paymentColumns} empty={say('No payments.', 'Nenhum pagamento.')} />
      )}
    </Card>
  );
}
