import { UNKNOWN_SKU } from '../erp.ts';
import { LOST_ANSWER } from '../faults.ts';
import { product, selling } from '../pied/orders.ts';
import { alerted, inErp, type Stage, sayLedger, until } from './story.ts';

export async function orders(stage: Stage): Promise<void> {
  const { pied, erp, say } = stage;
  const [plain, repeated, unanswered, refused] = ['260090001', '260090002', '260090003', '260090004'];

  say(`Order ${plain} is created in PIED, and then paid.`);
  await pied.save(plain);
  await pied.pay(plain);
  await inErp(stage, plain);

  say(`Order ${repeated} is already paid when first seen, and its webhook fires five times.`);
  await Promise.all(Array.from({ length: 5 }, () => pied.pay(repeated)));
  await inErp(stage, repeated);

  say(`The ERP inserts order ${unanswered} and its answer is lost. Vigia asks, and does not send again.`);
  erp.inserts.plan(unanswered, LOST_ANSWER);
  await pied.pay(unanswered);
  await until(stage, () => erp.calls.filter(({ code }) => code === unanswered).length > 2);

  say(`Order ${refused} holds a product that the ERP does not know.`);
  await pied.pay(refused, selling(product(UNKNOWN_SKU, 'Inversor fora de linha', 1, 3900)));
  await alerted(stage, 'order-rejected');

  sayLedger(stage, [plain, repeated, unanswered, refused]);
  say(`The refused order is under Failed at ${stage.url}/queues/queue/dispatch?status=failed`);
}
