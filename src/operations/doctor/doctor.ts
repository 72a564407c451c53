import { alertChannels, withSmtp } from '../../cases/channels.ts';
import { describeError } from '../../platform/text.ts';
import { type Check, type Finding, fail, ok, type Probes, takesConnections, warn } from './check.ts';
import { orderChecks } from './orders.ts';
import { paymentChecks } from './payments.ts';
import { storeChecks } from './stores.ts';

const peopleChecks: Record<string, Check> = {
  Operators: ({ settings: { web } }) =>
    web.operators.length > 0
      ? ok(web.operators.map(({ name }) => name).join(', '))
      : warn('OPERATORS is unset, so nobody can log in'),

  Alerts({ settings }) {
    const channels = Object.keys(alertChannels(settings));
    return channels.length > 0
      ? ok(channels.join(', '))
      : fail('have no channel, so nobody is told; set ALERT_WEBHOOK_URL or ALERT_SMTP_URL');
  },

  'Alert webhook': ({ settings: { alerts } }) =>
    alerts.webhookUrl ? takesConnections(alerts.webhookUrl) : undefined,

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

const CHECKS = { ...storeChecks, ...peopleChecks, ...orderChecks, ...paymentChecks };

export interface NamedFinding extends Finding {
  name: string;
}

/** Runs every check at once. None changes anything, here or outside. */
export async function examine(probes: Probes): Promise<NamedFinding[]> {
  const findings = Object.entries(CHECKS).map(async ([name, check]) => {
    try {
      const finding = await check(probes);
      return finding ? [{ name, ...finding }] : [];
    } catch (error) {
      return [{ name, ...fail(describeError(error)) }];
    }
  });
  return (await Promise.all(findings)).flat();
}
