import { alertChannels } from '../../../cases/channels.ts';
import { groupOpenCases } from '../../../cases/queries.ts';
import { wordsFor } from '../../../cases/words.ts';
import { webhooksByHour } from '../../../inbox/hours.ts';
import { lastPoll } from '../../../intake/polls.ts';
import { readStatus, type Status } from '../../../operations/status.ts';
import { countUnsent } from '../../../orders/queries.ts';
import { ambiguousPerDay } from '../../../payments/measures.ts';
import { msBetween } from '../../../platform/time.ts';
import { measureSilence, silencesSince } from '../../../watchdog/silences.ts';
import { caseCards } from '../case-cards.tsx';
import { AmbiguousChart, lastDays, WebhookChart } from '../charts.tsx';
import { type ConsolePage, link, type Visit } from '../page.ts';
import { OrderTiles, PaymentTiles } from '../tiles.tsx';

// Of each kind, so that a flood of one cannot push the others out of sight.
const SHOWN = 3;

export const homePage: ConsolePage = async (ctx, visit) => {
  const { db, settings } = ctx;
  const { say, number } = visit;
  const [week, fortnight] = [lastDays(visit, 7), lastDays(visit, 14)];
  const since = week[0]?.from ?? visit.now;
  const status = await readStatus(ctx);
  const groups = await groupOpenCases(db, SHOWN);
  const cases = groups.flatMap(({ oldest }) => oldest);
  const cards = await caseCards(db, visit, cases);
  const takesPayments = settings.cielo.merchantId !== undefined;

  const body = (
    <>
      {warningsOf(visit, status).map((warning) => (
        <p class="notice bad" role="alert">
          {warning}
        </p>
      ))}
      <h1>
        {say('Needs a person', 'Precisa de alguém')}{' '}
        {status.openCases > 0 && <span class="badge bad">{number(status.openCases)}</span>}
      </h1>
      {groups.length === 0 && (
        <p class="notice good">{say('Nothing. No case is open.', 'Nada. Não há casos abertos.')}</p>
      )}
      {groups.map(({ kind, count, oldest }) => (
        <>
          {cards.filter((_, index) => cases[index]?.kind === kind)}
          {count > SHOWN && (
            <p class="card">
              <a
                href={link('/cases', { kind })}
              >{`${wordsFor(visit, oldest[0]).title}: ${say(`${number(count - SHOWN)} more`, `mais ${number(count - SHOWN)}`)} →`}</a>
            </p>
          )}
        </>
      ))}
      <h1>{say('How things stand', 'Situação')}</h1>
      <OrderTiles
        status={status}
        silence={await measureSilence(ctx)}
        poll={await lastPoll(db, 'begun')}
        unsent={(await countUnsent(db)).recent}
      />
      {takesPayments && <PaymentTiles measures={status.payments} />}
      <div class="columns">
        <WebhookChart
          days={week}
          hours={await webhooksByHour(db, since)}
          silences={await silencesSince(db, since)}
        />
        {takesPayments && (
          <AmbiguousChart
            days={fortnight}
            counts={
              await ambiguousPerDay(
                db,
                fortnight.map(({ from }) => from),
              )
            }
          />
        )}
      </div>
    </>
  );
  return {
    title: `${status.openCases > 0 ? `(${status.openCases}) ` : ''}${say('Home', 'Início')}`,
    section: '',
    body,
    live: true,
  };
};

/** What would keep a case from being raised, or from being heard of. */
function warningsOf({ say, settings, now }: Visit, { lastWatchdogAt }: Status): string[] {
  const isWatching =
    lastWatchdogAt && msBetween(lastWatchdogAt, now) < Math.max(3 * settings.watchdog.interval, 30_000);
  return [
    Object.keys(alertChannels(settings)).length === 0 &&
      say(
        'Alerts have no channel, so nobody is told of a case. Set ALERT_WEBHOOK_URL or ALERT_SMTP_URL.',
        'Os alertas não têm canal, e ninguém é avisado de um caso. Defina ALERT_WEBHOOK_URL ou ALERT_SMTP_URL.',
      ),
    !isWatching &&
      say(
        'The watchdog is not running, so nothing is being checked. Start a worker with the scheduler role.',
        'O watchdog não está rodando, e nada está sendo verificado. Inicie um worker com o papel scheduler.',
      ),
  ].filter((warning) => warning !== false);
}
