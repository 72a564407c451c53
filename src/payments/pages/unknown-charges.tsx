import type { VNode } from 'preact';
import type { Database } from '../../platform/db/database.ts';
import { withoutLabels } from '../../platform/search/spoken.ts';
import { link, type Visit } from '../../ui/page.ts';
import { Card, type Column, Table, Time } from '../../ui/parts.tsx';
import { findUnknownCharges, type UnknownCharge } from '../search.ts';

/** Goes beside the payments that a search finds, and is nothing unless the search names such a charge. */
export async function unknownChargesCard(
  db: Database,
  { say, money }: Visit,
  q: string | undefined,
): Promise<VNode | null> {
  const charges = q ? await findUnknownCharges(db, withoutLabels(q)) : [];
  if (charges.length === 0) return null;
  const columns: Column<UnknownCharge>[] = [
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    ['TID', ({ tid }) => tid],
    [say('Amount', 'Valor'), ({ amountCents }) => money(amountCents), 'number'],
    [
      say('Case', 'Caso'),
      ({ caseId, isOpen }) =>
        caseId && (
          <a href={link(`/cases/${caseId}`)}>{isOpen ? say('open', 'aberto') : say('closed', 'fechado')}</a>
        ),
    ],
    [say('Found', 'Encontrada em'), ({ foundAt }) => <Time at={foundAt} />, 'number'],
  ];
  return (
    <Card title={say('Charges with no payment', 'Cobranças sem pagamento')}>
      <p class="soft">
        {say(
          'A statement shows these under a request id that Vigia has no record of. Vigia does not refund them.',
          'Um extrato as mostra sob uma requisição de que o Vigia não tem registro. O Vigia não as estorna.',
        )}
      </p>
      <Table rows={charges} columns={columns} empty="" />
    </Card>
  );
}
