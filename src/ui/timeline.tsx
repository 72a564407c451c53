import type { VNode } from 'preact';
import type { HistoryEntry } from '../platform/history/history.ts';
import { inWords } from '../platform/messages/translate.ts';
import { wordFor } from '../orders/labels.ts';
import { useVisit } from './page.ts';
import { State, Time } from './parts.tsx';

const isRoutine = ({ from, to, cause }: HistoryEntry): boolean =>
  from === to && ['query-missed', 'query-unchanged', 'query-failed'].includes(cause);

/** Inquiries in a row that changed nothing are folded into one line. */
export function Timeline({ history }: { history: readonly HistoryEntry[] }): VNode {
  const runs: [HistoryEntry, ...HistoryEntry[]][] = [];
  for (const step of history) {
    const run = runs.at(-1);
    if (run && isRoutine(run[0]) && isRoutine(step)) run.push(step);
    else runs.push([step]);
  }
  return (
    <ol class="timeline">
      {runs.map((run) => (run.length > 1 ? <Folded run={run} /> : <Line step={run[0]} />))}
    </ol>
  );
}

function Line({ step: { at, from, to, cause, detail, operator } }: { step: HistoryEntry }): VNode {
  const visit = useVisit();
  return (
    <li>
      <p>
        {from !== to && <State state={to} />} {wordFor(visit, cause)} {operator && <b>({operator})</b>}
      </p>
      <p class="soft">
        <Time at={at} /> {detail && `· ${operator ? detail : inWords(visit, detail)}`}
      </p>
    </li>
  );
}

function Folded({ run }: { run: [HistoryEntry, ...HistoryEntry[]] }): VNode {
  const visit = useVisit();
  const last = run.at(-1) ?? run[0];
  const counts = [...new Set(run.map(({ cause }) => cause))].map(
    (cause) =>
      `${wordFor(visit, cause)} (${visit.number(run.filter((step) => step.cause === cause).length)}×)`,
  );
  return (
    <li>
      <details>
        <summary>{counts.join('. ')}</summary>
        <ol class="timeline">
          {run.map((step) => (
            <Line step={step} />
          ))}
        </ol>
      </details>
      <p class="soft">
        <Time at={run[0].at} /> – <Time at={last.at} /> {last.detail && `· ${inWords(visit, last.detail)}`}
      </p>
    </li>
  );
}
