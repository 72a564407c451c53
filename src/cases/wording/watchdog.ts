import { listSome, type Voice } from '../../core/messages.ts';
import type { CaseDetails } from '../kinds.ts';
import type { Wording } from './wording.ts';

type Silence = CaseDetails['webhook-silence'];

function whatShowsIt({ say, time }: Voice, { why, evidence }: Silence): string {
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

function closingNotice(
  voice: Voice,
  { at, caughtUp, recovered, stranded }: NonNullable<Silence['ending']>,
): string {
  const { say, time } = voice;
  const list = (codes: string[]): string => listSome(voice, codes, 100) || say('none', 'nenhum');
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

export const watchdogWording: Wording<'webhook-silence' | 'poll-failing' | 'filter-ignored'> = {
  'webhook-silence': (voice, _, silence) => {
    const { say, time } = voice;
    const since = time(silence.since);
    return {
      title: say("PIED's webhook has gone silent", 'O webhook da PIED ficou em silêncio'),
      happened: [
        silence.everHeard
          ? say(`The last webhook came at ${since}.`, `O último webhook chegou em ${since}.`)
          : say(
              `No webhook has come since Vigia first started, at ${since}.`,
              `Nenhum webhook chegou desde que o Vigia começou, em ${since}.`,
            ),
        whatShowsIt(voice, silence),
        say(
          'PIED switches the webhook off after a timeout or a 404, and will not resend what was missed.',
          'A PIED desativa o webhook após um timeout ou um 404, e não reenvia o que se perdeu.',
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
        "Re-register the webhook in PIED's dashboard, with the same URL. Mark an order as entered before typing it in.",
        'Recadastre o webhook no painel da PIED, com a mesma URL. Marque um pedido como digitado antes de digitá-lo.',
      ),
      ended: silence.ending && closingNotice(voice, silence.ending),
      page: '',
    };
  },

  'poll-failing': ({ say }, _, { reason }) => ({
    title: say('Polling PIED keeps failing', 'A consulta à PIED continua falhando'),
    happened: say(
      `The poll cannot finish: ${reason}. It keeps its place and tries again. Until it finishes, an order whose webhook was missed stays unseen.`,
      `A consulta não consegue terminar: ${reason}. Ela guarda a posição e tenta de novo. Até terminar, um pedido cujo webhook se perdeu não aparece.`,
    ),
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
