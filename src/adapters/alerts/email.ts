import type { Transporter } from 'nodemailer';
import { messageOf } from '../../platform/failure.ts';
import { isLoopback } from '../../platform/loopback.ts';
import type { Message } from '../../platform/message.ts';
import { excerpt } from '../../platform/text.ts';
import { within } from '../../platform/time.ts';
import type { AlertRefusal } from '../../ports/alerts.ts';
import { ALERT } from './messages.ts';
import { SEND_TIMEOUT, type Sender } from './sender.ts';

/** Plain text only, so that nothing in it can become markup. */
export function byEmail(url: string, to: string[], from = to[0]): Sender {
  return {
    isPager: false,
    pace: { timeout: SEND_TIMEOUT, gap: 0 },
    probe: () => withSmtp(url, (smtp) => smtp.verify()).then(() => undefined, reasonOf),
    send(_, { title, subjectName, lines }) {
      const subject = excerpt(`[Vigia] ${title}${subjectName ? `: ${subjectName}` : ''}`, 200);
      const mail = { from, to, subject, text: lines.join('\n\n') };
      return withSmtp(url, (smtp) => smtp.sendMail(mail)).then(leftOut, (error: unknown) => ({
        reason: reasonOf(error),
      }));
    },
  };
}

interface Receipt {
  rejected?: string[];
  rejectedErrors?: { response?: string }[];
}

/** The mailer throws only if the server refuses every recipient. */
function leftOut({ rejected = [], rejectedErrors = [] }: Receipt): AlertRefusal | undefined {
  if (rejected.length === 0) return undefined;
  const words = excerpt(rejectedErrors[0]?.response ?? '', 100);
  return { reason: ALERT.leftOut({ recipients: rejected.join(', '), words }), isPartial: true };
}

async function withSmtp<T>(url: string, use: (smtp: Transporter) => Promise<T>): Promise<T> {
  const { createTransport } = await import('nodemailer');
  const address = new URL(url);
  // The URL's own `requireTLS` wins over this one.
  const requireTLS = !isLoopback(address) && address.searchParams.get('ignoreTLS') !== 'true';
  const smtp = createTransport({ url, requireTLS });
  try {
    return await within(SEND_TIMEOUT, use(smtp));
  } finally {
    smtp.close();
  }
}

function reasonOf(error: unknown): Message {
  const { command, response } = error as { command?: string; response?: string };
  return command === 'STARTTLS' && response
    ? ALERT.noStartTls({ words: excerpt(response, 100) })
    : messageOf(error);
}
