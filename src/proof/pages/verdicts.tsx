import { DateTime, Info } from 'luxon';
import type { VNode } from 'preact';
import { dayOf, daysIn, monthOf } from '../../platform/days.ts';
import type { Name, Tone } from '../../platform/history/labels.ts';
import { useVisit } from '../../ui/page.ts';
import { Card } from '../../ui/parts.tsx';
import type { Proof, ProofVerdict } from '../proof.ts';
import { VERDICTS } from '../proof.ts';
import { VERDICT_NAMES, WING_NAMES } from '../words.ts';
import { dayLink, monthInWords } from './period.tsx';

// Each verdict has a mark of its own, for paper and for people who do not tell the colours apart.
const LOOKS: Record<ProofVerdict, { mark: string; tone: Tone; means: Name }> = {
  agrees: { mark: '✓', tone: 'good', means: ['no difference', 'nenhuma diferença'] },
  explained: {
    mark: '≈',
    tone: 'busy',
    means: ['every difference has a reason', 'toda diferença tem motivo'],
  },
  disagrees: { mark: '✕', tone: 'bad', means: ['a difference to explain', 'há diferença a explicar'] },
  'cannot-tell': { mark: '?', tone: 'warn', means: ['evidence is lacking', 'faltam dados'] },
};

const SHORT_NAMES: typeof WING_NAMES = { orders: ['Ord', 'Ped'], payments: ['Pay', 'Pag'] };

function Mark({ verdict }: { verdict: ProofVerdict }): VNode {
  return (
    <i class="mark" aria-hidden="true">
      {LOOKS[verdict].mark}
    </i>
  );
}

export function Verdict({ of }: { of: ProofVerdict }): VNode {
  const { say } = useVisit();
  return (
    <span class={`badge ${LOOKS[of].tone}`}>
      <Mark verdict={of} />
      {say(...VERDICT_NAMES[of])}
    </span>
  );
}

/** Each month that the period touches. A day with a verdict leads to its own page, and so does today. */
export function Calendar({ proof }: { proof: Proof }): VNode {
  const visit = useVisit();
  const { say, locale, settings, now } = visit;
  const months = [...new Set(daysIn(proof).map((day) => monthOf(day).from))];
  // A Brazilian calendar begins its week on Sunday, and Luxon on Monday.
  const weekdays = Info.weekdays('short', { locale });
  const columnOf = (day: string): number => (DateTime.fromISO(day).weekday % 7) + 1;
  return (
    <Card>
      {months.map((first) => (
        <>
          {months.length > 1 && <h3>{monthInWords(visit, first)}</h3>}
          <ol class="calendar">
            {[weekdays[6], ...weekdays.slice(0, 6)].map((name) => (
              <li aria-hidden="true">
                <span>{name}</span>
              </li>
            ))}
            {daysIn(monthOf(first)).map((day) => (
              <li style={day === first ? { gridColumn: columnOf(day) } : undefined}>
                <Day proof={proof} day={day} isToday={day === dayOf(settings, now)} />
              </li>
            ))}
          </ol>
        </>
      ))}
      <p class="legend soft">
        {VERDICTS.map((verdict) => (
          <span>
            <Verdict of={verdict} /> {say(...LOOKS[verdict].means)}
          </span>
        ))}
      </p>
    </Card>
  );
}

function Day({ proof, day, isToday }: { proof: Proof; day: string; isToday: boolean }): VNode {
  const { say } = useVisit();
  const verdicts = (['orders', 'payments'] as const).flatMap((wing) => {
    const verdict = proof[wing]?.days.find((each) => each.day === day)?.verdict;
    return verdict ? [{ wing, verdict }] : [];
  });
  const date = <time dateTime={day}>{Number(day.slice(8))}</time>;
  if (verdicts.length === 0 && !isToday) return <span>{date}</span>;
  return (
    <a href={dayLink(day)}>
      <b>{date}</b>
      {verdicts.length === 0 && <span class="verdict plain">{say('today', 'hoje')}</span>}
      {verdicts.map(({ wing, verdict }) => (
        <span class={`verdict ${LOOKS[verdict].tone}`}>
          <Mark verdict={verdict} />
          <span class="short" aria-hidden="true">
            {say(...SHORT_NAMES[wing])}
          </span>
          <span class="long">{say(...WING_NAMES[wing])}</span>
          <span class="unseen">: {say(...VERDICT_NAMES[verdict])}</span>
        </span>
      ))}
    </a>
  );
}
