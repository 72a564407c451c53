import { type CaseKind, EXAMPLE_TIME, type Words } from '../../cases/kind.ts';
import { type Language, listSome } from '../../platform/language.ts';
import { msBetween } from '../../platform/time.ts';
import { EXAMPLE_CODE } from '../cases/shared.ts';
import { pollButtons } from '../intake/poll-button.ts';

export interface SilenceDetails {
  since: string;
  everHeard: boolean;
  polls: boolean;
  why: 'business' | 'weekday' | 'evidence';
  /** With `after`, the change is only known to lie between that and `at`. */
  evidence?: { code: string; at: string; after?: string };
  /** Other webhooks still came, and `since` is of those about orders. */
  onlyOrders?: boolean;
  /** When the first silence began, if the webhook came back and stopped again under this case. */
  firstSince?: string;
  /** It was closed by hand while the silence went on. */
  cameBack?: { closedBy: string; closedAt: string };
  ending?: { at: string; caughtUp: boolean; recovered: string[]; stranded: string[] };
}

export const WEBHOOK_SILENCE: CaseKind<SilenceDetails> = {
  name: 'webhook-silence',
  gravity: 'grave',
  audience: 'orders',
  words: (language, _, silence) =>
    silence.ending ? pastSilence(language, silence, silence.ending) : presentSilence(language, silence),
  buttons: ({ visit, close }) => [...pollButtons(visit), close],
  runbook: {
    section: 'pied',
    english: {
      means:
        'PIED has probably switched the webhook off. If `PIED_API_TOKEN` is set, Vigia polls meanwhile. With the second title, only the webhooks about orders are missing',
      toDo: "Register the same URL again in PIED's dashboard, including `order.created` and `order.updated`. If that does not help, check that `/readyz` answers from outside and that the secret matches",
      closes: 'five minutes after those webhooks return',
    },
    portuguese: [
      'A PIED provavelmente desativou o webhook, o que ela faz sem avisar. Enquanto isso, o Vigia [busca os pedidos por consulta](../orders/delivery.md), e eles continuam indo para o ERP. Se ele não puder fazer isso, por falta de `PIED_API_TOKEN`, o alerta avisa.',
      'Recadastre o webhook no painel da PIED, com a mesma URL. O caso fecha sozinho depois do próximo webhook, e o aviso lista os pedidos recuperados.',
      'Com o título **Os webhooks de pedidos da PIED pararam**, outros avisos continuam chegando, mas os de pedidos não. Recadastre o webhook para `order.created` e `order.updated`. Nessa situação, o caso só fecha depois do próximo webhook de pedido.',
      '**Equipe técnica:** se recadastrar não resolver, confira se `/readyz` responde de fora da rede e se o segredo é o mesmo nos dois lados.',
    ],
  },
  examples: {
    subject: 'webhook',
    details: [
      { since: EXAMPLE_TIME, everHeard: true, polls: true, why: 'business' },
      { since: EXAMPLE_TIME, everHeard: false, polls: false, why: 'weekday' },
      {
        since: EXAMPLE_TIME,
        everHeard: true,
        polls: true,
        why: 'evidence',
        evidence: { code: EXAMPLE_CODE, at: EXAMPLE_TIME },
      },
      {
        since: EXAMPLE_TIME,
        everHeard: true,
        polls: true,
        why: 'evidence',
        evidence: { code: EXAMPLE_CODE, at: EXAMPLE_TIME, after: EXAMPLE_TIME },
        onlyOrders: true,
      },
      {
        since: EXAMPLE_TIME,
        everHeard: true,
        polls: true,
        why: 'business',
        ending: { at: EXAMPLE_TIME, caughtUp: false, recovered: [], stranded: [EXAMPLE_CODE] },
      },
    ],
  },
};

type Ending = NonNullable<SilenceDetails['ending']>;

const ORDER_EVENTS = 'order.created, order.updated';

function presentSilence(language: Language, silence: SilenceDetails): Words {
  const { say, time } = language;
  const { cameBack, onlyOrders } = silence;
  const webhook = missed(language, onlyOrders);
  const happened = [
    cameBack &&
      say(
        `${cameBack.closedBy} closed this case at ${time(cameBack.closedAt)}, and still no ${webhook} has come.`,
        `${cameBack.closedBy} fechou este caso em ${time(cameBack.closedAt)}, e ainda não chegou nenhum ${webhook}.`,
      ),
    lastHeard(language, silence),
    whatShowsIt(language, silence),
    say(
      'PIED switches the webhook off after a timeout or a 404, and will not resend what was missed.',
      'A PIED desativa o webhook após uma demora na resposta ou um 404, e não reenvia o que se perdeu.',
    ),
    silence.polls
      ? say(
          'Vigia is recovering those orders by poll.',
          'O Vigia está recuperando esses pedidos por consulta.',
        )
      : say(
          'Without PIED_API_TOKEN, Vigia cannot recover those orders by poll.',
          'Sem PIED_API_TOKEN, o Vigia não pode recuperar esses pedidos por consulta.',
        ),
  ];
  const toDo = [
    onlyOrders
      ? say(
          `In PIED's dashboard, register the webhook for orders (${ORDER_EVENTS}) again, with the same URL.`,
          `No painel da PIED, recadastre o webhook de pedidos (${ORDER_EVENTS}), com a mesma URL.`,
        )
      : say(
          "Re-register the webhook in PIED's dashboard, with the same URL.",
          'Recadastre o webhook no painel da PIED, com a mesma URL.',
        ),
    say(
      `Mark an order as entered before typing it in. This case ends after the next ${webhook}, and comes back if it is closed sooner.`,
      `Marque um pedido como digitado antes de digitá-lo. Este caso termina depois do próximo ${webhook}, e volta se for fechado antes.`,
    ),
  ];
  return {
    title: silenceTitle(language, onlyOrders),
    happened: happened.filter(Boolean).join(' '),
    toDo: toDo.join(' '),
    page: '',
  };
}

function pastSilence(language: Language, { since, onlyOrders }: SilenceDetails, ending: Ending): Words {
  const { say, time, duration } = language;
  const lasted = duration(msBetween(new Date(since), new Date(ending.at)));
  return {
    title: silenceTitle(language, onlyOrders),
    happened: say(
      `No ${missed(language, onlyOrders)} came from ${time(since)} to ${time(ending.at)}, which is ${lasted}.`,
      `Nenhum ${missed(language, onlyOrders)} chegou de ${time(since)} a ${time(ending.at)}, um total de ${lasted}.`,
    ),
    toDo: ending.caughtUp
      ? say('Nothing: webhooks are back.', 'Nada: os webhooks voltaram.')
      : say(
          'Check that the orders paid in PIED in that time are here.',
          'Confira se os pedidos pagos na PIED nesse período estão aqui.',
        ),
    ended: closingNotice(language, ending),
    page: '',
  };
}

function silenceTitle({ say }: Language, onlyOrders = false): string {
  return onlyOrders
    ? say("PIED's webhooks about orders have stopped", 'Os webhooks de pedidos da PIED pararam')
    : say("PIED's webhook has gone silent", 'O webhook da PIED ficou em silêncio');
}

function missed({ say }: Language, onlyOrders = false): string {
  return onlyOrders ? say('webhook about an order', 'webhook de pedido') : 'webhook';
}

function lastHeard({ say, time }: Language, silence: SilenceDetails): string {
  const since = time(silence.since);
  if (silence.onlyOrders) {
    return say(
      `Other webhooks still come, but none about an order has come since ${since}.`,
      `Outros webhooks continuam chegando, mas nenhum de pedido chegou desde ${since}.`,
    );
  }
  return silence.everHeard
    ? say(`The last webhook came at ${since}.`, `O último webhook chegou em ${since}.`)
    : say(
        `No webhook has come since Vigia first started, at ${since}.`,
        `Nenhum webhook chegou desde que o Vigia começou, em ${since}.`,
      );
}

function whatShowsIt({ say, time }: Language, { why, evidence }: SilenceDetails): string {
  if (evidence?.after) {
    const [from, to] = [time(evidence.after), time(evidence.at)];
    return say(
      `Polls show that order ${evidence.code} changed between ${from} and ${to}, and no webhook told of it.`,
      `As consultas mostram que o pedido ${evidence.code} mudou entre ${from} e ${to}, e nenhum webhook avisou.`,
    );
  }
  if (evidence) {
    return say(
      `PIED shows that order ${evidence.code} changed at ${time(evidence.at)}, and no webhook told of it.`,
      `A PIED mostra que o pedido ${evidence.code} mudou em ${time(evidence.at)}, e nenhum webhook avisou.`,
    );
  }
  return why === 'business'
    ? say('That is past the limit for business hours.', 'Isso passa do limite em horário comercial.')
    : say('That is past the limit for business days.', 'Isso passa do limite em dias úteis.');
}

function closingNotice(language: Language, { at, caughtUp, recovered, stranded }: Ending): string {
  const { say, time } = language;
  const list = (codes: string[]): string => listSome(language, codes, 100) || say('none', 'nenhum');
  return [
    say(`Webhooks came back at ${time(at)}.`, `Os webhooks voltaram em ${time(at)}.`),
    say(
      `Paid orders recovered by poll: ${list(recovered)}.`,
      `Pedidos pagos recuperados por consulta: ${list(recovered)}.`,
    ),
    stranded.length > 0 &&
      say(
        `Found paid but not sent: ${list(stranded)}.`,
        `Encontrados pagos e não enviados: ${list(stranded)}.`,
      ),
    !caughtUp &&
      say(
        'No poll has completed since, so others may be missing.',
        'Nenhuma consulta terminou desde então, e podem faltar outros.',
      ),
  ]
    .filter(Boolean)
    .join(' ');
}
