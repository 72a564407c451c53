import type { VNode } from 'preact';
import { pollButton } from '../../orders/intake/poll-button.ts';
import { type PollStanding, pollWords } from '../../orders/intake/poll-standing.ts';
import type { SilenceMeasure } from '../../orders/watchdog/silences.ts';
import type { Tone } from '../../platform/history/labels.ts';
import { msBetween } from '../../platform/time.ts';
import { Actions } from '../../ui/actions.tsx';
import { link, useVisit, type Visit } from '../../ui/page.ts';
import { Tile, Time } from '../../ui/parts.tsx';
import { standstillWords } from '../../work/standstill-words.ts';
import type { Standstill } from '../../work/standstills.ts';

function ago({ say, duration, now }: Visit, at: Date | null): string {
  if (!at) return say('None yet', 'Nenhum ainda');
  const since = duration(msBetween(at, now));
  return say(`${since} ago`, `há ${since}`);
}

interface WebhookTileProps {
  lastAt: Date | null;
  silence: SilenceMeasure;
  /** Whether the watchdog has raised its alarm, which evidence from a poll can do before any limit. */
  isSilent: boolean;
  /** What keeps stored webhooks from being processed. */
  standstill: Standstill | undefined;
}

export function WebhookTile({ lastAt, silence, isSilent, standstill }: WebhookTileProps): VNode {
  const visit = useVisit();
  const { say, duration, settings } = visit;
  const { business, weekday } = silence.used;
  const used = Math.max(business, weekday);
  const limitMs = business >= weekday ? settings.watchdog.businessLimit : settings.watchdog.weekdayLimit;
  const [counted, limit] = [duration(Math.round(used * limitMs)), duration(limitMs)];
  const when =
    business >= weekday ? say('business hours', 'horário comercial') : say('business days', 'dias úteis');
  return (
    <Tile
      title={say('Last webhook', 'Último webhook')}
      value={ago(visit, lastAt)}
      tone={used >= 1 || isSilent ? 'bad' : standstill && 'warn'}
    >
      <p>
        <Time at={lastAt} />
      </p>
      <meter
        value={Math.min(used, 1)}
        low={0.33}
        high={0.8}
        optimum={0}
        aria-label={say('Silence against its limit', 'Silêncio em relação ao limite')}
      />
      <p>
        {say(
          `No webhook for ${counted} of ${when}. The limit is ${limit}.`,
          `Sem webhook há ${counted} em ${when}. O limite é ${limit}.`,
        )}
      </p>
      {silence.onlyOrders && (
        <p>{say('Webhooks about orders have stopped.', 'Os webhooks de pedidos pararam.')}</p>
      )}
      {standstill && (
        <p>
          {say('Webhooks are kept, and not processed.', 'Os webhooks são guardados, mas não processados.')}{' '}
          {standstillWords(visit, standstill).happened}
        </p>
      )}
    </Tile>
  );
}

function pollHeadline(visit: Visit, standing: PollStanding, lastAt: Date | null): [string, Tone?] {
  const { say } = visit;
  switch (standing.is) {
    case 'off':
      return [say('Off', 'Desligada')];
    case 'stopped':
      return [standstillWords(visit, standing.standstill).label, 'bad'];
    case 'failing':
      return [say('Failing', 'Falhando'), 'bad'];
    case 'postponed':
      return [say('Waiting', 'Aguardando'), 'warn'];
    case 'reading':
    case 'idle':
      return [lastAt ? ago(visit, lastAt) : say('None yet', 'Nenhuma ainda')];
  }
}

export function PollTile({ lastAt, standing }: { lastAt: Date | null; standing: PollStanding }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const [value, tone] = pollHeadline(visit, standing, lastAt);
  return (
    <Tile title={say('Last poll', 'Última consulta')} value={value} tone={tone}>
      {standing.is !== 'idle' && <p>{pollWords(visit, standing)}</p>}
      {lastAt && (
        <p>
          {standing.is !== 'idle' && say('The last complete one: ', 'A última completa: ')}
          <Time at={lastAt} />
        </p>
      )}
      <Actions buttons={standing.is === 'off' ? [] : [{ ...pollButton(visit), scope: 'tile' }]} />
    </Tile>
  );
}

interface WaitingTileProps {
  unsent: number;
  missing: number;
  delivered: number;
  /** Whether paid orders may exist that Vigia has not seen, so that a zero is no good news. */
  mayBeShort: boolean;
}

export function WaitingTile({ unsent, missing, delivered, mayBeShort }: WaitingTileProps): VNode {
  const { say, number } = useVisit();
  return (
    <Tile
      title={say('Orders waiting', 'Pedidos aguardando')}
      value={number(unsent)}
      tone={unsent + missing > 0 || mayBeShort ? 'warn' : 'good'}
    >
      <p>
        <a href={link('/orders', { unsent: 'recent' })}>{say('Paid and not sent', 'Pagos e não enviados')}</a>
      </p>
      {missing > 0 && (
        <p>
          <a href={link('/orders', { unsent: 'missing' })}>
            {say(`Missing from the ERP: ${number(missing)}`, `Ausentes do ERP: ${number(missing)}`)}
          </a>
        </p>
      )}
      {mayBeShort && (
        <p>{say('There may be others that Vigia has not seen.', 'Pode haver outros que o Vigia não viu.')}</p>
      )}
      <p>{say(`${number(delivered)} delivered so far`, `${number(delivered)} entregues até agora`)}</p>
    </Tile>
  );
}
