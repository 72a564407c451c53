import { SEND_TIMEOUT } from '../core/outbox.ts';
import { deadlineIn, failureOf, type Http, isSuccess } from '../platform/outbound.ts';
import type { Settings } from '../platform/settings.ts';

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
