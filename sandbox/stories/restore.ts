import { alerted, asOperator, inErp, pay, type Stage, sayLedger, shopHears, until } from './story.ts';

interface Recovery {
  payments: { items: { isCharged: boolean }[] };
}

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
  await shopHears(stage, unknown, 'ambiguous');
  say('A backup is taken.');
  const goBack = await stage.backUp();

  say(
    `Trade goes on. That payment is confirmed, another is made, ${sent} is delivered, and ${fraud} is dismissed as fraud.`,
  );
  cielo.queryFaults.always();
  await shopHears(stage, unknown, 'confirmed');
  await shopHears(stage, await pay(stage, 'cart-2', 'approved', 'key-2'), 'confirmed');
  await asOperator(stage, `/v1/orders/${fraud}/dismiss`, 'fraud');
  await Promise.all([pied.pay(sent), pied.pay(fraud)]);
  await inErp(stage, sent);

  say('The backup is restored. Postgres has forgotten all of that.');
  await goBack();
  await alerted(stage, 'database-rewound');
  await reaches(`/v1/orders/${sent}`, 'delivered');
  await reaches(`/v1/orders/${fraud}`, 'escalated');

  await alerted(stage, 'payment-escalated');
  say('The first charge is not voided. The shop says that the goods have shipped, so an operator keeps it.');
  await until(stage, async () =>
    (await asOperator<Recovery>(stage, '/v1/recovery')).payments.items.some(({ isCharged }) => isCharged),
  );
  await asOperator(stage, `/v1/payments/${unknown.id}/confirm`, 'shipped');

  say(
    'The shop sends the forgotten payment again, with the same key. Vigia asks first, and adopts its sale.',
  );
  await shopHears(stage, await pay(stage, 'cart-2', 'approved', 'key-2'), 'confirmed', 2);
  say(`A new order, ${later}, needs no person.`);
  await pied.pay(later);
  await inErp(stage, later);

  sayLedger(stage, [sent, fraud, later]);
  say(
    `Two purchases; ${cielo.sales.length} sales at the acquirer, of which ${cielo.standing().length} stand.`,
  );
  say(`What waits for a person is at ${stage.url}/console/recovery`);
}
