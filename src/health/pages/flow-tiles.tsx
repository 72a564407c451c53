import type { ComponentChildren, VNode } from 'preact';
import type { Flow } from '../../calls/breaker.ts';
import type { HoldStanding } from '../../cases/holds.ts';
import { HoldActions } from '../../cases/pages/holds.tsx';
import { DISPATCH_HOLD } from '../../orders/hold.ts';
import type { Tone } from '../../platform/history/labels.ts';
import { inWords } from '../../platform/message.ts';
import { excerpt } from '../../platform/text.ts';
import { link, useVisit, type Visit } from '../../ui/page.ts';
import { Tile } from '../../ui/parts.tsx';
import { standstillWords } from '../../work/standstill-words.ts';
import type { Standstill } from '../../work/standstills.ts';
import type { CallFailure } from '../call-health.ts';

/** All that is known of one kind of outside call. Its tile is green only if none of it is bad. */
interface CallStanding {
  flow: Flow | 'waiting';
  standstill: Standstill | undefined;
  /** Whether a monitor reports trouble with the system that is called. */
  hasTrouble: boolean;
  failure: CallFailure | undefined;
}

function headlineOf(
  visit: Visit,
  { flow, standstill, hasTrouble, failure }: CallStanding,
  down: string,
): [string, Tone] {
  const { say } = visit;
  if (flow === 'held') return [say('On hold', 'Suspenso'), 'warn'];
  if (standstill) return [standstillWords(visit, standstill).label, 'bad'];
  if (flow === 'waiting') return [say('Waiting for queries', 'Aguardando consultas'), 'bad'];
  if (hasTrouble) return [down, 'bad'];
  if (failure) return [say('Calls are failing', 'Chamadas falhando'), 'warn'];
  if (flow === 'probing') return [say('Slowed down', 'Em ritmo lento'), 'warn'];
  if (flow === 'paused') return [say('Asked to wait', 'Aguardando a vez'), 'warn'];
  return [say('Running', 'Ativo'), 'good'];
}

interface FlowTileProps {
  title: string;
  standing: CallStanding;
  /** The headline while that trouble lasts. */
  down: string;
  children?: ComponentChildren;
}

function FlowTile({ title, standing, down, children }: FlowTileProps): VNode {
  const visit = useVisit();
  const { say } = visit;
  const { standstill, failure } = standing;
  const [value, tone] = headlineOf(visit, standing, down);
  return (
    <Tile title={title} value={value} tone={tone}>
      {standstill && <p>{standstillWords(visit, standstill).happened}</p>}
      {failure && (
        <p>
          {failure.answer
            ? `${say('Last attempt', 'Última tentativa')}: ${excerpt(inWords(visit, failure.answer), 160)}`
            : say('The last call got no clear answer.', 'A última chamada ficou sem resposta clara.')}
        </p>
      )}
      {children}
    </Tile>
  );
}

interface DispatchTileProps {
  standing: CallStanding;
  hold: HoldStanding;
  queued: number;
}

export function DispatchTile({ standing, hold, queued }: DispatchTileProps): VNode {
  const { say, number, settings } = useVisit();
  const title = say('Dispatch', 'Envio ao ERP');
  const body = (
    <>
      <p>
        <a href={link('/orders', { state: 'queued' })}>
          {say(`${number(queued)} in the queue`, `${number(queued)} na fila`)}
        </a>
      </p>
      <HoldActions hold={DISPATCH_HOLD} standing={hold} />
    </>
  );
  return settings.has.erp ? (
    <FlowTile title={title} standing={standing} down={say('The ERP is failing', 'O ERP está falhando')}>
      {body}
    </FlowTile>
  ) : (
    <Tile title={title} value={say('No ERP set', 'Sem ERP')} tone="warn">
      {body}
    </Tile>
  );
}

export function SalesTile({ standing }: { standing: CallStanding }): VNode {
  const { say } = useVisit();
  return (
    <FlowTile
      title={say('Card payments', 'Pagamentos com cartão')}
      standing={standing}
      down={say('The acquirer is failing', 'O adquirente está falhando')}
    >
      <p>
        <a href={link('/payments')}>{say('See the payments', 'Ver os pagamentos')}</a>
      </p>
    </FlowTile>
  );
}
