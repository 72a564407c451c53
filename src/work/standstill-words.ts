import type { Language } from '../platform/language.ts';
import type { Standstill } from './standstills.ts';

interface StandstillWords {
  /** Two or three words, for a tile or a badge. */
  label: string;
  happened: string;
  toDo: string;
}

export function standstillWords({ say }: Language, { cause, names }: Standstill): StandstillWords {
  const listed = names.join(', ');
  switch (cause) {
    case 'redis':
      return {
        label: say('Waiting for Redis', 'Aguardando o Redis'),
        happened: say(
          'Redis is down or takes no writes, so no job runs.',
          'O Redis está fora do ar ou não aceita gravações, então nenhuma tarefa roda.',
        ),
        toDo: say(
          'Bring Redis back. Vigia reconnects by itself.',
          'Restabeleça o Redis. O Vigia reconecta sozinho.',
        ),
      };
    case 'no-worker':
      return {
        label: say('No worker', 'Sem processo'),
        happened: say(`No process is running for: ${listed}.`, `Não há processo rodando para: ${listed}.`),
        toDo: say(
          'Start a worker with each of those roles.',
          'Inicie um processo com cada um desses papéis.',
        ),
      };
    case 'clock':
      return {
        label: say('Wrong clock', 'Relógio errado'),
        happened: say(
          `The worker for ${listed} has a wrong clock, so it takes no jobs.`,
          `O processo de ${listed} está com o relógio errado, então não pega tarefas.`,
        ),
        toDo: say("Correct that machine's clock.", 'Acerte o relógio dessa máquina.'),
      };
    case 'paused':
      return names.length === 1
        ? {
            label: say('Queue paused', 'Fila pausada'),
            happened: say(`The queue ${listed} is paused.`, `A fila ${listed} está pausada.`),
            toDo: say('Resume it under Queues.', 'Retome-a em Filas.'),
          }
        : {
            label: say('Queues paused', 'Filas pausadas'),
            happened: say(`These queues are paused: ${listed}.`, `Estas filas estão pausadas: ${listed}.`),
            toDo: say('Resume them under Queues.', 'Retome-as em Filas.'),
          };
  }
}
