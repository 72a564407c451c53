import { z } from 'zod';
import { ORDERS_WING } from '../../orders/wing.ts';
import { findPayments } from '../../payments/queries.ts';
import { notFound, parseInput } from '../../platform/http/problem.ts';
import { type ConsolePage, link } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';
import { findErasure } from '../erase.ts';
import { RecordLinks } from './links.tsx';
import { PRIVACY_PAGE } from './person.tsx';

export const erasurePage: ConsolePage = async ({ db }, { say, time, shows, params }) => {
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
            `${operator} erased one person's data at ${time(at)}, and the audit says so.`,
            `${operator} apagou os dados de uma pessoa em ${time(at)}, e isso consta na auditoria.`,
          )}
          {shows(ORDERS_WING) &&
            say(' Ask the ERP and PIED to do the same.', ' Peça o mesmo ao ERP e à PIED.')}
        </p>
        <RecordLinks orders={orders} payments={await findPayments(db, payments)} events={events} />
      </Card>
      <a href={link(PRIVACY_PAGE)}>← {say('Find another person', 'Buscar outra pessoa')}</a>
    </>
  );
  return { title, section: PRIVACY_PAGE, body };
};
