import type { VNode } from 'preact';
import type { Database } from '../../platform/db/database.ts';
import { causeName } from '../../platform/history/labels.ts';
import { inWords } from '../../platform/message.ts';
import { idIn } from '../../platform/search/spoken.ts';
import type { Visit } from '../../ui/page.ts';
import { type ConsolePage, link, useVisit } from '../../ui/page.ts';
import { Card, type Column, Table, Time } from '../../ui/parts.tsx';
import { type UnreadableEvent, unreadableEvents } from '../inbox/queries.ts';
import { ORDER_LABELS } from '../labels.ts';

const LISTED = 200;

export const eventsPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const waiting = await unreadableEvents(db, 'waiting', LISTED + 1);
  const dealtWith = await unreadableEvents(db, 'dealt-with', LISTED + 1);
  const title = say('Unreadable events', 'Eventos ilegíveis');
  const body = (
    <>
      <h1>{title}</h1>
      <EventList title={say('Waiting for a person', 'Aguardando alguém')} events={waiting} />
      {dealtWith.length > 0 && (
        <EventList
          title={say('Dealt with', 'Tratados')}
          events={dealtWith}
          further={[
            [say('Closed', 'Fechado em'), ({ closedAt }) => <Time at={closedAt} />],
            [say('By', 'Por'), ({ closedBy, closeReason }) => whoAndWhy(closedBy, closeReason)],
          ]}
        />
      )}
    </>
  );
  return { title, section: '/events', body, live: true };
};

/** For a search: the unreadable events that hold its longest number. Their orders may be known in no other way. */
export async function eventsFound(db: Database, { say }: Visit, q = ''): Promise<VNode | null> {
  const [holding] =
    idIn(q)
      .match(/\d{5,}/g)
      ?.sort((a, b) => b.length - a.length) ?? [];
  const events = holding ? await unreadableEvents(db, { holding }, LISTED + 1) : [];
  const title = say(`Unreadable events that hold ${holding}`, `Eventos ilegíveis que contêm ${holding}`);
  return events.length > 0 ? <EventList title={title} events={events} /> : null;
}

interface EventListProps {
  title: string;
  events: UnreadableEvent[];
  further?: Column<UnreadableEvent>[];
}

function EventList({ title, events, further = [] }: EventListProps): VNode {
  const visit = useVisit();
  const { say } = visit;
  const columns: Column<UnreadableEvent>[] = [
    [
      say('Received', 'Recebido em'),
      ({ id, receivedAt }) => (
        <a href={link(`/events/${id}`)}>
          <Time at={receivedAt} />
        </a>
      ),
    ],
    [say('Source', 'Origem'), ({ source }) => causeName(visit, ORDER_LABELS, source)],
    [say('Problem', 'Problema'), ({ problem }) => inWords(visit, problem ?? '')],
    ...further,
  ];
  return (
    <Card title={title}>
      <Table
        rows={events.slice(0, LISTED)}
        columns={columns}
        empty={say('No event from PIED needs a person.', 'Nenhum evento da PIED precisa de alguém.')}
      />
      {events.length > LISTED && (
        <p class="soft">{say(`These are the newest ${LISTED}.`, `Estes são os ${LISTED} mais recentes.`)}</p>
      )}
    </Card>
  );
}

export function whoAndWhy(operator: string | null, reason: string | null): string {
  return [operator, reason].filter(Boolean).join(': ');
}
