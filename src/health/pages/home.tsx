import type { VNode } from 'preact';
import { ROLE_QUEUES } from '../../../queues/names.ts';
import { readHold } from '../../cases/holds.ts';
import type { CaseKind } from '../../cases/kind.ts';
import { caseCards } from '../../cases/pages/cards.tsx';
import { type CaseGroup, findCases, groupOpenCases } from '../../cases/queries.ts';
import { wordsFor } from '../../cases/words.ts';
import { ERP_UNREACHABLE, LOOKUP_UNTRUSTED } from '../../orders/delivery/cases.ts';
import { DISPATCH_HOLD } from '../../orders/hold.ts';
import { webhooksByHour } from '../../orders/inbox/hours.ts';
import { INBOX_STUCK } from '../../orders/inbox/overdue.ts';
import { POLL_FAILING } from '../../orders/intake/cases.ts';
import { readPollStanding } from '../../orders/intake/poll-standing.ts';
import { countUnsent } from '../../orders/queries.ts';
import { WEBHOOK_SILENCE } from '../../orders/watchdog/silence-case.ts';
import { measureSilence, outagesSince } from '../../orders/watchdog/silences.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import { ambiguousPerDay } from '../../payments/measures.ts';
import { ACQUIRER_UNREACHABLE } from '../../payments/sales/cases.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import type { Wing } from '../../ports/feature.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { lastDays } from '../../ui/chart.tsx';
import { type ConsolePage, link, useVisit, type Visit } from '../../ui/page.ts';
import { readStandstills, type Standstills, standstillsIn } from '../../work/standstills.ts';
import { failingInserts, lastWentUnanswered } from '../call-health.ts';
import { readStatus, type Status } from '../status.ts';
import { AmbiguousChart, WebhookChart } from './charts.tsx';
import { DispatchTile, SalesTile } from './flow-tiles.tsx';
import { PollTile, WaitingTile, WebhookTile } from './order-tiles.tsx';
import { PaymentTiles } from './payment-tiles.tsx';
import { Processes } from './processes.tsx';
import { warningsOf } from './warnings.ts';

// Of each kind, so that a flood of one cannot push the others out of sight.
const SHOWN = 3;

/** What the warnings and the tiles are all drawn from, so that they agree. */
interface Reading {
  status: Status;
  standstills: Standstills;
}

export const homePage: ConsolePage = async (ctx, visit) => {
  const { say, number, settings } = visit;
  const [status, standstills] = await Promise.all([readStatus(ctx), readStandstills(ctx)]);
  const groups = await groupOpenCases(ctx, SHOWN);
  const reading = { status, standstills };
  const warnings = warningsOf(visit, status, standstills);

  const body = (
    <>
      {warnings.map((warning) => (
        <p class="notice bad" role="alert">
          {warning}
        </p>
      ))}
      <h1>
        {say('Needs a person', 'Precisa de alguém')}{' '}
        {status.openCases > 0 && <span class="badge bad">{number(status.openCases)}</span>}
      </h1>
      {groups.length === 0 && warnings.length === 0 && (
        <p class="notice good">{say('Nothing. No case is open.', 'Nada. Não há casos abertos.')}</p>
      )}
      {groups.length === 0 && warnings.length > 0 && (
        <p class="notice plain">
          {say(
            'No case is open, but see the warning above.',
            'Não há casos abertos, mas veja o aviso acima.',
          )}
        </p>
      )}
      {await Promise.all(groups.map((group) => cardsOf(ctx, visit, group)))}
      <h1>{say('How things stand', 'Situação')}</h1>
      {ctx.features.wings.map(
        (wing) => !wing.isOn(settings) && visit.shows(wing) && <SwitchedOff wing={wing} />,
      )}
      {ORDERS_WING.isOn(settings) && (await orderTiles(ctx, reading))}
      {PAYMENTS_WING.isOn(settings) && (await paymentTiles(ctx, reading))}
      {await charts(ctx, visit)}
      <Processes processes={status.processes} standstills={standstills} />
      <p class="soft">{journalWords(visit, status.journal.since)}</p>
    </>
  );
  return {
    title: `${status.openCases > 0 ? `(${status.openCases}) ` : ''}${say('Home', 'Início')}`,
    section: '',
    body,
    live: true,
  };
};

function SwitchedOff({ wing: { name, title } }: { wing: Wing }): VNode {
  const { say } = useVisit();
  return (
    <p class="notice warn">
      <a href={link(`/${name}`)}>{say(...title)}</a>{' '}
      {say(
        'are switched off, but Vigia has records of them from before. Any that is unfinished waits until they are set up again.',
        'estão desligados, mas o Vigia tem registros deles de antes. O que não terminou espera até que sejam configurados de novo.',
      )}
    </p>
  );
}

function journalWords({ say, time }: Visit, since: Date | null): string {
  return since
    ? say(
        `The journal reaches back to ${time(since)}. A backup from then on can be made good.`,
        `O diário vai até ${time(since)}. Uma cópia de segurança feita desde então pode ser recomposta.`,
      )
    : say(
        'The journal cannot be read, or has not begun.',
        'O diário não pôde ser lido, ou ainda não começou.',
      );
}

async function cardsOf(ctx: Runtime, visit: Visit, { kind, count, oldest }: CaseGroup): Promise<VNode> {
  const causes = (await kind.groups?.(ctx.db))?.slice(0, SHOWN) ?? [];
  const shared = causes.filter(({ cases }) => cases.length > 1);
  const lone = causes.filter(({ cases }) => cases.length === 1).flatMap(({ cases }) => cases);
  const alone = causes.length > 0 ? await findCases(ctx, lone) : oldest;
  const rest = count - shared.flatMap(({ cases }) => cases).length - alone.length;
  const more = visit.number(rest);
  return (
    <>
      {shared.map(({ card }) => card)}
      {await caseCards(ctx, visit, alone)}
      {rest > 0 && (
        <p class="card">
          <a href={link('/cases', { kind: kind.name })}>
            {`${wordsFor(visit, oldest[0]).title}: ${visit.say(`${more} more`, `mais ${more}`)} →`}
          </a>
        </p>
      )}
    </>
  );
}

function hasTrouble({ status }: Reading, ...kinds: CaseKind[]): boolean {
  return status.troubles.some(({ kind }) => kinds.some(({ name }) => name === kind));
}

async function orderTiles(ctx: Runtime, reading: Reading): Promise<VNode> {
  const { db } = ctx;
  const { status, standstills } = reading;
  const [intake] = standstillsIn(standstills, ['normalize', 'upsert']);
  const { recent, missing } = await countUnsent(db);
  const isSilent = hasTrouble(reading, WEBHOOK_SILENCE);
  return (
    <div class="tiles">
      <WebhookTile
        lastAt={status.lastWebhookAt}
        silence={await measureSilence(ctx)}
        isSilent={isSilent}
        standstill={intake}
      />
      <PollTile lastAt={status.lastPollAt} standing={await readPollStanding(ctx, standstills)} />
      <DispatchTile
        standing={{
          flow: status.dispatch,
          standstill: standstillsIn(standstills, ROLE_QUEUES.dispatch)[0],
          hasTrouble: hasTrouble(reading, ERP_UNREACHABLE, LOOKUP_UNTRUSTED),
          failure: await failingInserts(db),
        }}
        hold={await readHold(db, DISPATCH_HOLD)}
        queued={status.orders.queued}
      />
      <WaitingTile
        unsent={recent}
        missing={missing}
        delivered={status.orders.delivered - missing}
        mayBeShort={intake !== undefined || isSilent || hasTrouble(reading, INBOX_STUCK, POLL_FAILING)}
      />
    </div>
  );
}

async function paymentTiles({ db }: Runtime, reading: Reading): Promise<VNode> {
  const { status, standstills } = reading;
  return (
    <div class="tiles">
      <SalesTile
        standing={{
          flow: status.sales,
          standstill: standstillsIn(standstills, ROLE_QUEUES.payments)[0],
          hasTrouble: hasTrouble(reading, ACQUIRER_UNREACHABLE),
          failure: await lastWentUnanswered(db, 'sales'),
        }}
      />
      <PaymentTiles measures={status.payments} />
    </div>
  );
}

async function charts({ db, settings }: Runtime, visit: Visit): Promise<VNode> {
  const [week, fortnight] = [lastDays(visit, 7), lastDays(visit, 14)];
  const since = week[0]?.from ?? visit.now;
  const dayStarts = fortnight.map(({ from }) => from);
  return (
    <div class="columns">
      {ORDERS_WING.isOn(settings) && (
        <WebhookChart
          days={week}
          hours={await webhooksByHour(db, since)}
          outages={await outagesSince(db, since)}
        />
      )}
      {PAYMENTS_WING.isOn(settings) && (
        <AmbiguousChart days={fortnight} counts={await ambiguousPerDay(db, dayStarts)} />
      )}
    </div>
  );
}
