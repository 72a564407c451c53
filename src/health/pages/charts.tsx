import { DateTime } from 'luxon';
import type { ComponentChildren, VNode } from 'preact';
import { orderPage } from '../../cases/wording/orders.ts';
import type { Outage } from '../../orders/watchdog/silences.ts';
import { countedSpans, type Span } from '../../platform/calendar.ts';
import { HOUR, msBetween, plus } from '../../platform/time.ts';
import { link, useVisit, type Visit } from '../../ui/page.ts';

/** The last `count` days of business time, today last. */
export function lastDays({ now, settings }: Visit, count: number): Span[] {
  const today = DateTime.fromJSDate(now, { zone: settings.calendar.zone }).startOf('day');
  const start = (index: number): Date => today.minus({ days: count - 1 - index }).toJSDate();
  return Array.from({ length: count }, (_, index) => ({ from: start(index), to: start(index + 1) }));
}

interface Bar extends Span {
  count: number;
}

interface ChartProps {
  title: string;
  caption: string;
  days: Span[];
  dayFormat: string;
  bars: Bar[];
  bands?: (Span & { kind: 'hours' | 'outage' })[];
  children?: ComponentChildren;
}

function Chart({ title, caption, days, dayFormat, bars, bands = [], children }: ChartProps): VNode {
  const { settings, locale, time, number, say } = useVisit();
  const [start, end] = [Number(days[0]?.from), Number(days.at(-1)?.to)];
  const x = (at: Date): number => Math.round((10_000 * (at.getTime() - start)) / (end - start)) / 10;
  const peak = Math.max(0, ...bars.map(({ count }) => count));

  const rect = (kind: string, { from, to }: Span, height: number, hint?: ComponentChildren): VNode => {
    // On a phone 1,000 units are some 300 pixels, and a short outage must still show.
    const [width, gap] = [Math.max(kind === 'outage' ? 8 : 2, x(to) - x(from)), kind === 'bar' ? 0.1 : 0];
    return (
      <rect
        class={kind}
        x={x(from) + width * gap}
        width={width * (1 - 2 * gap)}
        y={100 - height}
        height={height}
      >
        {hint}
      </rect>
    );
  };
  return (
    <section class="card chart">
      <h2>{title}</h2>
      <svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" aria-label={title}>
        {bands.map((band) => rect(band.kind, band, 100))}
        {bars
          .filter(({ count }) => count > 0)
          .map((bar) =>
            rect(
              'bar',
              bar,
              Math.max(2, (92 * bar.count) / peak),
              <title>{`${time(bar.from)}: ${number(bar.count)}`}</title>,
            ),
          )}
      </svg>
      <div class="axis">
        {days.map(({ from }) => (
          <span>
            {DateTime.fromJSDate(from, { zone: settings.calendar.zone })
              .setLocale(locale)
              .toFormat(dayFormat)}
          </span>
        ))}
      </div>
      <p class="soft">
        {peak > 0
          ? say(`The peak is ${number(peak)}.`, `O pico é ${number(peak)}.`)
          : say('None in this period.', 'Nenhum neste período.')}{' '}
        {caption}
      </p>
      {children}
    </section>
  );
}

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
        <a href={link('/cases', { status: 'closed', kind: 'webhook-silence' })}>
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
