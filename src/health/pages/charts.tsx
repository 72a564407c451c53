import type { VNode } from 'preact';
import { orderPage } from '../../orders/labels.ts';
import { WEBHOOK_SILENCE } from '../../orders/watchdog/silence-case.ts';
import type { Outage } from '../../orders/watchdog/silences.ts';
import { countedSpans, type Span } from '../../platform/calendar.ts';
import { HOUR, msBetween, plus } from '../../platform/time.ts';
import { Chart } from '../../ui/chart.tsx';
import { link, useVisit } from '../../ui/page.ts';

export function WebhookChart({
  days,
  hours,
  outages,
}: {
  days: Span[];
  hours: { hour: Date; count: number }[];
  outages: Outage[];
}): VNode {
  const { say, settings, now } = useVisit();
  const business = days.flatMap((day) => countedSpans(settings.calendar, 'business', day));
  return (
    <Chart
      title={say('Webhooks per hour', 'Webhooks por hora')}
      caption={say(
        'Business hours are shaded, and outages are red.',
        'O horário comercial está sombreado, e as interrupções estão em vermelho.',
      )}
      days={days}
      dayFormat="ccc d"
      bars={hours.map(({ hour, count }) => ({ from: hour, to: plus(hour, HOUR), count }))}
      bands={[
        ...business.map((span) => ({ ...span, kind: 'hours' as const })),
        ...outages.map(({ since, endedAt }) => ({
          from: since,
          to: endedAt ?? now,
          kind: 'outage' as const,
        })),
      ]}
    >
      {outages.slice(0, OUTAGES_TOLD).map((outage) => (
        <OutageLine outage={outage} />
      ))}
      {outages.length > OUTAGES_TOLD && (
        <a href={link('/cases', { status: 'closed', kind: WEBHOOK_SILENCE.name })}>
          {say('Earlier outages', 'Interrupções anteriores')} →
        </a>
      )}
    </Chart>
  );
}

const OUTAGES_TOLD = 3;
const ORDERS_LINKED = 20;

function OutageLine({ outage: { since, endedAt, ending, onlyOrders } }: { outage: Outage }): VNode {
  const { say, time, duration } = useVisit();
  const scope =
    onlyOrders && say(' Only webhooks about orders were missing.', ' Só faltaram os webhooks de pedidos.');
  if (!endedAt)
    return (
      <p class="soft">
        <b>{say(`Outage since ${time(since)}.`, `Interrupção desde ${time(since)}.`)}</b>
        {scope}
      </p>
    );
  const [from, to, lasted] = [time(since), time(endedAt), duration(msBetween(since, endedAt))];
  return (
    <p class="soft">
      <b>{say(`Outage from ${from} to ${to} (${lasted}).`, `Interrupção de ${from} a ${to} (${lasted}).`)}</b>
      {scope}
      {ending && (
        <Codes
          label={say('Paid orders recovered by poll', 'Pedidos pagos recuperados por consulta')}
          codes={ending.recovered}
        />
      )}
      {ending && ending.stranded.length > 0 && (
        <Codes
          label={say('Found paid but not sent', 'Encontrados pagos e não enviados')}
          codes={ending.stranded}
        />
      )}
      {ending?.caughtUp === false &&
        say(
          ' No poll had completed, so others may be missing.',
          ' Nenhuma consulta havia terminado, e podem faltar outros.',
        )}
    </p>
  );
}

function Codes({ label, codes }: { label: string; codes: string[] }): VNode {
  const { say, number } = useVisit();
  const more = codes.length - ORDERS_LINKED;
  return (
    <>
      {` ${label}: `}
      {codes.length === 0 && say('none', 'nenhum')}
      {codes
        .slice(0, ORDERS_LINKED)
        .map((code, index) => [index > 0 && ', ', <a href={link(orderPage(code))}>{code}</a>])}
      {more > 0 && say(` and ${number(more)} more`, ` e mais ${number(more)}`)}.
    </>
  );
}

export function AmbiguousChart({ days, counts }: { days: Span[]; counts: number[] }): VNode {
  const { say } = useVisit();
  return (
    <Chart
      title={say('Ambiguous payments per day', 'Pagamentos ambíguos por dia')}
      caption={say(
        'Each is a sale that got no clear answer.',
        'Cada um é uma venda que ficou sem resposta clara.',
      )}
      days={days}
      dayFormat="d"
      bars={days.map((day, index) => ({ ...day, count: counts[index] ?? 0 }))}
    />
  );
}
