import { hash } from 'node:crypto';
import { email, emails, url } from '../../platform/config/formats.ts';
import type { Reader } from '../../platform/config/reader.ts';
import type { AlertChannel } from '../../ports/alerts.ts';
import { type Address, addresses } from './addresses.ts';
import { byEmail } from './email.ts';
import { byWebhook } from './webhook.ts';

type About = AlertChannel['about'];

const PAYMENTS: About = ['payments', 'fleet'];

/** Where a setting for payments is set, the alerts about payments go only there. */
const general = (ofPayments: unknown[]): About =>
  ofPayments.length > 0 ? ['orders', 'fleet'] : ['orders', 'payments', 'fleet'];

export function readAlertChannels(reader: Reader): AlertChannel[] {
  const { ALERT_WEBHOOK_URL: others = [], PAYMENT_ALERT_WEBHOOK_URL: ofPayments = [] } = reader.read(
    'alerts',
    {
      ALERT_WEBHOOK_URL: {
        format: addresses,
        meaning: 'A list of webhooks of Slack, Google Chat, Teams, Discord, Telegram, PagerDuty or your own.',
      },
      PAYMENT_ALERT_WEBHOOK_URL: {
        format: addresses,
        meaning: 'Takes the place of `ALERT_WEBHOOK_URL` for alerts about payments.',
      },
    },
  );
  return [
    ...webhooks('alert', 'ALERT_WEBHOOK_URL', others, general(ofPayments)),
    ...webhooks('payment-alert', 'PAYMENT_ALERT_WEBHOOK_URL', ofPayments, PAYMENTS),
    ...mailboxes(reader),
  ];
}

/**
 * Waiting alerts stay with a channel's name. A lone chat keeps its name when its URL changes. One of several is named by
 * its URL's hash, wherever it is in the list, and so is a pager, which must not get what was meant for a chat.
 */
function webhooks(prefix: string, setting: string, list: Address[], about: About): AlertChannel[] {
  const channels = list.map((address, index) => {
    const sender = byWebhook(address);
    const isLoneChat = list.length === 1 && !sender.isPager;
    return {
      name: `${prefix}-${isLoneChat ? 'webhook' : `${address.service}-${hash('sha256', address.url).slice(0, 8)}`}`,
      setting: list.length > 1 ? `${setting} #${index + 1}` : setting,
      about,
      ...sender,
    };
  });
  return channels.filter((channel) => channel === channels.find(({ name }) => name === channel.name));
}

function mailboxes({ read }: Reader): AlertChannel[] {
  const {
    ALERT_SMTP_URL: server,
    ALERT_EMAIL_TO: to = [],
    PAYMENT_ALERT_EMAIL_TO: ofPayments = [],
    ALERT_EMAIL_FROM: from,
  } = read('alerts', {
    ALERT_SMTP_URL: {
      format: url(['smtps', 'smtp']),
      needs: ['ALERT_EMAIL_TO'],
      meaning:
        '`smtp://` or `smtps://`, with its login. TLS is required, except on loopback or with `?requireTLS=false`.',
    },
    ALERT_EMAIL_TO: { format: emails, needs: ['ALERT_SMTP_URL'], meaning: 'A list of recipients.' },
    PAYMENT_ALERT_EMAIL_TO: {
      format: emails,
      needs: ['ALERT_SMTP_URL'],
      meaning: 'Takes the place of `ALERT_EMAIL_TO` for alerts about payments.',
    },
    ALERT_EMAIL_FROM: { format: email, meaning: 'By default the first recipient is the sender.' },
  });
  const mailbox = (name: string, setting: string, list: string[], about: About): AlertChannel[] =>
    server && list.length > 0 ? [{ name, setting, about, ...byEmail(server, list, from) }] : [];
  return [
    ...mailbox('alert-email', 'ALERT_EMAIL_TO', to, general(ofPayments)),
    ...mailbox('payment-alert-email', 'PAYMENT_ALERT_EMAIL_TO', ofPayments, PAYMENTS),
  ];
}
