import { type Language, listSome } from '../../platform/language.ts';
import { inWords } from '../../platform/messages/translate.ts';
import { msBetween } from '../../platform/time.ts';
import { standstillWords } from '../../work/standstill-words.ts';
import type { CaseDetails } from '../kinds.ts';
import { lastAnswer, type Wording, type Words } from './types.ts';

type Silence = CaseDetails['webhook-silence'];
type Ending = NonNullable<Silence['ending']>;

const ORDER_EVENTS = 'order.created, order.updated';

function whatShowsIt({ say, time }: Language, { why, evidence }: Silence): string {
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

function pastSilence(language: Language, { since, onlyOrders }: Silence, ending: Ending): Words {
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

function lastHeard({ say, time }: Language, silence: Silence): string {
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

function presentSilence(language: Language, silence: Silence): Words {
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
      `Mark an order as entered before typing it in. This case ends with the next ${webhook}, and comes back if it is closed sooner.`,
      `Marque um pedido como digitado antes de digitá-lo. Este caso termina com o próximo ${webhook}, e volta se for fechado antes.`,
    ),
  ];
  return {
    title: silenceTitle(language, onlyOrders),
    happened: happened.filter(Boolean).join(' '),
    toDo: toDo.join(' '),
    page: '',
  };
}

function whyPollFails(language: Language, details: CaseDetails['poll-failing']): string {
  const { say } = language;
  const { reason = '', standstill, isEndless } = details;
  if (isEndless) return say('it has been reading for half a day.', 'ela está lendo há meio dia.');
  if (!standstill) return `${inWords(language, reason)}.`;
  const unread = say('nothing is reading its pages.', 'nada está lendo as páginas dela.');
  return standstill === 'unknown' ? unread : `${unread} ${standstillWords(language, standstill).happened}`;
}

export const watchdogWording: Wording<
  'webhook-silence' | 'poll-failing' | 'pied-unreachable' | 'filter-ignored'
> = {
  'webhook-silence': (language, _, silence) =>
    silence.ending ? pastSilence(language, silence, silence.ending) : presentSilence(language, silence),

  'poll-failing': (language, _, details) => {
    const { say } = language;
    const why = whyPollFails(language, details);
    return {
      title: say('Polling PIED keeps failing', 'A consulta à PIED continua falhando'),
      happened: say(
        `The poll cannot finish: ${why} It keeps its place and tries again. Until it finishes, an order whose webhook was missed stays unseen.`,
        `A consulta não consegue terminar: ${why} Ela guarda a posição e tenta de novo. Até terminar, um pedido cujo webhook se perdeu não aparece.`,
      ),
      toDo:
        typeof details.standstill === 'object'
          ? standstillWords(language, details.standstill).toDo
          : say(
              'Run vigia doctor, mend the cause, and poll now.',
              'Rode vigia doctor, corrija a causa e consulte agora.',
            ),
      page: '',
    };
  },

  'pied-unreachable': ({ say }, _, { answer, unanswered }) => ({
    title: say("PIED's API is not answering", 'A API da PIED não está respondendo'),
    happened:
      say(
        `${unanswered} requests in a row for an order failed. A paid order waits until PIED gives it in full.`,
        `${unanswered} buscas de pedido seguidas falharam. Um pedido pago aguarda até a PIED entregá-lo completo.`,
      ) + lastAnswer({ say }, answer),
    toDo: say(
      'Run vigia doctor, mend the cause, and poll now.',
      'Rode vigia doctor, corrija a causa e consulte agora.',
    ),
    page: '',
  }),

  'filter-ignored': ({ say }, filter) => ({
    title: say('PIED ignores a filter', 'A PIED ignora um filtro'),
    happened:
      filter === 'code'
        ? say(
            'Asked for one order by its code, PIED listed others. Paid orders wait for the next poll to complete them.',
            'Ao pedir um pedido pelo código, a PIED listou outros. Os pedidos pagos esperam a próxima consulta para ficar completos.',
          )
        : say(
            `Asked for recent changes with ${filter}, PIED listed old orders too. Nothing is lost, but each poll reads them all and may take hours.`,
            `Ao pedir mudanças recentes com ${filter}, a PIED listou também pedidos antigos. Nada se perde, mas cada consulta lê todos e pode levar horas.`,
          ),
    toDo: say(
      "Point PIED_API_URL at PIED's v1, or ask PIED which filters this version takes.",
      'Aponte PIED_API_URL para a v1 da PIED, ou pergunte à PIED quais filtros esta versão aceita.',
    ),
    page: '',
  }),
};
