import type { VNode } from 'preact';
import { z } from 'zod';
import { pageQuery } from '../../platform/http/paging.ts';
import { parseInput } from '../../platform/http/problem.ts';
import { identifier, serial } from '../../platform/http/route.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { Card, Fields, Older, Tabs, Time } from '../../ui/parts.tsx';
import type { Words } from '../kind.ts';
import { type Case, findCases, getCase, pageOfCases } from '../queries.ts';
import { wordsFor } from '../words.ts';
import { caseCards, groupedCaseCards } from './cards.tsx';

const casesQuery = pageQuery.extend({
  status: z.enum(['open', 'closed']).default('open'),
  kind: identifier(50).optional(),
});

export const casesPage: ConsolePage = async (ctx, visit) => {
  const { say } = visit;
  const query = parseInput(casesQuery, visit.query);
  const { status, kind } = query;
  const { items, next } = await pageOfCases(ctx, query);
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
        ? await groupedCaseCards(ctx, visit, items)
        : items.map((found) => <ClosedCase found={found} words={wordsFor(visit, found)} />)}
      <Older page="/cases" query={{ status, kind }} next={next} />
    </>
  );
  return { title, section: '/cases', body, live: status === 'open' };
};

export const casePage: ConsolePage = async (ctx, visit) => {
  const { id } = parseInput(z.object({ id: serial }), visit.params);
  const found = await getCase(ctx, id);
  const title = visit.say(`Case ${id}`, `Caso ${id}`);
  const body = (
    <>
      <h1>{title}</h1>
      {found.closedAt ? (
        <ClosedCase found={found} words={wordsFor(visit, found)} />
      ) : (
        await caseCards(ctx, visit, [found])
      )}
    </>
  );
  return { title, section: '/cases', body, live: !found.closedAt };
};

/** For a press that came too late: the card that it was made on, if that case has closed and so left the page. */
export async function closedCard(ctx: Runtime, visit: Visit, caseId: unknown): Promise<VNode | undefined> {
  const id = serial.safeParse(caseId).data;
  const [found] = id && visit.here !== link(`/cases/${id}`) ? await findCases(ctx, [id]) : [];
  return found?.closedAt ? <ClosedCase found={found} words={wordsFor(visit, found)} /> : undefined;
}

function ClosedCase({ found, words }: { found: Case; words: Words }): VNode {
  const { say } = useVisit();
  const { openedAt, closedAt, closedBy, closeReason } = found;
  const { title, happened, ended, page, pageName } = words;
  return (
    <article class="card case plain">
      <header>
        <h3>{title}</h3>
        {page !== '' && <a href={link(page)}>{pageName ?? say('Details', 'Detalhes')}</a>}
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
