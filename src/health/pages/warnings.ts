import { ROLE_QUEUES } from '../../../queues/names.ts';
import { isWatchdogLate } from '../../orders/watchdog/silences.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import { inWords } from '../../platform/message.ts';
import type { Visit } from '../../ui/page.ts';
import { standstillWords } from '../../work/standstill-words.ts';
import { type Standstills, standstillsIn } from '../../work/standstills.ts';
import { ALERTS_FAILING } from '../fleet/failing-channels.ts';
import { neededRoles } from '../fleet/signs.ts';
import type { Status } from '../status.ts';

/** What has stopped work at this moment, and what would keep a case from being raised or heard of. */
export function warningsOf(visit: Visit, status: Status, standstills: Standstills): string[] {
  const { say, settings } = visit;
  const { postgres, redis } = status.stores;
  const unwritable = Object.entries({ Postgres: postgres, Redis: redis }).filter(
    ([, { writable }]) => !writable,
  );
  const needed = neededRoles(settings).flatMap((role) => ROLE_QUEUES[role]);
  const stopped = standstillsIn(standstills, needed).filter(
    ({ cause }) => cause !== 'redis' || redis.writable,
  );
  return [
    ...unwritable.map(([name, { problem }]) => {
      const why = inWords(visit, problem ?? '');
      return say(
        `${name} takes no writes, so work stands still until it is back: ${why}`,
        `O ${name} não aceita gravações, então o trabalho fica parado até ele voltar: ${why}`,
      );
    }),
    ...stopped.map((standstill) => {
      const { happened, toDo } = standstillWords(visit, standstill);
      return `${happened} ${toDo}`;
    }),
    ...status.troubles
      .filter(({ kind }) => kind === ALERTS_FAILING.name)
      .map(({ subject }) =>
        say(
          `The channel ${subject} is not taking alerts, so whoever reads it is told of no case.`,
          `O canal ${subject} não está recebendo os alertas, então quem o lê não fica sabendo dos casos.`,
        ),
      ),
    settings.alertRoutes.length === 0 &&
      say(
        'Alerts have no channel, so nobody is told of a case. Set ALERT_WEBHOOK_URL or ALERT_SMTP_URL.',
        'Os alertas não têm canal, e ninguém é avisado de um caso. Defina ALERT_WEBHOOK_URL ou ALERT_SMTP_URL.',
      ),
    unwritable.length === 0 && ORDERS_WING.isOn(settings) && watchdogWarning(visit, status, standstills),
  ].filter((warning) => warning !== false);
}

function watchdogWarning(
  { say, settings, now }: Visit,
  status: Status,
  standstills: Standstills,
): string | false {
  if (status.lastWatchdogAt && !isWatchdogLate(status.lastWatchdogAt, { settings, now })) return false;
  const unchecked = say(
    'The watchdog is not running, so a silent webhook would not be noticed.',
    'A vigilância não está rodando, então um webhook em silêncio não seria percebido.',
  );
  // Where the scheduler cannot work, another warning says why, and what to do.
  if (standstills.schedule) return unchecked;
  const toDo = say(
    'The scheduler is running. If this lasts, read its log.',
    'O processo scheduler está rodando. Se isso continuar, leia o log dele.',
  );
  return `${unchecked} ${toDo}`;
}
