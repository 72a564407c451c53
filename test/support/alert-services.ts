import { z } from 'zod';
import { serve } from '../../sandbox/server.ts';

// Stand-ins for the services that take alerts, written from their documents. Each refuses what its service refuses,
// and notes what a reader would see: the `text`, and in `live` each mention, link or other markup that took effect.

export const TOKEN = 'S3cr3tT0k3n-0123456789abcdefghij';

const bytesOf = (text) => Buffer.byteLength(text);
const matches = (text, pattern) => text.match(pattern) ?? [];
const tooMany = (seconds) => ({ status: 429, headers: { 'retry-after': String(seconds) } });

function asMarkdown(source) {
  const unescaped = source.replace(/\\[!-/:-@[-`{-~]/g, 'x').replace(/^https?:\S+$/gm, '');
  return {
    text: source.replace(/\\([!-/:-@[-`{-~])/g, '$1'),
    live: matches(unescaped, /[*_~`]|\|\||\[.*?\]\(|<.+?>|^ *(?:[#>+-]|\d+\.) /gm),
  };
}

const textBlock = z.strictObject({ type: z.literal('TextBlock'), text: z.string(), wrap: z.literal(true) });
const teamsMessage = z.strictObject({
  type: z.literal('message'),
  attachments: z.tuple([
    z.strictObject({
      contentType: z.literal('application/vnd.microsoft.card.adaptive'),
      content: z.strictObject({
        type: z.literal('AdaptiveCard'),
        version: z.enum(['1.0', '1.1', '1.2', '1.3', '1.4']),
        body: z.array(textBlock).min(1),
      }),
    }),
  ]),
});

const pagerKeys = { routing_key: z.literal(TOKEN), dedup_key: z.string().min(1).max(255) };
const pagerEvent = z.union([
  z.strictObject({ ...pagerKeys, event_action: z.literal('resolve') }),
  z.strictObject({
    ...pagerKeys,
    event_action: z.literal('trigger'),
    payload: z.strictObject({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      custom_details: z.looseObject({}).optional(),
    }),
  }),
]);

/** `gap` is the least time between two messages. `gone` is the answer to a wrong address. */
const SERVICES = {
  slack: {
    path: `/services/T000/B000/${TOKEN}`,
    gap: 1000,
    gone: { status: 404, body: 'channel_not_found' },
    slowDown: tooMany,
    take({ text }, _, show) {
      if (typeof text !== 'string' || !text) return { status: 400, body: 'invalid_payload' };
      const kept = text.slice(0, 40_000);
      const decoded = kept.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
      show({ text: decoded, live: matches(kept, /<.+?>/g) });
      return { status: 200, body: 'ok' };
    },
  },
  gchat: {
    path: `/v1/spaces/AAAA/messages?key=AIzaSyExample&token=${TOKEN}%3D`,
    gap: 1000,
    gone: { status: 403, body: { error: { code: 403, status: 'PERMISSION_DENIED' } } },
    slowDown: tooMany,
    take(json, { body }, show) {
      if (!z.strictObject({ text: z.string().min(1) }).safeParse(json).success || bytesOf(body) > 32_000)
        return { status: 400, body: { error: { code: 400, status: 'INVALID_ARGUMENT' } } };
      show({ text: json.text, live: matches(json.text, /<.+?>/g) });
      return { status: 200, body: { name: 'spaces/AAAA/messages/1', text: json.text } };
    },
  },
  teams: {
    path: `/powerautomate/automations/direct/workflows/1/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers&sig=${TOKEN}`,
    gap: 250,
    gone: { status: 401, body: { error: { code: 'AuthorizationFailed' } } },
    slowDown: tooMany,
    take(json, { body }, show) {
      // The flow runs after the answer, and posts nothing if the card is wrong.
      if (teamsMessage.safeParse(json).success && bytesOf(body) <= 28_000) {
        const source = json.attachments[0].content.body.map(({ text }) => text).join('\n');
        const { text, live } = asMarkdown(source);
        show({ text, live: [...live, ...matches(source, /\{\{(DATE|TIME)\(/g)] });
      }
      return { status: 202 };
    },
  },
  discord: {
    path: `/api/webhooks/1234/${TOKEN}`,
    gap: 400,
    gone: { status: 404, body: { message: 'Unknown Webhook', code: 10015 } },
    slowDown: (seconds) => ({
      status: 429,
      body: { message: 'You are being rate limited.', retry_after: seconds },
    }),
    take({ content, allowed_mentions }, { url }, show) {
      // That address reads Slack's `text`, and no `content`.
      if (url.pathname.endsWith('/slack'))
        return { status: 400, body: { message: 'Cannot send an empty message', code: 50006 } };
      if (url.searchParams.get('wait') !== 'true') return { status: 204 };
      if (typeof content !== 'string' || !content || content.length > 2000)
        return { status: 400, body: { message: 'Invalid Form Body', code: 50035 } };
      const { text, live } = asMarkdown(content);
      const mentions = allowed_mentions?.parse?.length === 0 ? [] : matches(content, /@everyone|@here|<@/g);
      show({ text, live: [...live, ...mentions] });
      return { status: 200, body: { id: '1', content } };
    },
  },
  telegram: {
    path: `/bot123456:${TOKEN}/sendMessage`,
    addressee: '?chat_id=-1001234',
    gap: 3000,
    gone: { status: 400, body: { ok: false, error_code: 400, description: 'Bad Request: chat not found' } },
    slowDown: (seconds) => ({
      status: 429,
      body: {
        ok: false,
        error_code: 429,
        description: 'Too Many Requests',
        parameters: { retry_after: seconds },
      },
    }),
    take({ chat_id, text, parse_mode }, _, show) {
      if (String(chat_id) !== '-1001234') return this.gone;
      if (typeof text !== 'string' || !text || text.length > 4096)
        return {
          status: 400,
          body: { ok: false, error_code: 400, description: 'Bad Request: message is too long' },
        };
      show({
        text,
        live: [...matches(text, /(?<!\w)@\w{3,}/g), ...(parse_mode ? matches(text, /[*_<[]/g) : [])],
      });
      return { status: 200, body: { ok: true, result: { message_id: 1 } } };
    },
  },
  pagerduty: {
    path: '/v2/enqueue',
    addressee: `?routing_key=${TOKEN}`,
    gap: 500,
    gone: { status: 400, body: { status: 'invalid event', errors: ['Invalid routing key'] } },
    slowDown: tooMany,
    take(json, { body }, show, pages) {
      if (!pagerEvent.safeParse(json).success || bytesOf(body) > 512_000)
        return { status: 400, body: { status: 'invalid event', errors: ['Event object is invalid'] } };
      const { event_action, dedup_key, payload } = json;
      if (event_action === 'resolve') pages.delete(dedup_key);
      else if (!pages.has(dedup_key)) {
        pages.set(dedup_key, payload);
        show({ text: payload.custom_details.text, live: [] });
      }
      return { status: 202, body: { status: 'success', dedup_key } };
    },
  },
};

export const SERVICE_NAMES = Object.keys(SERVICES);

/**
 * `answer`, while it is set, is given in place of the true one. `pages` are PagerDuty's open alerts, by their key. The
 * rate limit holds once `clock` is set, and `refusals` has each answer that the service itself gave against a message.
 */
export async function startService({ onTestFinished }, name) {
  const service = SERVICES[name];
  const standIn = { ...service, shown: [], refusals: [], pages: new Map(), calls: 0 };
  let lastAt = -Infinity;

  function answer(call) {
    if (call.method !== 'POST' || call.headers['content-type'] !== 'application/json') return { status: 415 };
    if (!`${call.url.pathname}${call.url.search}`.startsWith(service.path)) return service.gone;
    if (standIn.clock?.time() - lastAt < service.gap) return service.slowDown(1);
    lastAt = standIn.clock?.time() ?? lastAt;
    const json = JSON.parse(call.body);
    if (/\\ud[89a-f]/i.test(call.body)) return { status: 400, body: 'half a character' };
    return service.take(json, call, (seen) => standIn.shown.push(seen), standIn.pages);
  }

  function act(call) {
    standIn.calls++;
    if (standIn.answer) return standIn.answer;
    const reply = answer(call);
    if (reply.status >= 400) standIn.refusals.push(reply);
    return reply;
  }

  const server = await serve((call) => ({ act: () => act(call) }));
  onTestFinished(server.stop);
  return Object.assign(standIn, {
    url: `${name}+${server.url}${service.path}${service.addressee ?? ''}`,
    titles: () => standIn.shown.map(({ text }) => text.split('\n')[0]),
  });
}
