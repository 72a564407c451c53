import type { Transporter } from 'nodemailer';
import { deadlineIn, failureOf, isSuccess, retryAfterMs } from '../calls/http.ts';
import type { Settings } from '../platform/config/settings.ts';
import { messageOf } from '../platform/failure.ts';
import { isLoopback } from '../platform/loopback.ts';
import type { Message } from '../platform/message.ts';
import { excerpt } from '../platform/text.ts';
import { SECOND, within } from '../platform/time.ts';
import type { Http, Outcome } from '../ports/call.ts';
import type { Audience } from './kind.ts';
import { ALERT } from './messages.ts';
import type { Pace, Refusal } from './outbox.ts';

/** An alert in words, not yet escaped for any channel. */
export interface Alert {
  kind: string;
  subject: string | null;
  /** The subject in the reader's language. */
  subjectName?: string | undefined;
  status: 'open' | 'closed';
  title: string;
  lines: string[];
}

export interface AlertChannel {
  /** Which alerts it gets. */
  about: readonly Audience[];
  pace: Pace;
  send: (http: Http, alert: Alert) => Promise<Refusal | undefined>;
}

const SEND_TIMEOUT = 10 * SECOND;

/** The channels that are set, by their name in the outbox. One for payments takes those from its general twin. */
export function alertChannels(settings: Settings): Record<string, AlertChannel> {
  const { webhookUrl, paymentWebhookUrl, smtpUrl, emailTo, paymentEmailTo, emailFrom } = settings.alerts;
  const mail = (about: Audience[], url: string, to: string[]): AlertChannel =>
    byEmail(about, url, to, emailFrom);
  const general = (hasTwin: boolean): Audience[] =>
    hasTwin ? ['orders', 'fleet'] : ['orders', 'payments', 'fleet'];
  const payments: Audience[] = ['payments', 'fleet'];
  const mailsPayments = paymentEmailTo.length > 0;
  return {
    ...(webhookUrl && { 'alert-webhook': byWebhook(general(Boolean(paymentWebhookUrl)), webhookUrl) }),
    ...(paymentWebhookUrl && { 'payment-alert-webhook': byWebhook(payments, paymentWebhookUrl) }),
    ...(smtpUrl && { 'alert-email': mail(general(mailsPayments), smtpUrl, emailTo) }),
    ...(smtpUrl && mailsPayments && { 'payment-alert-email': mail(payments, smtpUrl, paymentEmailTo) }),
  };
}

function byWebhook(about: Audience[], url: string): AlertChannel {
  return {
    about,
    // Slack takes one message a second.
    pace: { timeout: SEND_TIMEOUT, gap: SECOND },
    async send(http, { kind, subject, status, title, lines }) {
      const body = JSON.stringify({
        text: escapeForSlack([title, ...lines].join('\n')),
        kind,
        subject,
        status,
      });
      return refusalOf(
        await http.call({ method: 'POST', url, body, maxAnswerBytes: 0 }, deadlineIn(SEND_TIMEOUT)),
      );
    },
  };
}

/** What a webhook's receiver, Slack or the shop, said against a message. */
export function refusalOf(outcome: Outcome): Refusal | undefined {
  if (isSuccess(outcome)) return undefined;
  if (outcome.kind !== 'answered') return { reason: outcome.reason };
  // These say that the receiver is overloaded, so every message waits and not only this one.
  const isOverloaded = [429, 502, 504].includes(outcome.status);
  return {
    reason: failureOf(outcome),
    pauseMs: retryAfterMs(outcome) ?? (isOverloaded ? SECOND : undefined),
  };
}

// Slack reads <…> as a link or a mention, and decodes exactly these three entities.
function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

// Plain text only, so that nothing in it can become markup.
function byEmail(about: Audience[], url: string, to: string[], from = to[0]): AlertChannel {
  return {
    about,
    pace: { timeout: SEND_TIMEOUT, gap: 0 },
    async send(_, { title, subjectName, lines }) {
      const heading = excerpt(`[Vigia] ${title}${subjectName ? `: ${subjectName}` : ''}`, 200);
      const reason = await withSmtp(url, (smtp) =>
        smtp.sendMail({ from, to, subject: heading, text: lines.join('\n\n') }),
      );
      return reason === undefined ? undefined : { reason };
    },
  };
}

/** Gives the reason for a failure, or nothing. */
export async function withSmtp(
  url: string,
  use: (smtp: Transporter) => Promise<unknown>,
): Promise<Message | undefined> {
  const { createTransport } = await import('nodemailer');
  const address = new URL(url);
  // The URL's own `requireTLS` wins over this one.
  const requireTLS = !isLoopback(address) && address.searchParams.get('ignoreTLS') !== 'true';
  const smtp = createTransport({ url, requireTLS });
  try {
    await within(SEND_TIMEOUT, use(smtp));
    return undefined;
  } catch (error) {
    const { command, response } = error as { command?: string; response?: string };
    return command === 'STARTTLS' && response
      ? ALERT.noStartTls({ words: excerpt(response, 100) })
      : messageOf(error);
  } finally {
    smtp.close();
  }
}
