import { type Language, listSome } from '../../platform/language.ts';
import { inWords } from '../../platform/messages.ts';
import { msBetween } from '../../platform/time.ts';
import type { CaseDetails } from '../kinds.ts';
import { standstillWords } from './standstills.ts';
import { lastAnswer, type Wording, type Words } from './wording.ts';

type Silence = CaseDetails['webhook-silence'];
type Ending = NonNullable<Silence['ending']>;

function whatShowsIt({ say, time }: Language, { why, evidence }: Silence): string {
  if (evidence) {
    return say(
      `Yet PIED shows that order ${evidence.code} changed at ${time(evidence.at)}.`,
      `Mas a PIED mostra que o pedido ${evidence.code} mudou em ${time(evidence.at)}.`,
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

function pastSilence(language: Language, since: string, ending: Ending): Words {
  const { say, time, duration } = language;
  const lasted = duration(msBetween(new Date(since), new Date(ending.at)));
  return {
    title: silenceTitle(language),
    happened: say(
      `No webhook came from ${time(since)} to ${time(ending.at)}, which is ${lasted}.`,
      `Nenhum webhook chegou de ${time(since)} a ${time(ending.at)}, um total de ${lasted}.`,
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

function silenceTitle({ say }: Language): string {
  return say("PIED's webhook has gone silent", 'O webhook da PIED ficou em silêncio');
}

function whyPollFails(language: Language, details: CaseDetails['poll-failing']): string {
  const { say } = language;
  const { reason, standstill, isEndless } = details;
  if (isEndless) return say('it has been reading for half a day.', 'ela está lendo há meio dia.');
  if (!standstill) return `${inWords(language, reason)}.`;
  const unread = say('nothing is reading its pages.', 'nada está lendo as páginas dela.');
  return standstill === 'unknown' ? unread : `${unread} ${standstillWords(language, standstill).happened}`;
}

export const watchdogWording: Wording<
  'webhook-silence' | 'poll-failing' | 'pied-unreachable' | 'filter-ignored'
> = {
  'webhook-silence': (language, _, silence) => {
    const { say, time } = language;
    if (silence.ending) return pastSilence(language, silence.since, silence.ending);
    const { cameBack } = silence;
    const since = time(silence.since);
    return {
      title: silenceTitle(language),
      happened: [
        ...(cameBack
          ? [
              say(
                `${cameBack.closedBy} closed this case at ${time(cameBack.closedAt)}, and still no webhook has come.`,
                `${cameBack.closedBy} fechou este caso em ${time(cameBack.closedAt)}, e ainda não chegou nenhum webhook.`,
              ),
            ]
          : []),
        silence.everHeard
          ? say(`The last webhook came at ${since}.`, `O último webhook chegou em ${since}.`)
          : say(
              `No webhook has come since Vigia first started, at ${since}.`,
              `Nenhum webhook chegou desde que o Vigia começou, em ${since}.`,
            ),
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
      ].join(' '),
      toDo: say(
        "Re-register the webhook in PIED's dashboard, with the same URL. Mark an order as entered before typing it in. This case ends with the next webhook, and comes back if it is closed sooner.",
        'Recadastre o webhook no painel da PIED, com a mesma URL. Marque um pedido como digitado antes de digitá-lo. Este caso termina com o próximo webhook, e volta se for fechado antes.',
      ),
      page: '',
    };
  },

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
