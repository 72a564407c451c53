import { readJson } from '../../../adapters/json.ts';
import { findOpenCases } from '../../../cases/queries.ts';
import { findEvent, unreadableEvents } from '../../../inbox/queries.ts';
import { eventParams } from '../../../inbox/reprocess.ts';
import { Problem, parseInput } from '../../../platform/problem.ts';
import { storable } from '../../../platform/text.ts';
import { reprocessButton } from '../buttons.tsx';
import { casesAndActions } from '../case-cards.tsx';
import { wordFor } from '../labels.ts';
import { type ConsolePage, link } from '../page.ts';
import { Card, type Column, Fields, Table, Time } from '../parts.tsx';

const SHOWN_CHARACTERS = 100_000;

export const eventsPage: ConsolePage = async ({ db }, visit) => {
  const { say } = visit;
  const events = await unreadableEvents(db, 200);
  const title = say('Unreadable events', 'Eventos ilegíveis');
  const columns: Column<(typeof events)[number]>[] = [
    [
      say('Received', 'Recebido em'),
      ({ id, receivedAt }) => (
        <a href={link(`/events/${id}`)}>
          <Time at={receivedAt} />
        </a>
      ),
    ],
    [say('Source', 'Origem'), ({ source }) => wordFor(visit, source), 'wide'],
    [say('Problem', 'Problema'), ({ problem }) => problem],
  ];
  const body = (
    <>
      <h1>{title}</h1>
      <Card>
        <Table
          rows={events}
          columns={columns}
          empty={say('Every event from PIED could be read.', 'Todos os eventos da PIED puderam ser lidos.')}
        />
      </Card>
    </>
  );
  return { title, section: '/events', body };
};

export const eventPage: ConsolePage = async ({ db }, visit) => {
  const { say, number } = visit;
  const { id } = parseInput(eventParams, visit.params);
  const event = await findEvent(db, id);
  if (!event)
    throw new Problem(
      404,
      'not-found',
      say(
        'There is no such event. Old ones are deleted.',
        'Este evento não existe. Os antigos são apagados.',
      ),
    );
  const text = event.body.toString();
  const json = event.state === 'done' ? readJson(text) : undefined;
  const states = {
    pending: say('Waiting', 'Aguardando'),
    done: say('Processed', 'Processado'),
    unreadable: say('Unreadable', 'Ilegível'),
  };
  const title = say('Event from PIED', 'Evento da PIED');

  const body = (
    <>
      <h1>
        {title} <span class={`badge ${event.problem ? 'bad' : 'plain'}`}>{states[event.state]}</span>
      </h1>
      {
        await casesAndActions(
          db,
          visit,
          await findOpenCases(db, id),
          event.problem ? [reprocessButton(visit, id)] : [],
        )
      }
      <Card>
        <Fields
          of={[
            [wordFor(visit, event.source), <Time at={event.receivedAt} />],
            [say('Problem', 'Problema'), event.problem],
            ['Bytes', number(event.body.length)],
          ]}
        />
        <pre>
          {storable((json?.ok ? JSON.stringify(json.value, null, 2) : text).slice(0, SHOWN_CHARACTERS))}
        </pre>
      </Card>
    </>
  );
  return { title, section: '/events', body, live: event.state === 'pending' };
};
