import { setTimeout as sleep } from 'node:timers/promises';
import { LOST_REQUEST } from '../faults.ts';
import { replying, serve } from '../server.ts';
import { alerted, inErp, type Stage, sayLedger, until } from './story.ts';

export async function outage(stage: Stage): Promise<void> {
  const { pied, say, signal } = stage;
  const codes = ['260082900', '260083184', '260083199', '260083202'];

  await pied.webhook.send('budget.created', { name: 'Orçamento' });
  say('The network stalls. One webhook times out, and PIED switches the webhook off without a word.');
  const stalled = await serve(() => ({ ...replying(200), fault: LOST_REQUEST }));
  try {
    pied.webhook.register(stalled.url);
    await until(stage, () => pied.webhook.url === undefined);
  } finally {
    await stalled.stop();
  }

  say(
    'The network is back, but the webhook stays off. Four orders are created and paid, and PIED sends nothing.',
  );
  for (const code of codes) {
    await pied.pay(code);
    await sleep(1000, undefined, { signal });
  }
  await alerted(stage, 'webhook-silence');
  await inErp(stage, ...codes);

  say("An operator follows the alert, and registers the same URL again in PIED's dashboard.");
  pied.webhook.register(`${stage.url}/webhooks/pied`);
  await alerted(stage, 'webhook-silence', 'closed');
  sayLedger(stage, codes);
}
