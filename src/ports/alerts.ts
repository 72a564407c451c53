import type { AlertRoute } from '../platform/config/settings.ts';
import type { Message } from '../platform/message.ts';
import type { Http, Pace, Refusal } from './call.ts';

/** An alert in words, not yet escaped for any channel. */
export interface Alert {
  kind: string;
  subject: string | null;
  /** The subject in the reader's language. */
  subjectName?: string | undefined;
  /** What the alerts of one case have in common, where its subject may change. */
  incident?: string | undefined;
  gravity?: 'grave' | 'urgent' | 'routine' | undefined;
  status: 'open' | 'closed';
  title: string;
  lines: string[];
}

export interface AlertChannel extends AlertRoute {
  /** Where it is in the settings, such as `ALERT_WEBHOOK_URL #2`. */
  setting: string;
  pace: Pace;
  /** For the doctor: a URL with no token, that must take connections; or a check that gives why it failed. */
  probe: string | (() => Promise<Message | undefined>);
  send: (http: Http, alert: Alert) => Promise<AlertRefusal | undefined>;
}

export interface AlertRefusal extends Refusal {
  /** Other recipients took it, so it must not be sent again. */
  isPartial?: boolean;
}
