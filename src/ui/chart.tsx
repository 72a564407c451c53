import { DateTime } from 'luxon';
import type { ComponentChildren, VNode } from 'preact';
import type { Span } from '../platform/calendar.ts';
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
  children?: ComponentChildren;
}

export function Chart({ title, caption, days, dayFormat, bars, bands = [], children }: ChartProps): VNode {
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
