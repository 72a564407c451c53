import { z } from 'zod';
import { eventsFound } from '../../orders/pages/events.tsx';
import { OrdersTable } from '../../orders/pages/orders.tsx';
import { listOrders } from '../../orders/queries.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import { PaymentsTable } from '../../payments/pages/payments.tsx';
import { unknownChargesCard } from '../../payments/pages/unknown-charges.tsx';
import { listPayments } from '../../payments/queries.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { searchText } from '../../platform/http/paging.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { Filters, More, periodAsked } from '../../ui/filters.tsx';
import { type ConsolePage, link, type Visit } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';

const SHOWN = { limit: 20 };

export function searchHint({ say, shows }: Visit): string {
  if (!shows(PAYMENTS_WING)) return say('Find an order', 'Achar um pedido');
  if (!shows(ORDERS_WING)) return say('Find a payment', 'Achar um pagamento');
  return say('Find an order or a payment', 'Achar um pedido ou pagamento');
}

export const searchPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const { q } = parseInput(z.object({ q: searchText }), visit.query);
  const period = periodAsked(visit);
  const { from, to } = visit.query as Record<string, string>;
  const found = q &&
    period && {
      orders: await (await listOrders(db, { q, period })).pageWithNamedFirst(SHOWN),
      payments: await (await listPayments(db, { q, period })).pageWithNamedFirst(SHOWN),
    };
  const title = say('Search', 'Busca');

  const body = (
    <>
      <h1>{title}</h1>
      <Filters
        page="/search"
        search={{ hint: say('Code, name or tax number', 'Código, nome, CPF ou CNPJ') }}
      />
      <p class="soft">
        {say(
          'Type the start of any words, in any order, or the end of a code. Case, accents and punctuation do not matter.',
          'Digite o começo de quaisquer palavras, em qualquer ordem, ou o fim de um código. Maiúsculas, acentos e pontuação não importam.',
        )}
        {visit.shows(PAYMENTS_WING) &&
          say(
            ' An e-mail address, NSU or TID finds only payments. There is no search by amount.',
            ' E-mail, NSU e TID só acham pagamentos. Não há busca por valor.',
          )}
      </p>
      {found && visit.shows(ORDERS_WING) && (
        <Card title={say('Orders', 'Pedidos')}>
          <OrdersTable orders={found.orders.items} q={q} isFiltered={Boolean(from ?? to)} />
          <More of={found.orders}>
            <a href={link('/orders', { q, from, to })}>
              {say('See all these orders', 'Ver todos estes pedidos')}
            </a>
          </More>
        </Card>
      )}
      {await unknownChargesCard(db, visit, q)}
      {found && visit.shows(PAYMENTS_WING) && (
        <Card title={say('Payments', 'Pagamentos')}>
          <PaymentsTable payments={found.payments.items} q={q} />
          <More of={found.payments}>
            <a href={link('/payments', { q, from, to })}>
              {say('See all these payments', 'Ver todos estes pagamentos')}
            </a>
          </More>
        </Card>
      )}
      {await eventsFound(db, visit, q)}
    </>
  );
  return { title, section: '/search', body };
};
