import { z } from 'zod';
import { type Case, pageOfCases } from '../../../cases/queries.ts';
import { wordsFor } from '../../../cases/words.ts';
import { pageQuery } from '../../../platform/paging.ts';
import { parseInput } from '../../../platform/problem.ts';
import { identifier } from '../../../platform/route.ts';
import { caseCards } from '../case-cards.tsx';
import { type ConsolePage, link } from '../page.ts';
import { Card, type Column, Older, Table, Tabs, Time } from '../parts.tsx';

const casesQuery = pageQuery.extend({
  status: z.enum(['open', 'closed']).default('open'),
  kind: identifier(50).optional(),
});

export const casesPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const query = parseInput(casesQuery, visit.query);
  const { status, kind } = query;
  const { items, next } = await pageOfCases(db, query);
  const title = say('Cases', 'Casos');
  const columns: Column<Case>[] = [
    [
      say('Case', 'Caso'),
      (found) => <a href={link(wordsFor(visit, found).page)}>{wordsFor(visit, found).title}</a>,
    ],
    [say('Subject', 'Assunto'), ({ subject }) => subject, 'wide'],
    [say('Opened', 'Aberto em'), ({ openedAt }) => <Time at={openedAt} />, 'wide'],
    [say('Closed', 'Fechado em'), ({ closedAt }) => <Time at={closedAt} />, 'wide'],
    [
      say('How it ended', 'Como terminou'),
      ({ closedBy, closeReason }) =>
        closedBy
          ? [closedBy, closeReason].filter(Boolean).join(': ')
          : say('Its cause went', 'A causa cessou'),
    ],
  ];

  const body = (
    <>
      <h1>{title}</h1>
      <Tabs
        tabs={[
          { name: say('Open', 'Abertos'), href: link('/cases'), current: status === 'open' },
          {
            name: say('Closed', 'Fechados'),
            href: link('/cases', { status: 'closed' }),
            current: status === 'closed',
          },
        ]}
      />
      {status === 'open' && items.length > 0 ? (
        await caseCards(db, visit, items)
      ) : (
        <Card>
          <Table rows={items} columns={columns} empty={say('No cases here.', 'Nenhum caso aqui.')} />
        </Card>
      )}
      <Older page="/cases" query={{ status, kind }} next={next} />
    </>
  );
  return { title, section: '/cases', body };
};
