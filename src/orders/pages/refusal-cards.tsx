import type { VNode } from 'preact';
import type { Database } from '../../platform/db/database.ts';
import { inWords } from '../../platform/message.ts';
import { link, useVisit } from '../../ui/page.ts';
import { Time } from '../../ui/parts.tsx';
import { groupRefusals, type RefusedGroup } from '../refused-groups.ts';

export function Cause({ group: { count, since, words } }: { group: RefusedGroup }): VNode {
  const visit = useVisit();
  const { say, number } = visit;
  return (
    <>
      <header>
        <h3>
          {count === 1
            ? say('One order was refused', 'Um pedido foi recusado')
            : say(
                `${number(count)} orders were refused for one cause`,
                `${number(count)} pedidos foram recusados pela mesma causa`,
              )}
        </h3>
        <Time at={since} soft />
      </header>
      <blockquote>{inWords(visit, words)}</blockquote>
    </>
  );
}

function GroupCard({ group }: { group: RefusedGroup }): VNode {
  const { say } = useVisit();
  return (
    <article class="card case urgent">
      <Cause group={group} />
      <p>
        <b>{say('What to do:', 'O que fazer:')}</b> {say('Mend the cause. Then', 'Corrija a causa. Depois')}{' '}
        <a href={link('/bulk', { group: group.key })}>
          {say('settle these orders together', 'resolva estes pedidos de uma vez')}
        </a>
        .
      </p>
    </article>
  );
}

export async function refusalCards(db: Database): Promise<{ cases: number[]; card: VNode }[]> {
  return (await groupRefusals(db)).map((group) => ({
    cases: group.cases,
    card: <GroupCard group={group} />,
  }));
}
