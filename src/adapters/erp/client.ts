import type { Context } from '../../platform/context.ts';
import { callLimited, type Limit } from '../../platform/limiter.ts';
import { failureOf, isSuccess, type Outcome, type Request, retryAfterMs } from '../../platform/outbound.ts';
import type { Settings } from '../../platform/settings.ts';
import { excerpt } from '../../platform/text.ts';

type Erp = Settings['erp'];

/** What an insert came to. `words` are kept for the operator, and may quote the ERP. */
export type Insertion = { words: string } & (
  | { kind: 'inserted' | 'already-there' | 'rejected' | 'never-left' | 'unknown' }
  | { kind: 'turned-away'; waitMs: number | undefined }
);

export type Lookup = { kind: 'found' | 'not-found' } | { kind: 'no-answer'; words: string };

export function erpLimit({ rateLimit, timeout }: Erp): Limit {
  return { name: 'erp', perSecond: rateLimit, timeout };
}

export function insertRequest(erp: Erp, url: string, requestId: string, body: string): Request {
  return { method: 'POST', url, headers: { ...authorization(erp), 'x-request-id': requestId }, body };
}

export function readInsertion(outcome: Outcome): Insertion {
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words: outcome.reason };
  const { status } = outcome;
  const words = excerpt(`HTTP ${status} ${outcome.text}`);
  if (isSuccess(outcome)) return { kind: isWebPage(outcome.text) ? 'unknown' : 'inserted', words };
  if (status === 409) return { kind: 'already-there', words };
  if ([400, 422].includes(status)) return { kind: 'rejected', words };
  if ([401, 403, 404, 429].includes(status))
    return { kind: 'turned-away', words, waitMs: retryAfterMs(outcome) };
  return { kind: 'unknown', words };
}

export async function lookUpOrder(ctx: Context, lookupUrl: string, code: string): Promise<Lookup> {
  const { erp } = ctx.settings;
  return readLookup(await callLimited(ctx, erpLimit(erp), lookupRequest(erp, lookupUrl, code)));
}

export function lookupRequest(erp: Erp, lookupUrl: string, code: string): Request {
  return {
    method: 'GET',
    url: lookupUrl.replaceAll('{code}', encodeURIComponent(code)),
    headers: authorization(erp),
  };
}

export function readLookup(outcome: Outcome): Lookup {
  if (outcome.kind === 'answered' && outcome.status === 200) {
    return isWebPage(outcome.text)
      ? { kind: 'no-answer', words: 'the lookup answered with a web page' }
      : { kind: 'found' };
  }
  if (outcome.kind === 'answered' && outcome.status === 404) return { kind: 'not-found' };
  return { kind: 'no-answer', words: `the lookup gave no answer (${failureOf(outcome)})` };
}

// A proxy's maintenance or login page comes with a 200, and says nothing about the order.
function isWebPage(text: string): boolean {
  return /<!doctype html|<html[\s>]/i.test(text.slice(0, 500)) && text.trimStart().startsWith('<');
}

function authorization({ token }: Erp): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}
