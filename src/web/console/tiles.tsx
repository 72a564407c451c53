import type { VNode } from 'preact';
import type { Poll } from '../../intake/polls.ts';
import type { Status } from '../../operations/status.ts';
import { msBetween, SECOND } from '../../platform/time.ts';
import type { SilenceMeasure } from '../../watchdog/silences.ts';
import { Actions, pollButton, releaseButton } from './buttons.tsx';
import { link, useVisit } from './page.ts';
import { Tile, Time } from './parts.tsx';

interface OrderTilesProps {
  status: Status;
  silence: SilenceMeasure;
  poll: Poll | undefined;
  unsent: number;
}

export function OrderTiles({ status, silence, poll, unsent }: OrderTilesProps): VNode {
  const visit = useVisit();
  const { say, duration, number, now, settings } = visit;
  const ago = (at: Date | null): string =>
    at
      ? say(`${duration(msBetween(at, now))} ago`, `há ${duration(msBetween(at, now))}`)
      : say('None yet', 'Nenhum ainda');
  const used = Math.max(...Object.values(silence.used));
  const flows = {
    open: say('Running', 'Ativo'),
    held: say('On hold', 'Suspenso'),
    probing: say('Slowed down', 'Em ritmo lento'),
    paused: say('Waiting for the ERP', 'Aguardando o ERP'),
  };
  const toggle =
    status.dispatch === 'held'
      ? releaseButton(visit)
      : { label: say('Hold', 'Suspender'), to: '/dispatch/hold' };
  return (
    <div class="tiles">
      <Tile
        title={say('Last webhook', 'Último webhook')}
        value={ago(status.lastWebhookAt)}
        tone={used >= 1 ? 'bad' : undefined}
      >
        <p>
          <Time at={status.lastWebhookAt} />
        </p>
        <meter value={Math.min(used, 1)} low={0.33} high={0.8} optimum={0} />
        <p>
          {say(
            `${Math.round(100 * used)}% of the ruler is used`,
            `${Math.round(100 * used)}% da régua consumida`,
          )}
        </p>
      </Tile>
      <Tile
        title={say('Last poll', 'Última consulta')}
        value={settings.pied.token ? ago(status.lastPollAt) : say('Off', 'Desligada')}
        tone={poll?.lastError ? 'warn' : undefined}
      >
        <p>
          {!settings.pied.token && say('PIED_API_TOKEN is not set.', 'PIED_API_TOKEN não está definido.')}
          {poll && !poll.finishedAt ? (
            (poll.lastError ?? say(`Reading page ${poll.page}`, `Lendo a página ${poll.page}`))
          ) : (
            <Time at={status.lastPollAt} />
          )}
        </p>
        <Actions buttons={settings.pied.token ? [pollButton(visit)] : []} reason="optional" />
      </Tile>
      <Tile
        title={say('Dispatch', 'Envio ao ERP')}
        value={settings.erp.url ? flows[status.dispatch] : say('No ERP set', 'Sem ERP')}
        tone={settings.erp.url && status.dispatch === 'open' ? 'good' : 'warn'}
      >
        <p>
          <a href={link('/orders', { state: 'queued' })}>
            {say(`${number(status.orders.queued)} in the queue`, `${number(status.orders.queued)} na fila`)}
          </a>
        </p>
        <Actions buttons={[toggle]} reason="optional" />
      </Tile>
      <Tile
        title={say('Orders waiting', 'Pedidos aguardando')}
        value={number(unsent)}
        tone={unsent > 0 ? 'warn' : 'good'}
      >
        <p>
          <a href={link('/orders', { unsent: 'recent' })}>
            {say('Paid and not sent', 'Pagos e não enviados')}
          </a>
        </p>
        <p>
          {say(
            `${number(status.orders.delivered)} delivered so far`,
            `${number(status.orders.delivered)} entregues até agora`,
          )}
        </p>
      </Tile>
    </div>
  );
}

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
    <div class="tiles">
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
    </div>
  );
}
