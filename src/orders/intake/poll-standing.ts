import type { Language } from '../../platform/language.ts';
import { inWords } from '../../platform/message.ts';
import { plus, SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { standstillWords } from '../../work/standstill-words.ts';
import { type Standstill, type Standstills, standstillsIn } from '../../work/standstills.ts';
import { lastPoll, type Poll } from './poll-store.ts';

/** How polling stands at this moment. The home page's tile and "Poll now" both tell it in the words below. */
export type PollStanding =
  | { is: 'off' | 'idle' }
  | { is: 'stopped'; standstill: Standstill }
  | { is: 'failing' | 'postponed' | 'reading'; poll: Poll };

export async function readPollStanding(ctx: Runtime, standstills: Standstills): Promise<PollStanding> {
  const { api } = ctx.systems.orderSource;
  if (!api) return { is: 'off' };
  const [standstill] = standstillsIn(standstills, ['schedule', 'pied']);
  if (standstill) return { is: 'stopped', standstill };
  const poll = await lastPoll(ctx.db, 'begun');
  if (!poll?.dueAt) return { is: 'idle' };
  if (poll.failures > 0) return { is: 'failing', poll };
  // A page that is being read is due again when its reader's lease ends. Anything later is a wait.
  return { is: poll.dueAt > plus(ctx.now(), api.timeout + 3 * SECOND) ? 'postponed' : 'reading', poll };
}

/** Nothing, while no poll is under way and one could be. */
export function pollWords(language: Language, standing: PollStanding): string {
  const { say, time } = language;
  switch (standing.is) {
    case 'idle':
      return '';
    case 'off':
      return say('There is no poll without PIED_API_TOKEN.', 'Não há consulta sem PIED_API_TOKEN.');
    case 'stopped': {
      const { happened, toDo } = standstillWords(language, standing.standstill);
      return `${say('No poll can run now.', 'Nenhuma consulta pode rodar agora.')} ${happened} ${toDo}`;
    }
    case 'failing': {
      const error = inWords(language, standing.poll.lastError ?? '');
      return say(
        `Polling is failing, and Vigia keeps trying. Last attempt: ${error}`,
        `A consulta está falhando, e o Vigia continua tentando. Última tentativa: ${error}`,
      );
    }
    case 'postponed': {
      const until = time(standing.poll.dueAt as Date);
      return say(
        `The poll waits until ${until}, because of the limit on calls to PIED.`,
        `A consulta aguarda até ${until}, por causa do limite de chamadas à PIED.`,
      );
    }
    case 'reading':
      return say(
        `A poll is under way, at page ${standing.poll.page}.`,
        `Há uma consulta em andamento, na página ${standing.poll.page}.`,
      );
  }
}
