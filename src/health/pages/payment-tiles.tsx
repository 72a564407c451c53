import type { VNode } from 'preact';
import { SECOND } from '../../platform/time.ts';
import { useVisit } from '../../ui/page.ts';
import { Tile } from '../../ui/parts.tsx';
import type { Status } from '../status.ts';

export function PaymentTiles({ measures }: { measures: Status['payments'] }): VNode {
  const { say, number, duration, settings } = useVisit();
  const {
    ambiguousOpen,
    oldestAmbiguousSeconds,
    autoResolutionRate: rate,
    duplicates,
    divergences,
  } = measures;
  const [oldest, deadline] = [oldestAmbiguousSeconds * SECOND, settings.payments.deadline];
  const none = <p>{say('Target: none in 30 days', 'Meta: nenhuma em 30 dias')}</p>;
  return (
    <>
      <Tile
        title={say('Payments unknown now', 'Pagamentos sem resultado')}
        value={number(ambiguousOpen)}
        tone={oldest > deadline ? 'bad' : ambiguousOpen > 0 ? 'warn' : 'good'}
      >
        <p>
          {ambiguousOpen > 0 &&
            say(`The oldest for ${duration(oldest)}. `, `O mais antigo há ${duration(oldest)}. `)}
          {say(`Target: none past ${duration(deadline)}`, `Meta: nenhum acima de ${duration(deadline)}`)}
        </p>
      </Tile>
      <Tile
        title={say('Settled by asking', 'Resolvidos por consulta')}
        value={rate === null ? '–' : `${number(Math.floor(1000 * rate) / 10)}%`}
        tone={rate === null ? undefined : rate > 0.99 ? 'good' : 'bad'}
      >
        <p>{say('Target: above 99% in 30 days', 'Meta: acima de 99% em 30 dias')}</p>
      </Tile>
      <Tile
        title={say('Duplicate charges', 'Cobranças duplicadas')}
        value={number(duplicates)}
        tone={duplicates > 0 ? 'bad' : 'good'}
      >
        {none}
      </Tile>
      <Tile
        title={say('Statement divergences', 'Divergências de extrato')}
        value={number(divergences)}
        tone={divergences > 0 ? 'warn' : 'good'}
      >
        {none}
      </Tile>
    </>
  );
}
