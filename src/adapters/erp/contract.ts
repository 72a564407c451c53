import { z } from 'zod';
import { failureOf, isSuccess, loginOf } from '../../calls/http.ts';
import { readJsonAs } from '../../calls/json.ts';
import { CALL } from '../../calls/messages.ts';
import type { Limit, Outcome, Request } from '../../ports/call.ts';
import type { Order } from '../../ports/connector.ts';
import type { Erp, Insertion, Lookup, Preparation } from '../../ports/erp.ts';
import { copies, erpId, saleShown } from './connector/results.ts';
import { applyMapping, doubtsAbout } from './mapping.ts';
import { ERP } from './messages.ts';
import { createSecrets, isSecretName, mayBeSecret, type Secrets } from './secrets.ts';
import { type ErpSettings, MAX_ERP_ANSWER } from './settings.ts';

/** The default connector: an ERP that follows docs/orders/erp.md. */
export function contractErp(settings: ErpSettings & { url: string }, limit: Limit): Erp {
  const { url, lookupUrl, mapping } = settings;
  const headers = { ...authorizationOf(settings), ...settings.headers };
  const secrets = secretsOf(settings, headers);

  async function prepare(order: Order, preview: boolean): Promise<Preparation> {
    const expression = preview ? mapping?.forPreview : mapping?.forInsert;
    const { pied: _pied, ...plain } = order;
    const made = expression ? await applyMapping(expression, order) : ({ ok: true, value: plain } as const);
    if (!made.ok) return { kind: 'rejected', words: secrets.words(made.problem), by: 'mapping' };

    const body = JSON.stringify(made.value);
    const request: Request = {
      method: 'POST',
      url,
      headers: { 'content-type': 'application/json', ...headers },
      body,
    };
    return {
      kind: 'ready',
      request: (requestId) => ({
        ...request,
        ...MAX_ERP_ANSWER,
        headers: { ...request.headers, 'x-request-id': requestId },
      }),
      // Only a mapping can put a secret in the body.
      shown: expression ? secrets.show(request) : { ...secrets.show({ ...request, body: '' }), body },
      doubts: expression && preview ? doubtsAbout(expression, order, made.value) : [],
    };
  }

  return {
    id: new URL(url).hostname,
    url,
    limit,
    readsOriginal: mapping !== undefined,
    prepare: (_, order, { preview }) => prepare(order, preview),
    readInsert: (outcome) => readInsert(outcome, secrets),
    ...(lookupUrl && {
      lookUp: async (call, code) =>
        readLookup(
          await call({
            method: 'GET',
            url: lookupUrl.replaceAll('{code}', encodeURIComponent(code)),
            headers,
            ...MAX_ERP_ANSWER,
          }),
        ),
    }),
  };
}

function authorizationOf({ user, password = '', token }: ErpSettings): Record<string, string> {
  if (user) return { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
  return token ? { authorization: `Bearer ${token}` } : {};
}

function secretsOf(settings: ErpSettings & { url: string }, headers: Record<string, string>): Secrets {
  const secrets = createSecrets();
  const { url, lookupUrl, token, user, password } = settings;
  for (const value of [url, lookupUrl, token, password ?? user]) secrets.keep(value);
  for (const [name, value] of Object.entries({ ...loginOf(url), ...headers })) {
    const credential = value.split(' ').at(-1) ?? '';
    if (!/^(content-type|accept)/.test(name) && (isSecretName(name) || mayBeSecret(credential)))
      secrets.keep(credential);
  }
  return secrets;
}

// The contract asks for no body, so one that cannot be read says nothing.
const record = saleShown.extend({ id: erpId.catch(undefined), copies: copies.catch(undefined) });

function recordIn(text: string): z.infer<typeof record> {
  const read = readJsonAs(record, text);
  return read.ok ? read.value : {};
}

function readInsert(outcome: Outcome, secrets: Secrets): Insertion {
  if (outcome.kind !== 'answered') return { kind: outcome.kind, words: outcome.reason };
  const { status, text } = outcome;
  const words = secrets.words(CALL.answered({ status, words: text }));
  if (isSuccess(outcome))
    return isWebPage(text)
      ? { kind: 'unknown', words }
      : { kind: 'inserted', words, erpId: recordIn(text).id };
  if (status === 409) return { kind: 'already-there', words };
  if ([400, 422].includes(status)) return { kind: 'rejected', words };
  if ([401, 403, 404, 429].includes(status)) return { kind: 'turned-away', words };
  return { kind: 'unknown', words };
}

function readLookup(outcome: Outcome): Lookup {
  if (outcome.kind === 'answered' && outcome.status === 200) {
    if (isWebPage(outcome.text)) return { kind: 'no-answer', words: ERP.lookupGavePage() };
    const { id, ...shown } = recordIn(outcome.text);
    return { kind: 'found', erpId: id, ...shown };
  }
  if (outcome.kind === 'answered' && outcome.status === 404) return { kind: 'not-found' };
  return { kind: 'no-answer', words: ERP.lookupUnanswered({ reason: failureOf(outcome) }) };
}

// A proxy's maintenance or login page comes with a 200, and says nothing about the order.
function isWebPage(text: string): boolean {
  return /<!doctype html|<html[\s>]/i.test(text.slice(0, 500)) && text.trimStart().startsWith('<');
}
