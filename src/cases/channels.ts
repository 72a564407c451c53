import type { Transporter } from 'nodemailer';
import { SEND_TIMEOUT } from '../core/outbox.ts';
import { deadlineIn, failureOf, type Http, isSuccess } from '../platform/outbound.ts';
import type { Settings } from '../platform/settings.ts';
import { describeError, excerpt } from '../platform/text.ts';
import { within } from '../platform/time.ts';

/** An alert as the outbox keeps it: already in words, and not yet escaped for any channel. */
export interface Alert {
  kind: string;
  subject: string | null;
  status: 'open' | 'closed';
  title: string;
  lines: string[];
}

/** Gives the reason for a failure, or nothing. */
export type SendAlert = (http: Http, alert: Alert) => Promise<string | undefined>;

/** The channels that are set, by their name in the outbox. */
export function alertChannels({ alerts }: Settings): Record<string, SendAlert> {
  return {
    ...(alerts.webhookUrl && { 'alert-webhook': byWebhook(alerts.webhookUrl) }),
    ...(alerts.smtpUrl && { 'alert-email': byEmail(alerts.smtpUrl, alerts) }),
  };
}

function byWebhook(url: string): SendAlert {
  return async (http, { kind, subject, status, title, lines }) => {
    const body = JSON.stringify({
      text: escapeForSlack([title, ...lines].join('\n')),
      kind,
      subject,
      status,
    });
    const outcome = await http.call({ method: 'POST', url, body }, deadlineIn(SEND_TIMEOUT));
    return isSuccess(outcome) ? undefined : failureOf(outcome);
  };
}

// Slack reads <…> as a link or a mention, and decodes exactly these three entities.
function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

// Plain text only, so that nothing in it can become markup.
function byEmail(url: string, { emailTo: to, emailFrom }: Settings['alerts']): SendAlert {
  return (_, alert) =>
    withSmtp(url, (smtp) =>
      smtp.sendMail({
        from: emailFrom ?? to[0],
        to,
        subject: excerpt(`[Vigia] ${alert.title}${alert.subject ? `: ${alert.subject}` : ''}`, 200),
        text: alert.lines.join('\n\n'),
      }),
    );
}

/** Gives the reason for a failure, or nothing. */
export async function withSmtp(
  url: string,
  use: (smtp: Transporter) => Promise<unknown>,
): Promise<string | undefined> {
  const { createTransport } = await import('nodemailer');
  const smtp = createTransport(url);
  try {
    await within(SEND_TIMEOUT, use(smtp));
    return undefined;
  } catch (error) {
    return describeError(error);
  } finally {
    smtp.close();
  }
}
