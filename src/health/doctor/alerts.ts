import { ORDERS_WING } from '../../orders/wing.ts';
import { languageOf } from '../../platform/language.ts';
import type { Alert, AlertChannel } from '../../ports/alerts.ts';
import { type Check, fail, ok, type Probes, takesConnections, warn } from './check.ts';

const CHECK_NAMES: Record<string, string> = {
  ALERT_WEBHOOK_URL: 'Alert webhook',
  PAYMENT_ALERT_WEBHOOK_URL: 'Payment alerts',
  ALERT_EMAIL_TO: 'Alert e-mail',
  PAYMENT_ALERT_EMAIL_TO: 'Payment e-mail',
};

export function alertChecks(
  { systems: { alertChannels } }: Probes,
  withTestAlerts: boolean,
): Record<string, Check> {
  return Object.fromEntries([
    ['Alerts', hasChannels],
    ...alertChannels.map(probeOf),
    ...(withTestAlerts ? alertChannels.map(testOf) : []),
  ]);
}

const hasChannels: Check = ({ settings, systems: { alertChannels: channels } }) => {
  const wing = ORDERS_WING.isOn(settings) ? 'orders' : 'payments';
  return channels.some(({ about }) => about.includes(wing))
    ? ok(channels.map(({ name, setting }) => `${name} (${setting})`).join(', '))
    : (channels.length > 0 ? warn : fail)(
        `${channels.length > 0 ? `about ${wing} ` : ''}have no channel, so nobody is told; set ALERT_WEBHOOK_URL or ALERT_SMTP_URL`,
      );
};

function probeOf({ setting, probe }: AlertChannel): [string, Check] {
  return [
    setting.replace(/^\w+/, (name) => CHECK_NAMES[name] ?? name),
    async () => {
      if (typeof probe === 'string') return takesConnections(probe);
      const failure = await probe();
      return failure ? fail(failure) : ok('the server takes the login; nothing was sent');
    },
  ];
}

/** Straight to the channel, so that it needs neither store nor a worker. */
function testOf({ name, isPager, send }: AlertChannel): [string, Check] {
  return [
    `Test: ${name}`,
    async ({ http, settings }) => {
      const { say } = languageOf(settings);
      const line = say(
        'Someone ran vigia doctor --test-alert. Nothing is wrong.',
        'Alguém rodou vigia doctor --test-alert. Não há nada de errado.',
      );
      const title = say('Test alert', 'Alerta de teste');
      const alert: Alert = { kind: 'test', subject: null, status: 'open', title, lines: [line] };
      let refusal = await send(http, alert);
      if (isPager) refusal ??= await send(http, { ...alert, status: 'closed' });
      return refusal ? fail(refusal.reason) : ok(isPager ? 'was taken, and resolved' : 'was taken');
    },
  ];
}
