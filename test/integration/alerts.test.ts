import { describe, expect } from 'vitest';
import { DAY } from '../../src/platform/time.ts';
import { ago, newCode, test, times } from '../support/fixtures.ts';
import { startMailbox } from '../support/mailbox.ts';

describe('an alert', () => {
  test('goes by e-mail while the webhook is down, and by webhook once that is back', async ({
    start,
    onTestFinished,
  }) => {
    const mailbox = await startMailbox({ onTestFinished });
    const fleet = await start({ env: { ...mailbox.settings, PUBLIC_URL: 'https://vigia.example.com/' } });
    fleet.alerts.faults.always({ answer: { status: 500 } });
    const code = newCode();
    await fleet.pied.pay(code, { orderCreated: ago(30 * DAY) });
    const [{ to, raw }] = await fleet.until(() => mailbox.messages.length > 0 && mailbox.messages);
    expect(to).toEqual(['ops@example.com', 'finance@example.com']);
    expect(raw).toContain(`Subject: [Vigia] Paid order not sent: ${code}`);
    expect(raw).toContain(`https://vigia.example.com/console/orders/${code}`);

    fleet.alerts.faults.always();
    await fleet.until(() =>
      expect(fleet.alertsOf('order-stranded')).toMatchObject([{ subject: code, status: 'open' }]),
    );
    expect(mailbox.messages).toHaveLength(1);
  });

  test('waits as ids and codes, and one that was closed meanwhile is still told of in order', async ({
    start,
  }) => {
    const fleet = await start();
    fleet.alerts.faults.always({ answer: { status: 500 } });
    await fleet.post('/v1/dispatch/hold', { reason: 'stocktaking' });
    const { id: caseId } = await fleet.caseOpens('dispatch-held');
    await fleet.post('/v1/dispatch/release', { reason: 'counted' });
    expect(await fleet.sql('select topic, payload from outbox order by id')).toEqual([
      { topic: 'dispatch-held', payload: { caseId, subject: 'dispatch', status: 'open' } },
      { topic: 'dispatch-held', payload: { caseId, subject: 'dispatch', status: 'closed', byHand: true } },
    ]);

    fleet.alerts.faults.always();
    await fleet.until(() =>
      expect(fleet.alertsOf('dispatch-held').map(({ text }) => text)).toEqual([
        expect.stringMatching(/^Dispatch is on hold\n.*: stocktaking\n/),
        expect.stringMatching(/^Closed: Dispatch is on hold\n.*: counted$/),
      ]),
    );
  });

  test('that an earlier release left in words is sent as it is', async ({ start }) => {
    const fleet = await start();
    const about = { kind: 'order-rejected', subject: '260090004', status: 'open' };
    await fleet.sql(
      "insert into outbox (channel, topic, payload, created_at, due_at) values ('alert-webhook', 'order-rejected', $1, '2020-01-01', '2020-01-01')",
      JSON.stringify({ ...about, title: 'An old title', lines: ['An old line'] }),
    );
    await fleet.until(() =>
      expect(fleet.alertsOf('order-rejected')).toEqual([{ ...about, text: 'An old title\nAn old line' }]),
    );
  });

  test("keeps markup in the ERP's words and an operator's reason as text, in Slack's format and in e-mail", async ({
    start,
    onTestFinished,
  }) => {
    const mailbox = await startMailbox({ onTestFinished });
    const fleet = await start({ env: mailbox.settings });
    const code = newCode();
    fleet.erp.inserts.plan(code, { answer: { status: 422, body: '<!channel> <b>A & B</b>' } });
    await fleet.pied.save(code);
    await fleet.pied.pay(code);
    const { id } = await fleet.caseOpens('order-rejected', code);
    await fleet.post(`/v1/cases/${id}/close`, {
      reason: '<https://example.com|done>\r\nBcc: other@example.com',
    });
    await fleet.until(() => mailbox.messages.length === 2 && fleet.alerts.received.length === 2);

    const [opened, closed] = fleet.alertsOf('order-rejected');
    expect(opened.text).toContain('&lt;!channel&gt; &lt;b&gt;A &amp; B&lt;/b&gt;');
    expect(closed.text).toContain('&lt;https://example.com|done&gt;');
    expect(mailbox.messages[0].raw).toMatch(/Content-Type: text\/plain[^]*<!channel> <b>A & B<\/b>/);
    expect(mailbox.messages[1].to).toHaveLength(2);
  });

  test('never overtakes an earlier one about the same subject', async ({ start }) => {
    const fleet = await start();
    fleet.alerts.faults.always({ answer: { status: 500 } });
    for (const action of ['hold', 'release', 'hold']) await fleet.post(`/v1/dispatch/${action}`);
    fleet.alerts.faults.always();
    await fleet.until(() =>
      expect(fleet.alertsOf('dispatch-held').map(({ status }) => status)).toEqual(['open', 'closed', 'open']),
    );
  });

  test('is merged in a flood, and every case is counted in some alert', async ({ start }) => {
    const fleet = await start();
    await Promise.all(times(60, (index) => fleet.webhook(`broken ${index}`)));
    const counted = ({ subject, text }) => (subject === null ? Number(/\((\d+) cases\)/.exec(text)[1]) : 1);
    await fleet.until(() =>
      expect(
        fleet
          .alertsOf('event-unreadable')
          .map(counted)
          .reduce((a, b) => a + b),
      ).toBe(60),
    );
    expect(fleet.alerts.received.length).toBeLessThanOrEqual(8);
  });
});
