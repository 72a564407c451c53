import type { VNode } from 'preact';
import { type QueueName, ROLE_QUEUES, type RoleName } from '../../../queues/names.ts';
import { isFar } from '../../platform/clock.ts';
import { useVisit } from '../../ui/page.ts';
import { Card, type Column, Table, Time } from '../../ui/parts.tsx';
import type { LiveProcess } from '../../work/processes.ts';
import { standstillWords } from '../../work/standstill-words.ts';
import { type Standstills, standstillsIn } from '../../work/standstills.ts';

interface ProcessesProps {
  processes: LiveProcess[];
  standstills: Standstills;
}

export function Processes({ processes, standstills }: ProcessesProps): VNode {
  const visit = useVisit();
  const { say, number } = visit;

  function standingOf({ roles, redisProblem, clockSkewMs, droppedLogLines }: LiveProcess): VNode {
    // A process reports every ten seconds, and knows nothing of a pause.
    const queues = roles.flatMap((role): readonly QueueName[] => ROLE_QUEUES[role as RoleName] ?? []);
    const standstill = standstillsIn(standstills, queues).find(({ cause }) => cause !== 'no-worker');
    const trouble =
      (redisProblem && say('Cannot write to Redis', 'Não grava no Redis')) ||
      (isFar(clockSkewMs) && say('Its clock is wrong', 'Relógio errado')) ||
      (standstill && standstillWords(visit, standstill).label) ||
      (droppedLogLines > 0 &&
        say(
          `Dropped ${number(droppedLogLines)} log lines`,
          `Descartou ${number(droppedLogLines)} linhas de log`,
        ));
    return <span class={`badge ${trouble ? 'bad' : 'good'}`}>{trouble || say('Running', 'Ativo')}</span>;
  }

  const columns: Column<LiveProcess>[] = [
    [say('Roles', 'Papéis'), ({ roles }) => roles.join(', ')],
    [say('Machine', 'Máquina'), ({ host }) => host],
    [say('Release', 'Versão'), ({ release }) => release],
    [say('State', 'Estado'), standingOf],
    [say('Last job', 'Última tarefa'), ({ lastJobAt }) => <Time at={lastJobAt} />, 'number'],
  ];
  return (
    <Card title={say('Processes', 'Processos')}>
      <Table
        rows={processes}
        columns={columns}
        empty={say('None has reported yet.', 'Nenhum deu sinal ainda.')}
      />
    </Card>
  );
}
