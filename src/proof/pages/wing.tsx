import type { ComponentChildren, VNode } from 'preact';
import { CASE_LABELS } from '../../cases/labels.ts';
import type { Explanation } from '../../cases/queries.ts';
import type { DayRange } from '../../platform/days.ts';
import { actionName } from '../../platform/history/labels.ts';
import { Actions } from '../../ui/actions.tsx';
import { link, useVisit } from '../../ui/page.ts';
import { type Column, Table } from '../../ui/parts.tsx';
import type { Proof, ProofLack } from '../proof.ts';
import { lackInWords, remedyInWords, WING_NAMES } from '../words.ts';
import { Verdict } from './verdicts.tsx';

// What the two wings' parts of the page have in common.

export const DIFFERENCES_SHOWN = 200;

type Wing = keyof typeof WING_NAMES;

interface WingProps {
  wing: Wing;
  period: DayRange;
  proof: NonNullable<Proof[Wing]>;
  /** What a check was told, where that is why evidence is lacking. */
  problems?: Partial<Record<ProofLack, string | undefined>>;
  children: ComponentChildren;
}

/** A wing's verdict, with each lack and its remedy. Before Vigia began there are no sums to show. */
export function WingCard({ wing, period, proof, problems = {}, children }: WingProps): VNode {
  const visit = useVisit();
  const { say } = visit;
  const firstDay = proof.days[0]?.day;
  const lead =
    proof.verdict === 'cannot-tell'
      ? say('Vigia cannot tell, because', 'Sem conclusão, porque')
      : say('There may be more differences, because', 'Pode haver mais diferenças, porque');
  return (
    <section class="card" id={wing}>
      <h2>
        {say(...WING_NAMES[wing])} <Verdict of={proof.verdict} />
      </h2>
      {proof.lacks.map(({ lack, days }) => (
        <div class="notice warn">
          <p>
            {lead} {lackInWords(visit, lack, days)}.
          </p>
          {problems[lack] && (
            <p>
              {say('The cause:', 'A causa:')} {problems[lack]}
            </p>
          )}
          <p class="unprinted">
            <b>{say('What to do:', 'O que fazer:')}</b> {remedyInWords(visit, lack)}
          </p>
        </div>
      ))}
      {firstDay && firstDay > period.from && (
        <p class="soft">
          {say(
            `From ${visit.day(firstDay)}. Vigia has nothing on earlier days.`,
            `A partir de ${visit.day(firstDay)}. O Vigia não tem nada dos dias anteriores.`,
          )}
        </p>
      )}
      {firstDay && children}
    </section>
  );
}

interface DifferencesProps<Row> {
  wing: Wing;
  rows: Row[];
  /** Of the whole period. */
  count: number;
  columns: Column<Row>[];
  /** Tells apart the differences that share a case. */
  scopeOf?: (row: Row) => string;
  csv: string;
}

export function Differences<Row extends Explanation>({
  wing,
  rows,
  count,
  columns,
  scopeOf,
  csv,
}: DifferencesProps<Row>): VNode | null {
  const { say, number, may } = useVisit();
  if (rows.length === 0) return null;
  const explanation: Column<Row> = [
    say('Explanation', 'Explicação'),
    (row) => <Explained wing={wing} explanation={row} scope={scopeOf?.(row) ?? wing} />,
  ];
  const [shown, all] = [number(rows.length), number(count)];
  return (
    <>
      <h3 class="part" id={`${wing}-differences`}>
        {say('Differences', 'Diferenças')}
      </h3>
      {may(wing) && rows.some(({ isCaseOpen }) => isCaseOpen) && (
        <p class="soft unprinted">
          {say(
            'Each case says how to mend its difference. Closing it with a reason explains the difference, and sends or refunds nothing.',
            'Cada caso diz como corrigir a diferença. Fechá-lo com um motivo explica a diferença, e não envia nem estorna nada.',
          )}
        </p>
      )}
      <Table rows={rows} columns={[...columns, explanation]} empty="" />
      {count > rows.length && (
        <p class="soft">
          {say(
            `These are ${shown} of ${all}, the unexplained ones first.`,
            `Estas são ${shown} de ${all}, começando pelas não explicadas.`,
          )}{' '}
          <a href={csv}>{say('The CSV has them all.', 'O CSV tem todas.')}</a>
        </p>
      )}
    </>
  );
}

function Explained({
  wing,
  explanation,
  scope,
}: {
  wing: Wing;
  explanation: Explanation;
  scope: string;
}): VNode {
  const { say } = useVisit();
  const { caseId, isCaseOpen, closedBy, closeReason } = explanation;
  const toCase = caseId !== null && (
    <a href={link(`/cases/${caseId}`)}>{say(`case ${caseId}`, `caso ${caseId}`)}</a>
  );
  if (closedBy)
    return (
      <>
        {closeReason && <q>{closeReason}</q>}
        <p class="soft">
          {say(`Explained by ${closedBy}`, `Explicada por ${closedBy}`)}, {toCase}
        </p>
      </>
    );
  const close = {
    label: actionName({ say }, CASE_LABELS, 'close-case'),
    to: `/cases/${caseId}/close`,
    role: wing,
    scope,
  };
  return (
    <>
      <p>
        <b>{say('To explain', 'A explicar')}</b>
        {toCase && <>, {toCase}</>}
      </p>
      {isCaseOpen && <Actions buttons={[close]} />}
    </>
  );
}
