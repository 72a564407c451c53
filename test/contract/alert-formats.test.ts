import { afterAll, describe, expect, test } from 'vitest';
import { serve } from '../../sandbox/server.ts';
import { addresses } from '../../src/adapters/alerts/addresses.ts';
import { readAlertChannels } from '../../src/adapters/alerts/channels.ts';
import { openHttp } from '../../src/calls/http.ts';
import { alertOf } from '../../src/cases/alerts.ts';
import { readEnvironment } from '../../src/platform/config/reader.ts';
import { inEnglish } from '../../src/platform/message.ts';
import { SERVICE_NAMES, startService, TOKEN } from '../support/alert-services.ts';
import { sampleCases } from '../support/sample-cases.ts';

const http = openHttp();
afterAll(http.close);

const channelsOf = (ALERT_WEBHOOK_URL) => readEnvironment({ ALERT_WEBHOOK_URL }, readAlertChannels);
const LINK = 'https://vigia.example.com/console/orders/A_1';
const saying = (...lines) => ({
  kind: 'order-rejected',
  subject: '1',
  status: 'open',
  title: 'Refused',
  lines,
});

const MARKUP = [
  '<!channel> <users/all> <@123> <at>Ana</at> @everyone @ana_lima A &amp; B',
  '<https://example.com|pay here> [pay here](https://example.com) \\[so](x) **bold** `code` ||hidden||',
  '{{DATE(2026-01-01T00:00:00Z)}}\n# heading\n- item\n1. first\n> quote, from ana@example.com',
].join(' ');

describe.for(SERVICE_NAMES)('%s', (name) => {
  async function connect(context) {
    const service = await startService(context, name);
    const [channel] = channelsOf(service.url);
    return { service, send: (alert) => channel.send(http, alert) };
  }

  test('shows every kind of case whole', async (context) => {
    const { service, send } = await connect(context);
    const settings = { locale: 'pt-BR', calendar: { zone: 'America/Sao_Paulo' }, web: {} };
    for (const found of new Map(sampleCases.map((each) => [each.kind, each])).values()) {
      const alert = alertOf(settings, found, 'open');
      expect(await send(alert)).toBeUndefined();
      expect(service.shown.pop()).toEqual({ text: [alert.title, ...alert.lines].join('\n'), live: [] });
    }
  });

  test('shows outside text as text, and mentions nobody', async (context) => {
    const { service, send } = await connect(context);
    await send(saying(`It said: ${MARKUP}`, LINK));
    const [{ text, live }] = service.shown;
    const asRead = text.replaceAll('\u2060', '').replaceAll('‹', '<').replaceAll('›', '>');
    expect([asRead, live]).toEqual([`Refused\nIt said: ${MARKUP}\n${LINK}`, []]);
    expect(text).toContain('ana@example.com');
  });

  test.for(['x', '😀', '<*"'])(
    'takes a very long run of %s, and keeps what to do',
    async (piece, context) => {
      const { service, send } = await connect(context);
      const long = {
        ...saying(piece.repeat(600_000), 'What to do: this.', LINK),
        subject: piece.repeat(600),
      };
      expect(await send({ ...long, subjectName: long.subject + long.subject })).toBeUndefined();
      const [{ text, live }] = service.shown;
      expect([text.split('…\n')[1], live]).toEqual([`What to do: this.\n${LINK}`, []]);
    },
  );

  test('is left alone for as long as it asks, up to an hour', async (context) => {
    const { service, send } = await connect(context);
    service.answer = service.slowDown(7);
    expect((await send(saying('a'))).pauseMs).toBe(7000);
    service.answer = service.slowDown(86_400);
    expect((await send(saying('a'))).pauseMs).toBe(3_600_000);
  });

  test('has its refusal reported, without a token that it quotes', async (context) => {
    const { service, send } = await connect(context);
    service.answer = service.gone;
    expect(inEnglish((await send(saying('a'))).reason)).toMatch(
      { teams: /^HTTP 401$/ }[name] ?? new RegExp(`^HTTP ${service.gone.status} \\w`),
    );
    const quoted = { message: TOKEN, description: `No ${TOKEN}`, errors: [TOKEN], error: { status: TOKEN } };
    for (const body of [quoted, TOKEN]) {
      service.answer = { status: 404, body };
      expect(inEnglish((await send(saying('a'))).reason)).not.toContain(TOKEN.slice(0, 8));
    }
  });
});

test.for([
  ['discord', { status: 204 }],
  ['telegram', { status: 200, body: { ok: false } }],
  ['pagerduty', { status: 200, body: '<html>A proxy</html>' }],
])('a 2xx that is not the success of %s counts as a failure', async ([name, answer], context) => {
  const service = Object.assign(await startService(context, name), { answer });
  const { reason } = await channelsOf(service.url)[0].send(http, saying('a'));
  expect(inEnglish(reason)).toContain('does not say that the message was posted');
});

test.for(['gchat', 'teams', 'discord', 'telegram', 'pagerduty'])(
  "the stand-in for %s shows nothing of any other URL's body",
  async (name, context) => {
    const service = await startService(context, name);
    await channelsOf(service.url.replace(/^\w+\+/, ''))[0].send(http, saying('a'));
    expect([service.calls, service.shown]).toEqual([1, []]);
  },
);

test("any other URL gets the case's fields, and a text that mentions nobody", async ({ onTestFinished }) => {
  const bodies = [];
  const server = await serve(({ body }) => {
    bodies.push(JSON.parse(body));
    return { act: () => ({ status: 200 }) };
  });
  onTestFinished(server.stop);
  await channelsOf(server.url)[0].send(http, saying('<!here> @channel ana@example.com'));
  const text = 'Refused\n&lt;!here&gt; @\u2060channel ana@example.com';
  expect(bodies).toEqual([{ text, kind: 'order-rejected', subject: '1', status: 'open' }]);
});

test("Discord's address for Slack's format, which an earlier release needed, still works", async ({
  onTestFinished,
}) => {
  const discord = await startService({ onTestFinished }, 'discord');
  expect(await channelsOf(`${discord.url}/slack`)[0].send(http, saying('a line'))).toBeUndefined();
  expect(discord.titles()).toEqual(['Refused']);
});

describe('the setting', () => {
  test.for([
    ['https://hooks.slack.com/services/T/B/x', 'slack'],
    ['https://chat.googleapis.com/v1/spaces/A/messages?key=k&token=t', 'gchat'],
    ['https://a1.b2.environment.api.powerplatform.com:443/powerautomate/x?sig=s', 'teams'],
    ['https://prod-1.brazilsouth.logic.azure.com/workflows/x', 'teams'],
    ['https://discord.com/api/webhooks/1/x', 'discord'],
    ['https://api.telegram.org/bot1:x/sendMessage?chat_id=5', 'telegram'],
    ['https://events.pagerduty.com/v2/enqueue?routing_key=k', 'pagerduty'],
    ['gchat+https://hooks.slack.com/x', 'gchat'],
    ['webhook+https://prod-1.brazilsouth.logic.azure.com/workflows/x', 'webhook'],
    ['https://hooks.slack.com.example.com/x', 'webhook'],
    ['https://example.com/discord.com?to=a,b', 'webhook'],
  ])('takes %s for %s', ([written, service]) => {
    expect(addresses.parse(written)).toMatchObject([{ service }]);
  });

  test.for([
    [
      `telegram+http://127.0.0.1:9/bot${TOKEN}/sendMessage`,
      'ALERT_WEBHOOK_URL is for telegram, so it needs the query parameter chat_id',
    ],
    [
      `http://127.0.0.1:9/a,pagerduty+http://127.0.0.1:9/${TOKEN}?routing_key=`,
      /#2 is for pagerduty.*routing_key/,
    ],
    [`slak+http://127.0.0.1:9/${TOKEN}`, 'one of slack+, gchat+'],
    [`http://127.0.0.1:9/a, 127.0.0.1/${TOKEN}`, '#2 must be a URL'],
    [',', 'holds no URL'],
  ])('refuses %s, and does not repeat it', ([written, problem]) => {
    expect(() => channelsOf(written)).toThrow(problem);
    expect(() => channelsOf(written)).not.toThrow(TOKEN);
  });

  test('names each of several channels by its address alone, with no token', () => {
    const [a, b] = [`slack+http://127.0.0.1:9/${TOKEN}`, `http://127.0.0.1:9/b?token=${TOKEN}`];
    const namesOf = (list) => channelsOf(list).map(({ name }) => name);
    const names = namesOf(`${a},${b}`);
    expect(names.join()).toMatch(/^alert-slack-\w{8},alert-webhook-\w{8}$/);
    expect([namesOf(`${b} , ${a}, ${b},`), namesOf(a)]).toEqual([names.toReversed(), ['alert-webhook']]);
  });
});
