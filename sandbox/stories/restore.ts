import { alerted, asOperator, hasBeen, inErp, pay, type Stage, sayLedger, until } from './story.ts';

export async function restore(stage: Stage): Promise<void> {
  const { pied, cielo, say } = stage;
  const [sent, fraud, later] = ['260091001', '260091002', '260091003'];
  const reaches = (path: string, state: string): Promise<void> =>
    until(stage, async () => (await asOperator<{ state: string }>(stage, path)).state === state);

  say('Two orders are not yet paid, and a card is charged whose answer is lost.');
  await Promise.all([pied.save(sent), pied.save(fraud)]);
  await reaches(`/v1/orders/${fraud}`, 'captured');
  cielo.queryFaults.always({ answer: { status: 500 } });
  const unknown = await pay(stage, 'cart-1', 'lost-answer');
  await hasBeen(stage, unknown, 'ambiguous');
  say('A backup is taken.');
  const goBack = await stage.backUp();

  say(
    `Trade goes on. That payment is confirmed, another is made, ${sent} is delivered, and ${fraud} is dismissed as fraud.`,
  );
  cielo.queryFaults.always();
  await hasBeen(stage, unknown, 'confirmed');
  await hasBeen(stage, await pay(stage, 'cart-2', 'approved'), 'confirmed');
  await asOperator(stage, `/v1/orders/${fraud}/dismiss`, 'fraud');
  await Promise.all([pied.pay(sent), pied.pay(fraud)]);
  await inErp(stage, sent);

  say('The backup is restored. Postgres has forgotten all of that.');
  await goBack();
  await alerted(stage, 'database-rewound');
  say('Vigia puts it back from its journal in Redis, and polls PIED. Nobody has anything to do.');
  await reaches(`/v1/orders/${sent}`, 'delivered');
  await reaches(`/v1/orders/${fraud}`, 'dismissed');
  await reaches(`/v1/payments/${unknown.id}/history`, 'confirmed');
  await until(
    stage,
    async () => (await asOperator<{ openCases: number }>(stage, '/v1/status')).openCases === 0,
  );

  say(`A new order, ${later}, needs no person.`);
  await pied.pay(later);
  await inErp(stage, later);

  sayLedger(stage, [sent, fraud, later]);
  say(
    `Two purchases; ${cielo.sales.length} sales at the acquirer, of which ${cielo.standing().length} stand.`,
  );
  say(`What was put back is at ${stage.url}/console/recovery`);
}
