import { hash } from 'node:crypto';
import { z } from 'zod';
import { isSuccess } from '../../calls/http.ts';
import { SECOND } from '../../platform/time.ts';
import type { Alert } from '../../ports/alerts.ts';
import type { Answer } from '../../ports/call.ts';
import {
  cut,
  escapeForSlack,
  escapeMarkdown,
  fitted,
  jsonBytes,
  withoutAngleBrackets,
  withoutCardFunctions,
  withoutMentions,
} from './text.ts';

/** How one service takes a webhook. */
interface Service {
  /** The host names that choose it. */
  hosts?: RegExp;
  /** A query parameter that the URL must have. It is taken out of the URL, and given to `gap` and `body` as `to`. */
  addressee?: string;
  /** Query parameters to add. */
  query?: Record<string, string>;
  isPager?: boolean;
  /** The wait between two messages. */
  gap: (to: string) => number;
  body: (alert: Alert, to: string) => object;
  /** Without this, any 2xx is a success and the answer's body is not read. */
  read?: (answer: Answer) => Receipt;
}

interface Receipt {
  isPosted: boolean;
  /** The service's own words for a refusal. */
  words?: string | undefined;
  retryAfterSeconds?: number | undefined;
}

/** An answer of another shape, such as a proxy's page, gives no field. */
function fieldsOf<Shape extends z.ZodRawShape>(
  { text }: Answer,
  shape: Shape,
): Partial<z.infer<z.ZodObject<Shape>>> {
  try {
    return z.object(shape).partial().parse(JSON.parse(text)) as Partial<z.infer<z.ZodObject<Shape>>>;
  } catch {
    return {};
  }
}

const oneToALine = (lines: string[]): string => lines.join('\n');

const slackText = (alert: Alert, escape = escapeForSlack): string =>
  fitted(alert, { escape, write: oneToALine, fits: ({ length }) => length <= 40_000 });

/** For any other URL. Slack's imitators, such as Mattermost, show its `text`, and find @channel in it. */
const webhook: Service = {
  gap: () => SECOND,
  body: (alert) => ({
    text: slackText(alert, (line) => withoutMentions(escapeForSlack(line))),
    kind: alert.kind,
    subject: alert.subject,
    status: alert.status,
  }),
};

const slack: Service = {
  hosts: /^hooks\.slack\.com$/,
  gap: () => SECOND,
  body: (alert) => ({ text: slackText(alert) }),
  read: (answer) => ({ isPosted: isSuccess(answer), words: /^\w+$/.exec(answer.text)?.[0] }),
};

/** It answers 400 to any field that it does not know. */
const gchat: Service = {
  hosts: /^chat\.googleapis\.com$/,
  gap: () => SECOND,
  body: (alert) =>
    fitted(alert, {
      escape: withoutAngleBrackets,
      write: (lines) => ({ text: oneToALine(lines) }),
      fits: (body) => jsonBytes(body) <= 32_000,
    }),
  read: (answer) => ({
    isPosted: isSuccess(answer),
    words: fieldsOf(answer, { error: z.object({ status: z.string() }) }).error?.status,
  }),
};

/** A workflow answers 202 before it runs, so nothing shows whether it then posts. */
const teams: Service = {
  hosts: /\.environment\.api\.powerplatform\.com$|\.logic\.azure\.com$/,
  gap: () => SECOND / 4,
  body: (alert) =>
    fitted(alert, {
      escape: (line) => withoutCardFunctions(escapeMarkdown(line)),
      write(lines) {
        const body = lines.map((text) => ({ type: 'TextBlock', text, wrap: true }));
        const content = { type: 'AdaptiveCard', version: '1.3', body };
        return {
          type: 'message',
          attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }],
        };
      },
      fits: (body) => jsonBytes(body) <= 28_000,
    }),
};

const discord: Service = {
  hosts: /^((ptb|canary)\.)?discord(app)?\.com$/,
  // Without it Discord answers 204, even for a message that it did not save.
  query: { wait: 'true' },
  gap: () => SECOND,
  body: (alert) => ({
    content: fitted(alert, {
      escape: escapeMarkdown,
      write: oneToALine,
      fits: ({ length }) => length <= 2000,
    }),
    allowed_mentions: { parse: [] },
  }),
  read(answer) {
    const { id, message, retry_after } = fieldsOf(answer, {
      id: z.unknown(),
      message: z.string(),
      retry_after: z.number(),
    });
    return {
      isPosted: isSuccess(answer) && id !== undefined,
      words: message,
      retryAfterSeconds: retry_after,
    };
  },
};

/** With no `parse_mode` it reads no markup. */
const telegram: Service = {
  hosts: /^api\.telegram\.org$/,
  addressee: 'chat_id',
  // A group, whose id is negative or a name, takes 20 messages a minute.
  gap: (chat) => (/^\d/.test(chat) ? SECOND : 3 * SECOND),
  body: (alert, chat) => ({
    chat_id: chat,
    text: fitted(alert, { escape: withoutMentions, write: oneToALine, fits: ({ length }) => length <= 4096 }),
  }),
  read(answer) {
    const { ok, description, parameters } = fieldsOf(answer, {
      ok: z.boolean(),
      description: z.string(),
      parameters: z.object({ retry_after: z.number().optional() }),
    });
    return { isPosted: ok === true, words: description, retryAfterSeconds: parameters?.retry_after };
  },
};

const SEVERITIES = { grave: 'critical', urgent: 'error', routine: 'warning' };

const pagerduty: Service = {
  hosts: /^events\.(eu\.)?pagerduty\.com$/,
  addressee: 'routing_key',
  isPager: true,
  gap: () => SECOND / 2,
  body(alert, routingKey) {
    const keys = { routing_key: routingKey, dedup_key: dedupKeyOf(alert) };
    if (alert.status === 'closed') return { ...keys, event_action: 'resolve' };
    const payload = {
      summary: cut([alert.title, alert.subjectName].filter(Boolean).join(': '), 1024),
      source: 'vigia',
      severity: alert.gravity ? SEVERITIES[alert.gravity] : 'info',
      custom_details: {
        text: fitted(alert, { write: oneToALine, fits: (text) => jsonBytes(text) <= 500_000 }),
      },
    };
    return { ...keys, event_action: 'trigger', payload };
  },
  read: (answer) => ({
    isPosted: answer.status === 202,
    words: fieldsOf(answer, { errors: z.array(z.string()) }).errors?.[0],
  }),
};

/** Not the case's id, which a restore may change, and which an outage of Postgres does not have until it is over. */
function dedupKeyOf({ kind, subject, incident = subject ?? '' }: Alert): string {
  const key = `vigia:${kind}:${incident}`;
  return Buffer.byteLength(key) <= 255 ? key : `vigia:${kind}:${hash('sha256', incident)}`;
}

export const SERVICES = { slack, gchat, teams, discord, telegram, pagerduty, webhook };

export type ServiceName = keyof typeof SERVICES;
