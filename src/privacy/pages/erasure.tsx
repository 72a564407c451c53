import { z } from 'zod';
import { findPayments } from '../../payments/queries.ts';
import { notFound, parseInput } from '../../platform/http/problem.ts';
import { type ConsolePage, link } from '../../ui/page.ts';
import { Card, Fields } from '../../ui/parts.tsx';
import { findErasure } from '../erase.ts';
import { OrderLinks, PaymentLinks } from './links.tsx';
import { PRIVACY_PAGE } from './person.tsx';

export const erasurePage: ConsolePage = async ({ db }, { say, time, number, params }) => {
  const erasure = await findErasure(db, parseInput(z.object({ id: z.uuid() }), params).id);
  if (!erasure) throw notFound({ en: 'such erasure', ptBR: 'esse apagamento' });
  const { at, operator, orders, payments, events } = erasure;
  const title = say('Personal data erased', 'Dados pessoais apagados');
  const body = (
    <>
      <h1>{title}</h1>
      <Card>
        <p>
          {say(
            `${operator} erased one person's data at ${time(at)}, and the audit says so. Ask the ERP and PIED to do the same.`,
            `${operator} apagou os dados de uma pessoa em ${time(at)}, e isso consta na auditoria. Peça o mesmo ao ERP e à PIED.`,
          )}
        </p>
        <Fields
          of={[
            [say('Orders', 'Pedidos'), <OrderLinks codes={orders} />],
            [say('Payments', 'Pagamentos'), <PaymentLinks payments={await findPayments(db, payments)} />],
            [say('Events from PIED', 'Eventos da PIED'), number(events)],
          ]}
        />
      </Card>
      <a href={link(PRIVACY_PAGE)}>← {say('Find another person', 'Buscar outra pessoa')}</a>
    </>
  );
  return { title, section: PRIVACY_PAGE, body };
};
