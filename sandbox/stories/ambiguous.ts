import { randomUUID } from 'node:crypto';
import { SHOP_TOKEN } from '../world.ts';
import { type Stage, until } from './story.ts';

interface Answer {
  id: string;
  message: string;
  detail: string;
}

export async function ambiguous(stage: Stage): Promise<void> {
  const { cielo, shop, say } = stage;

  async function pay(purchaseId: string, token: string): Promise<Answer> {
    const response = await fetch(`${stage.url}/v1/payments`, {
      method: 'POST',
      headers: { authorization: `Bearer ${SHOP_TOKEN}`, 'idempotency-key': randomUUID() },
      body: JSON.stringify({
        purchaseId,
        amountCents: 129_900,
        customer: { name: 'Cliente Exemplo' },
        card: { token, brand: 'Visa' },
      }),
    });
    return (await response.json()) as Answer;
  }

  const reaches = ({ id }: Answer, state: string): Promise<void> =>
    until(stage, () => shop.received.some(({ json }) => json.data.id === id && json.data.state === state));

  say("A card is charged, and the acquirer's answer is lost.");
  const lost = await pay('cart-1', 'lost-answer');
  say(`The customer sees: "${lost.message}"`);
  say(`They pay again all the same, and the shop gets a 409: "${(await pay('cart-1', 'approved')).detail}"`);
  await reaches(lost, 'confirmed');

  say("Another sale is charged, its answer is lost, and the acquirer's queries lag far behind.");
  cielo.indexLag = Infinity;
  const late = await pay('cart-2', 'lost-answer');
  await reaches(late, 'declined');
  cielo.indexLag = 0;
  say('Every query said "not found", so the customer is told to try again, and does.');
  await reaches(await pay('cart-2', 'approved'), 'confirmed');
  say('Vigia keeps watching the first request, and its charge turns up.');
  for (const sale of cielo.sales) sale.visibleAt = 0;
  await reaches(late, 'refunded');

  say(
    `Two purchases; ${cielo.sales.length} sales at the acquirer, of which ${cielo.standing().length} stand.`,
  );
}
