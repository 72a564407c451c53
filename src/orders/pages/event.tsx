import { readJson } from '../../calls/json.ts';
import { casesAndActions } from '../../cases/pages/cards.tsx';
import type { Case } from '../../cases/queries.ts';
import { type HistoryEntry, readHistory } from '../../platform/history/history.ts';
import { causeName, type Tone } from '../../platform/history/labels.ts';
import { Problem, parseInput } from '../../platform/http/problem.ts';
import { inEnglish, inWords } from '../../platform/message.ts';
import { storable } from '../../platform/text.ts';
import { msBetween } from '../../platform/time.ts';
import type { ConsolePage, Visit } from '../../ui/page.ts';
import { Card, Fields, Time } from '../../ui/parts.tsx';
import { casesOfEvent, findEvent } from '../inbox/queries.ts';
import { eventParams } from '../inbox/reprocess.ts';
import { reprocessButton } from '../inbox/reprocess-button.ts';
import { ORDER_LABELS } from '../labels.ts';
import { whoAndWhy } from './events.tsx';

const SHOWN_CHARACTERS = 100_000;

type Deed = [what: string, at: Date, who: string];

/** What operators have done about an event, oldest first. */
function deedsOn({ say }: Visit, history: HistoryEntry[], cases: Case[]): Deed[] {
  const tries = history.map(
    ({ at, to, operator, detail }): Deed => [
      to === 'unreadable'
        ? say('Processed again, and still unreadable', 'Processado de novo, e ainda ilegível')
        : say('Processed again', 'Processado de novo'),
      at,
      whoAndWhy(operator, detail && inEnglish(detail)),
    ],
  );
  const closings = cases.flatMap(({ closedAt, closedBy, closeReason }): Deed[] =>
    closedAt && closedBy
      ? [[say('Case closed', 'Caso fechado'), closedAt, whoAndWhy(closedBy, closeReason)]]
      : [],
  );
  return [...tries, ...closings].sort(([, a], [, b]) => msBetween(b, a));
}

export const eventPage: ConsolePage = async (ctx, visit) => {
  const { db } = ctx;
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
  const cases = await casesOfEvent(db, event.firstEventId ?? id);
  const open = cases.filter(({ status }) => status === 'open');
  const deeds = deedsOn(visit, await readHistory(db, 'event', id), cases);
  const states: Record<typeof event.state, [name: string, tone: Tone]> = {
    pending: [say('Waiting', 'Aguardando'), 'busy'],
    done: [say('Processed', 'Processado'), 'good'],
    unreadable:
      open.length === 0 && cases.length > 0
        ? [say('Dealt with', 'Tratado'), 'plain']
        : [say('Unreadable', 'Ilegível'), 'bad'],
  };
  const [state, tone] = states[event.state];
  const title = say('Event from PIED', 'Evento da PIED');

  const body = (
    <>
      <h1>
        {title} <span class={`badge ${tone}`}>{state}</span>
      </h1>
      {await casesAndActions(ctx, visit, open, event.problem ? [reprocessButton(visit, id)] : [])}
      {deeds.length > 0 && (
        <Card title={say('What was done', 'O que foi feito')}>
          {deeds.map(([what, at, who]) => (
            <p>
              <Time at={at} soft /> <b>{what}.</b> {who}
            </p>
          ))}
        </Card>
      )}
      <Card>
        <Fields
          of={[
            [causeName(visit, ORDER_LABELS, event.source), <Time at={event.receivedAt} />],
            [say('Problem', 'Problema'), event.problem && inWords(visit, event.problem)],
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
