import { hasBeen, pay, type Stage } from './story.ts';

export async function ambiguous(stage: Stage): Promise<void> {
  const { cielo, say } = stage;

  say("A card is charged, and the acquirer's answer is lost.");
  const lost = await pay(stage, 'cart-1', 'lost-answer');
  say(`The customer sees: "${lost.message}"`);
  say(
    `They pay again all the same, and the shop gets a 409: "${(await pay(stage, 'cart-1', 'approved')).detail}"`,
  );
  await hasBeen(stage, lost, 'confirmed');

  say("Another sale is charged, its answer is lost, and the acquirer's queries lag far behind.");
  cielo.indexLag = Infinity;
  const late = await pay(stage, 'cart-2', 'lost-answer');
  await hasBeen(stage, late, 'declined');
  cielo.indexLag = 0;
  say('Every query said "not found", so the customer is told to try again, and does.');
  await hasBeen(stage, await pay(stage, 'cart-2', 'approved'), 'confirmed');
  say('Vigia keeps watching the first request, and its charge turns up.');
  for (const sale of cielo.sales) sale.visibleAt = 0;
  await hasBeen(stage, late, 'refunded');

  say(
    `Two purchases; ${cielo.sales.length} sales at the acquirer, of which ${cielo.standing().length} stand.`,
  );
}
