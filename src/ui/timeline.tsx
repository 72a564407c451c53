import type { VNode } from 'preact';
import type { HistoryEntry } from '../platform/history/history.ts';
import { causeName, type RowLabels } from '../platform/history/labels.ts';
import { inWords } from '../platform/message.ts';
import { useVisit } from './page.ts';
import { State, Time } from './parts.tsx';

interface TimelineProps {
  labels: RowLabels;
  history: readonly HistoryEntry[];
  /** The causes of steps that are folded into one line, where several in a row changed nothing. */
  routine?: string[];
}

export function Timeline({ labels, history, routine = [] }: TimelineProps): VNode {
  const isRoutine = ({ from, to, cause }: HistoryEntry): boolean => from === to && routine.includes(cause);
  const runs: [HistoryEntry, ...HistoryEntry[]][] = [];
  for (const step of history) {
    const run = runs.at(-1);
    if (run && isRoutine(run[0]) && isRoutine(step)) run.push(step);
    else runs.push([step]);
  }
  return (
    <ol class="timeline">
      {runs.map((run) =>
        run.length > 1 ? <Folded labels={labels} run={run} /> : <Line labels={labels} step={run[0]} />,
      )}
    </ol>
  );
}

function Line({ labels, step }: { labels: RowLabels; step: HistoryEntry }): VNode {
  const { at, from, to, cause, detail, operator } = step;
  const visit = useVisit();
  return (
    <li>
      <p>
        {from !== to && <State labels={labels} state={to} />} {causeName(visit, labels, cause)}{' '}
        {operator && <b>({operator})</b>}
      </p>
      <p class="soft">
        <Time at={at} /> {detail && `· ${inWords(visit, detail)}`}
      </p>
    </li>
  );
}

function Folded({ labels, run }: { labels: RowLabels; run: [HistoryEntry, ...HistoryEntry[]] }): VNode {
  const visit = useVisit();
  const last = run.at(-1) ?? run[0];
  const counts = [...new Set(run.map(({ cause }) => cause))].map(
    (cause) =>
      `${causeName(visit, labels, cause)} (${visit.number(run.filter((step) => step.cause === cause).length)}×)`,
  );
  return (
    <li>
      <details>
        <summary>{counts.join('. ')}</summary>
        <ol class="timeline">
          {run.map((step) => (
            <Line labels={labels} step={step} />
          ))}
        </ol>
      </details>
      <p class="soft">
        <Time at={run[0].at} /> – <Time at={last.at} /> {last.detail && `· ${inWords(visit, last.detail)}`}
      </p>
    </li>
  );
}
