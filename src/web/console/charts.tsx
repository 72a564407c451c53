import { DateTime } from 'luxon';
import type { ComponentChildren, VNode } from 'preact';
import { countedSpans, type Span } from '../../core/calendar.ts';
import { HOUR, plus } from '../../platform/time.ts';
import type { Silence } from '../../watchdog/silences.ts';
import { useVisit, type Visit } from './page.ts';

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
}

function Chart({ title, caption, days, dayFormat, bars, bands = [] }: ChartProps): VNode {
  const { settings, locale, time, number, say } = useVisit();
  const [start, end] = [Number(days[0]?.from), Number(days.at(-1)?.to)];
  const x = (at: Date): number => Math.round((10_000 * (at.getTime() - start)) / (end - start)) / 10;
  const peak = Math.max(0, ...bars.map(({ count }) => count));

  const rect = (kind: string, { from, to }: Span, height: number, children?: ComponentChildren): VNode => {
    const [width, gap] = [Math.max(2, x(to) - x(from)), kind === 'bar' ? 0.1 : 0];
    return (
      <rect
        class={kind}
        x={x(from) + width * gap}
        width={width * (1 - 2 * gap)}
        y={100 - height}
        height={height}
      >
        {children}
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
    </section>
  );
}

export function WebhookChart({
  days,
  hours,
  silences,
}: {
  days: Span[];
  hours: { hour: Date; count: number }[];
  silences: Silence[];
}): VNode {
  const { say, settings, now } = useVisit();
  const business = days.flatMap((day) => countedSpans(settings.calendar, 'business', day));
  return (
    <Chart
      title={say('Webhooks per hour', 'Webhooks por hora')}
      caption={say(
        'Business hours are shaded, and outages are red.',
        'O horário comercial está sombreado, e os apagões estão em vermelho.',
      )}
      days={days}
      dayFormat="ccc d"
      bars={hours.map(({ hour, count }) => ({ from: hour, to: plus(hour, HOUR), count }))}
      bands={[
        ...business.map((span) => ({ ...span, kind: 'hours' as const })),
        ...silences.map(({ since, endedAt }) => ({
          from: since,
          to: endedAt ?? now,
          kind: 'outage' as const,
        })),
      ]}
    />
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
