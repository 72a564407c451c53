import { alertChannels, withSmtp } from '../../cases/channels.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { languageOf } from '../../platform/language.ts';
import { describeError } from '../../platform/text.ts';
import type { Wing } from '../../ports/feature.ts';
import { accessChecks } from './access.ts';
import {
  type Check,
  type Finding,
  fail,
  ok,
  orNothing,
  type Probes,
  takesConnections,
  warn,
} from './check.ts';
import { erpChecks } from './erp.ts';
import { orderChecks } from './orders.ts';
import { paymentChecks } from './payments.ts';
import { storeChecks } from './stores.ts';

const alertChecks: Record<string, Check> = {
  Alerts({ settings }) {
    const channels = Object.entries(alertChannels(settings));
    const wing = ORDERS_WING.isOn(settings) ? 'orders' : 'payments';
    return channels.some(([, { about }]) => about.includes(wing))
      ? ok(channels.map(([name]) => name).join(', '))
      : (channels.length > 0 ? warn : fail)(
          `${channels.length > 0 ? `about ${wing} ` : ''}have no channel, so nobody is told; set ALERT_WEBHOOK_URL or ALERT_SMTP_URL`,
        );
  },

  'Alert webhook': ({ settings: { alerts } }) =>
    alerts.webhookUrl ? takesConnections(alerts.webhookUrl) : undefined,

  'Payment alerts': ({ settings: { alerts } }) =>
    alerts.paymentWebhookUrl ? takesConnections(alerts.paymentWebhookUrl) : undefined,

  async 'Alert e-mail'({ settings: { alerts } }) {
    if (!alerts.smtpUrl) return undefined;
    const failure = await withSmtp(alerts.smtpUrl, (smtp) => smtp.verify());
    return failure ? fail(failure) : ok('the server takes the login; nothing was sent');
  },

  Heartbeat: ({ settings: { watchdog } }) =>
    watchdog.heartbeatUrl
      ? takesConnections(watchdog.heartbeatUrl)
      : warn('HEARTBEAT_URL is unset, so nothing notices if Vigia itself stops'),
};

export interface NamedFinding extends Finding {
  name: string;
}

/** Straight to each channel, so that it needs neither store nor a worker. */
function testAlerts({ settings }: Probes): Record<string, Check> {
  const { say } = languageOf(settings);
  const checks = Object.entries(alertChannels(settings)).map(([name, { send }]): [string, Check] => [
    `Test: ${name}`,
    async ({ http }) => {
      const lines = [
        say(
          'Someone ran vigia doctor --test-alert. Nothing is wrong.',
          'Alguém rodou vigia doctor --test-alert. Não há nada de errado.',
        ),
      ];
      const title = say('Test alert', 'Alerta de teste');
      const refusal = await send(http, { kind: 'test', subject: null, status: 'open', title, lines });
      return refusal ? fail(refusal.reason) : ok('was taken');
    },
  ]);
  return Object.fromEntries(checks);
}

/** A wing that is off has one line in place of its checks. */
function wingChecks({ settings }: Probes, wing: Wing, checks: Record<string, Check>): Record<string, Check> {
  if (wing.isOn(settings)) return checks;
  return {
    [wing.title[0]]: async ({ db }) =>
      (await orNothing(wing.hasRecords(db)))
        ? warn('are off, but Vigia has records of them from before; any that is unfinished waits')
        : ok('are off'),
  };
}

/** Runs every check at once. None changes anything, here or outside, but for the test alerts. */
export async function examine(probes: Probes, withTestAlerts = false): Promise<NamedFinding[]> {
  const { acquirer } = probes.systems;
  const checks = {
    ...storeChecks,
    ...accessChecks,
    ...alertChecks,
    ...(withTestAlerts && testAlerts(probes)),
    ...wingChecks(probes, ORDERS_WING, { ...orderChecks, ...erpChecks }),
    ...wingChecks(probes, PAYMENTS_WING, acquirer ? paymentChecks(acquirer) : {}),
  };
  const findings = Object.entries(checks).map(async ([name, check]) => {
    try {
      const finding = await check(probes);
      return finding ? [{ name, ...finding }] : [];
    } catch (error) {
      return [{ name, ...fail(describeError(error)) }];
    }
  });
  return (await Promise.all(findings)).flat();
}
