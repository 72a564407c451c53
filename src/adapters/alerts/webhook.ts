import { unescape } from 'node:querystring';
import { asPause, deadlineIn, isSuccess, refusalOf } from '../../calls/http.ts';
import { CALL } from '../../calls/messages.ts';
import { excerpt } from '../../platform/text.ts';
import { SECOND } from '../../platform/time.ts';
import type { Address } from './addresses.ts';
import { ALERT } from './messages.ts';
import { SEND_TIMEOUT, type Sender } from './sender.ts';
import { SERVICES } from './services.ts';

// Google Chat's answer repeats the message three times.
const MAX_ANSWER_BYTES = 1024 * 1024;

export function byWebhook(address: Address): Sender {
  const { addressee, query = {}, isPager = false, gap, body, read } = SERVICES[address.service];
  const url = new URL(address.url);
  const to = (addressee && url.searchParams.get(addressee)) ?? '';
  if (addressee) url.searchParams.delete(addressee);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const request = { method: 'POST', url: url.href, maxAnswerBytes: read ? MAX_ANSWER_BYTES : 0 };

  return {
    isPager,
    pace: { timeout: SEND_TIMEOUT, gap: gap(to) },
    probe: url.origin,
    async send(http, alert) {
      const outcome = await http.call(
        { ...request, body: JSON.stringify(body(alert, to)) },
        deadlineIn(SEND_TIMEOUT),
      );
      if (!read || outcome.kind !== 'answered') return refusalOf(outcome);
      const { isPosted, words, retryAfterSeconds = 0 } = read(outcome);
      if (isPosted) return undefined;
      const { status } = outcome;
      const bare = isSuccess(outcome) ? ALERT.unconfirmed({ status }) : CALL.status({ status });
      return {
        reason: words ? CALL.answered({ status, words: excerpt(withoutTokens(words, address), 100) }) : bare,
        pauseMs: asPause(retryAfterSeconds * SECOND) ?? refusalOf(outcome)?.pauseMs,
      };
    },
  };
}

/** A service may quote the URL in a refusal, and any long word after its host may be a token. */
function withoutTokens(words: string, address: Address): string {
  const { password, pathname, searchParams } = new URL(address.url);
  const tokens = unescape([password, pathname, ...searchParams.values()].join(' ')).match(/[\w-]{6,}/g) ?? [];
  return tokens
    .toSorted((a, b) => b.length - a.length)
    .reduce((masked, token) => masked.replaceAll(token, '…'), words);
}
