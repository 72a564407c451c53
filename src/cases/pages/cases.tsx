import type { VNode } from 'preact';
import { z } from 'zod';
import { pageQuery } from '../../platform/http/paging.ts';
import { notFound, parseInput } from '../../platform/http/problem.ts';
import { identifier, serial } from '../../platform/http/route.ts';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, Fields, Older, Tabs, Time } from '../../ui/parts.tsx';
import { type Case, findCase, pageOfCases } from '../queries.ts';
import { wordsFor } from '../wording/words-for.ts';
import { caseCards, groupedCaseCards } from './cards.tsx';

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
  const body = (
    <>
      <h1>{title}</h1>
      <Tabs
        tabs={[
          { name: say('Open', 'Abertos'), href: link('/cases', { kind }), current: status === 'open' },
          {
            name: say('Closed', 'Fechados'),
            href: link('/cases', { status: 'closed', kind }),
            current: status === 'closed',
          },
          ...(kind
            ? [
                {
                  name: say('Show every kind', 'Mostrar todos os tipos'),
                  href: link('/cases', { status }),
                  current: false,
                },
              ]
            : []),
        ]}
      />
      {items.length === 0 && (
        <Card>
          <p class="empty">{say('No cases here.', 'Nenhum caso aqui.')}</p>
        </Card>
      )}
      {status === 'open'
        ? await groupedCaseCards(db, visit, items)
        : items.map((found) => <ClosedCase found={found} />)}
      <Older page="/cases" query={{ status, kind }} next={next} />
    </>
  );
  return { title, section: '/cases', body, live: status === 'open' };
};

export const casePage: ConsolePage = async ({ db }, visit) => {
  const { id } = parseInput(z.object({ id: serial }), visit.params);
  const found = await findCase(db, id);
  if (!found) throw notFound({ en: `case ${id}`, ptBR: `o caso ${id}` });
  const title = visit.say(`Case ${id}`, `Caso ${id}`);
  const body = (
    <>
      <h1>{title}</h1>
      {found.closedAt ? <ClosedCase found={found} /> : await caseCards(db, visit, [found])}
    </>
  );
  return { title, section: '/cases', body, live: !found.closedAt };
};

function ClosedCase({ found }: { found: Case }): VNode {
  const visit = useVisit();
  const { say } = visit;
  const { openedAt, closedAt, closedBy, closeReason } = found;
  const { title, happened, ended, page } = wordsFor(visit, found);
  return (
    <article class="card case plain">
      <header>
        <h3>{title}</h3>
        {page !== '' && (
          <a href={link(page)}>
            {found.kind.startsWith('order-') ? found.subject : say('Details', 'Detalhes')}
          </a>
        )}
      </header>
      <p>{happened}</p>
      <Fields
        of={[
          [say('Opened', 'Aberto em'), <Time at={openedAt} />],
          [say('Closed', 'Fechado em'), <Time at={closedAt} />],
          [say('Closed by', 'Fechado por'), closedBy],
          [say('Reason', 'Motivo'), closeReason],
          [
            say('How it ended', 'Como terminou'),
            !closedBy &&
              (ended ??
                say(
                  'Its cause went, or a newer case took its place.',
                  'A causa cessou, ou um caso mais novo tomou o lugar dele.',
                )),
          ],
        ]}
      />
    </article>
  );
}
