import { openCases } from '../../cases/cases.ts';
import type { CaseKind } from '../../cases/kind.ts';
import { createReporter } from '../../cases/reporter.ts';
import type { Context } from '../../platform/context.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish, inWords } from '../../platform/message.ts';
import { requestPoll } from '../../work/scheduled-tasks.ts';
import { WEBHOOK } from '../messages.ts';

interface WebhookRefusal {
  status: number;
  reason: Message;
}

export const WEBHOOK_REFUSED: CaseKind<WebhookRefusal> = {
  name: 'webhook-refused',
  gravity: 'urgent',
  audience: 'orders',
  words: (language, _, { status, reason }) => ({
    title: language.say('A webhook from PIED was refused', 'Um webhook da PIED foi recusado'),
    happened: language.say(
      `A webhook with the right secret got HTTP ${status}, and was not kept: ${inEnglish(reason)} Vigia asked for a poll, which brings its order if PIED_API_TOKEN is set.`,
      `Um webhook com o segredo certo recebeu HTTP ${status}, e não foi guardado: ${inWords(language, reason)} O Vigia pediu uma consulta, que traz o pedido se PIED_API_TOKEN estiver definido.`,
    ),
    toDo: language.say(
      "Check in PIED's dashboard that the webhook is still on, and that its latest orders are here. Then close this case.",
      'Confira no painel da PIED se o webhook continua ligado, e se os últimos pedidos estão aqui. Depois feche este caso.',
    ),
    page: '/orders',
  }),
  subjectInPortuguese: () => 'PIED',
  runbook: {
    section: 'pied',
    english: {
      means: 'A webhook was too large, was cut short or came in a flood. Vigia polls for its order',
      toDo: "Check in PIED's dashboard that the webhook is still on",
      closes: 'by hand',
    },
    portuguese: [
      'Um webhook legítimo não foi guardado, porque era grande demais, chegou cortado ou veio junto com muitos outros. O Vigia busca o pedido por consulta.',
      'Confira no painel da PIED se o webhook continua ligado, e em **Pedidos** se os últimos pedidos chegaram. Depois clique em **Fechar caso**.',
    ],
  },
  examples: {
    subject: 'pied',
    details: [{ status: 413, reason: WEBHOOK.tooLarge({ limit: 1_048_576 }) }],
  },
};

/** For a webhook that was refused, or is only in Redis: only a poll can bring its order. A `refusal` also opens a case. */
export function createLossReporter(ctx: Context): (refusal?: WebhookRefusal) => void {
  return createReporter<WebhookRefusal>(ctx, async (tx, details) => {
    await requestPoll(tx);
    if (details) await openCases(tx, [{ kind: WEBHOOK_REFUSED, subject: 'pied', details }]);
  });
}
