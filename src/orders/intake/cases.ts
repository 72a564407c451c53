import type { CallTrouble } from '../../calls/breaker.ts';
import { CALL } from '../../calls/messages.ts';
import type { CaseKind } from '../../cases/kind.ts';
import { lastAnswer } from '../../cases/words.ts';
import type { Language } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import { inWords } from '../../platform/message.ts';
import { standstillWords } from '../../work/standstill-words.ts';
import type { Standstill } from '../../work/standstills.ts';
import { pollButtons } from './poll-button.ts';

/** With a `standstill` or `isEndless`, no page failed. Otherwise `reason` says how the last one did. */
export interface PollFailure {
  reason?: Message;
  standstill?: Standstill | 'unknown';
  isEndless?: boolean;
}

export const POLL_FAILING: CaseKind<PollFailure> = {
  name: 'poll-failing',
  gravity: 'urgent',
  audience: 'orders',
  words: (language, _, details) => {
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
  subjectInPortuguese: (purpose) => (purpose === 'backfill' ? 'carga histórica' : 'consulta'),
  buttons: ({ visit, close }) => [...pollButtons(visit), close],
  runbook: {
    section: 'pied',
    english: {
      means: 'Vigia cannot find orders whose webhooks were missed',
      toDo: 'Fix the cause that the case names: the token (401), the URL (404), or a missing `pied` worker. If PIED answers 429, lower `PIED_API_BUDGET`. Then poll now',
      closes: 'by itself',
    },
    portuguese: [
      'A consulta não consegue terminar, então o Vigia não vê um pedido cujo webhook se perdeu.',
      '**Equipe técnica:** corrija a causa indicada, que pode ser o token (401), a URL (404) ou a falta do processo `pied`. Se a PIED responde 429, reduza `PIED_API_BUDGET`. Depois clique em **Consultar agora**. O caso fecha sozinho.',
    ],
  },
  examples: { subject: 'poll', details: [{ reason: CALL.status({ status: 401 }) }] },
};

function whyPollFails(language: Language, details: PollFailure): string {
  const { say } = language;
  const { reason = '', standstill, isEndless } = details;
  if (isEndless) return say('it has been reading for half a day.', 'ela está lendo há meio dia.');
  if (!standstill) return `${inWords(language, reason)}.`;
  const unread = say('nothing is reading its pages.', 'nada está lendo as páginas dela.');
  return standstill === 'unknown' ? unread : `${unread} ${standstillWords(language, standstill).happened}`;
}

export const PIED_UNREACHABLE: CaseKind<CallTrouble> = {
  name: 'pied-unreachable',
  gravity: 'urgent',
  audience: 'orders',
  words: ({ say }, _, { answer, unanswered }) => ({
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
  subjectInPortuguese: () => 'PIED',
  buttons: ({ visit, close }) => [...pollButtons(visit), close],
  runbook: {
    section: 'pied',
    english: {
      means: 'Three fetches in a row failed, so paid orders are waiting',
      toDo: 'Do as for `poll-failing`',
      closes: 'five calm minutes after PIED answers',
    },
    portuguese: [
      'Três buscas de pedido seguidas falharam. Os pedidos pagos aguardam até a PIED entregar os dados completos.',
      '**Equipe técnica:** corrija a causa, como em [A consulta à PIED continua falhando](#a-consulta-à-pied-continua-falhando), e clique em **Consultar agora**. O caso fecha cinco minutos depois da próxima resposta da PIED.',
    ],
  },
  examples: {
    subject: 'pied',
    details: [{ answer: CALL.noAnswer(), unanswered: 3 }],
  },
};

export const FILTER_IGNORED: CaseKind<object> = {
  name: 'filter-ignored',
  gravity: 'routine',
  audience: 'orders',
  words: ({ say }, filter) => ({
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
  subjectInPortuguese: (filter) => (filter === 'code' ? 'filtro por código' : 'filtro por data'),
  runbook: {
    section: 'pied',
    english: {
      means:
        "PIED's API ignores the filter `code` or `lastUpdateAfter`, so fetching one order fails or polls are slow",
      toDo: 'Point `PIED_API_URL` at v1 of the API, or ask PIED which filters it accepts',
      closes: 'by itself',
    },
    portuguese: [
      'A PIED devolve pedidos que o Vigia não pediu, porque ignora o filtro `code` ou `lastUpdateAfter`. Com isso, a busca de um pedido falha, ou as consultas ficam lentas.',
      '**Equipe técnica:** aponte `PIED_API_URL` para a v1 da API, ou pergunte à PIED quais filtros ela aceita. O caso fecha sozinho.',
    ],
  },
  examples: { subject: 'code', details: [{}] },
};
