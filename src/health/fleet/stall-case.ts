import { type CaseKind, EXAMPLE_TIME, type Words } from '../../cases/kind.ts';
import { STORE } from '../../platform/failure.ts';
import type { Language } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';
import { inWords } from '../../platform/message.ts';
import { standstillWords } from '../../work/standstill-words.ts';

/** Why work stands still. `names` are roles, queues or processes, by the cause. */
export interface Stall {
  cause: 'postgres' | 'redis' | 'clock' | 'roles' | 'queues' | 'sweep';
  names: string[];
  problem: Message | null;
  /** Those of the queues that are paused. */
  paused?: string[];
  since: string;
}

const PARTS = new Map(
  Object.entries({ postgres: 'Postgres', redis: 'Redis', clock: 'relógio', sweep: 'varredura' }),
);

export const FLEET_STALLED: CaseKind<Stall> = {
  name: 'fleet-stalled',
  gravity: 'grave',
  audience: 'fleet',
  words: (language, _, stall) => {
    const { say, time } = language;
    const { title, happened, toDo } = wordsOf(language, stall);
    const since = say(`Noticed at ${time(stall.since)}.`, `Percebido em ${time(stall.since)}.`);
    const problem = stall.problem && `${say('The error', 'O erro')}: ${inWords(language, stall.problem)}`;
    return {
      title,
      happened: [happened, since, problem].filter(Boolean).join(' '),
      toDo,
      ended: say(
        `The trouble noticed at ${time(stall.since)} is over. What was waiting goes on by itself.`,
        `O problema percebido em ${time(stall.since)} acabou. O que aguardava segue sozinho.`,
      ),
      page: '',
    };
  },
  subjectInPortuguese: (subject) =>
    PARTS.get(subject) ??
    (subject.startsWith('queue ') ? subject.replace('queue', 'fila') : `papel ${subject}`),
  runbook: {
    section: 'fleet',
    english: {
      means: 'The case names [what has stopped](deployment.md#what-it-notices)',
      toDo: 'Bring that store back, start that role, resume that queue or set that clock. Nothing else needs a restart. While Postgres is down, do not empty Redis, which holds the new webhooks',
      closes: 'by itself',
    },
    portuguese: [
      '[Uma parte do Vigia parou](deployment.md#what-it-notices), e o título diz qual. O trabalho fica guardado e segue quando a causa é corrigida, sem que seja preciso reiniciar mais nada. O caso fecha sozinho.',
      '| Título | Equipe técnica |',
      '| --- | --- |',
      '| **Parte dos processos não está rodando** | Inicie um processo com cada papel citado no caso |',
      '| **O Vigia não consegue gravar no Postgres** | Restabeleça o Postgres. Não esvazie o Redis enquanto isso, pois os webhooks novos estão só nele |',
      '| **O Vigia não consegue gravar no Redis** | Restabeleça o Redis, ou dê a ele mais memória ou conexões |',
      '| **Fila pausada**, **Filas pausadas** | Retome as filas citadas, em **Filas** |',
      '| **Nenhum processo está pegando tarefas** | Leia o log do processo que atende à fila citada, e reinicie-o |',
      '| **A varredura não está terminando** | Leia o log do `scheduler`, e reinicie-o |',
      '| **O relógio de um processo está errado** | Acerte o relógio dessa máquina, ou o do Postgres |',
    ],
  },
  examples: {
    subject: 'sweep',
    details: [
      ...(['roles', 'postgres', 'redis', 'clock', 'queues', 'sweep'] as const).map((cause) => ({ cause })),
      { cause: 'queues' as const, paused: ['pied'] },
    ].map((form) => ({
      ...form,
      names: ['pied'],
      problem: STORE.timedOut({ ms: 2000 }),
      since: EXAMPLE_TIME,
    })),
  },
};

type StallWords = Pick<Words, 'title' | 'happened' | 'toDo'>;

function wordsOf(language: Language, stall: Stall): StallWords {
  const { say } = language;
  const { cause, names } = stall;
  const listed = names.join(', ');
  switch (cause) {
    case 'postgres':
      return {
        title: say('Vigia cannot write to Postgres', 'O Vigia não consegue gravar no Postgres'),
        happened: say(
          `Postgres takes no writes from ${listed}. While that is so for the fleet, no order moves, payments get 503, and webhooks wait in Redis.`,
          `O Postgres não aceita gravações de ${listed}. Enquanto isso valer para todos, nenhum pedido anda, pagamentos recebem 503, e os webhooks aguardam no Redis.`,
        ),
        toDo: say(
          'Bring Postgres back, or make it writable. Do not empty Redis meanwhile. Vigia reconnects by itself.',
          'Restabeleça o Postgres, ou libere a gravação. Não esvazie o Redis enquanto isso. O Vigia reconecta sozinho.',
        ),
      };
    case 'redis':
      return {
        title: say('Vigia cannot write to Redis', 'O Vigia não consegue gravar no Redis'),
        happened: say(
          `Redis takes no writes from ${listed}, so their jobs stand still. Webhooks are still stored, and payment deadlines still pass.`,
          `O Redis não aceita gravações de ${listed}, então as tarefas deles estão paradas. Os webhooks continuam sendo guardados, e os prazos dos pagamentos continuam valendo.`,
        ),
        toDo: say(
          'Bring Redis back, or give it room for more memory or clients. Vigia reconnects by itself.',
          'Restabeleça o Redis, ou dê a ele mais memória ou conexões. O Vigia reconecta sozinho.',
        ),
      };
    case 'clock':
      return {
        title: say("A process's clock is wrong", 'O relógio de um processo está errado'),
        happened: say(
          `The clock of ${listed} is more than a minute from that of Postgres, so it takes no jobs.`,
          `O relógio de ${listed} difere em mais de um minuto do relógio do Postgres, então ele não pega tarefas.`,
        ),
        toDo: say(
          "Correct that machine's clock, or that of Postgres.",
          'Acerte o relógio dessa máquina, ou o do Postgres.',
        ),
      };
    case 'roles':
      return {
        title: say('Part of the fleet is not running', 'Parte dos processos não está rodando'),
        happened: say(
          `No process is running for: ${listed}. Their work is kept, and waits.`,
          `Não há processo rodando para: ${listed}. O trabalho deles está guardado, e aguarda.`,
        ),
        toDo: say(
          'Start a worker with each of those roles. If one keeps exiting, its log says why.',
          'Inicie um processo com cada um desses papéis. Se algum vive caindo, o log dele diz por quê.',
        ),
      };
    case 'queues':
      return queueWords(language, stall);
    case 'sweep':
      return {
        title: say('The sweep is not finishing', 'A varredura não está terminando'),
        happened: say(
          'Six sweeps in a row were missed or failed, so lost jobs may not be made up for, and late orders may open no case.',
          'Seis varreduras seguidas não rodaram ou falharam, então tarefas perdidas podem não ser repostas, e pedidos atrasados podem não abrir caso.',
        ),
        toDo: say("Read the scheduler's log, and restart it.", 'Leia o log do scheduler, e reinicie-o.'),
      };
  }
}

function queueWords(language: Language, { names, paused = [] }: Stall): StallWords {
  const { say } = language;
  const untaken = names.filter((name) => !paused.includes(name)).join(', ');
  const pausedNow = names.filter((name) => paused.includes(name));
  const pause = pausedNow.length > 0 && standstillWords(language, { cause: 'paused', names: pausedNow });
  if (pause && !untaken) {
    const waits = say('The work is kept, and waits.', 'O trabalho está guardado, e aguarda.');
    return { title: pause.label, happened: `${pause.happened} ${waits}`, toDo: pause.toDo };
  }
  const happened = say(
    `Work is overdue, and is not getting done, in: ${untaken}.`,
    `Há trabalho atrasado, que não está sendo feito, em: ${untaken}.`,
  );
  const toDo = say(
    `Read the log of the worker for ${untaken}, and restart that worker.`,
    `Leia o log do processo de ${untaken}, e reinicie-o.`,
  );
  return {
    title: say('No worker is taking jobs', 'Nenhum processo está pegando tarefas'),
    happened: pause ? `${pause.happened} ${happened}` : happened,
    toDo: pause ? `${pause.toDo} ${toDo}` : toDo,
  };
}
