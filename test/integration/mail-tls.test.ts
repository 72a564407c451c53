import dns from 'node:dns';
import { beforeEach, expect, test, vi } from 'vitest';
import { byEmail } from '../../src/adapters/alerts/email.ts';
import { startMailbox } from '../support/mailbox.ts';
import { saying } from '../support/saying.ts';

const ELSEWHERE = 'mail.example.test';

// Every name leads to loopback, whichever way the mailer resolves it, so no question leaves this process.
beforeEach(() => {
  vi.spyOn(dns.Resolver.prototype, 'resolve4').mockImplementation((_, done) => done(null, ['127.0.0.1']));
  vi.spyOn(dns.Resolver.prototype, 'resolve6').mockImplementation((_, done) => done(null, []));
  vi.spyOn(dns, 'lookup').mockImplementation((_, options, done = options) =>
    options.all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4),
  );
  return () => vi.restoreAllMocks();
});

/** Gives the refusal, if there is one. */
function sendTo({ settings }, host, query = '') {
  const smtpUrl = `smtp://vigia:secret@${host}:${new URL(settings.ALERT_SMTP_URL).port}${query}`;
  const alert = { kind: 'test', subject: null, status: 'open', title: 'A test', lines: ['Nothing'] };
  return byEmail(smtpUrl, ['ops@example.com']).send(undefined, alert);
}

test('a mail server elsewhere that offers no STARTTLS gets neither the login nor the alert', async ({
  onTestFinished,
}) => {
  const mailbox = await startMailbox({ onTestFinished });
  const refusal = await sendTo(mailbox, ELSEWHERE);
  expect([mailbox.logins, mailbox.messages]).toEqual([[], []]);
  expect(refusal.reason).toEqual(saying(/refused STARTTLS \(500 .*requireTLS=false/));
});

test('one that offers it gets both encrypted, if its certificate is trusted', async ({ onTestFinished }) => {
  const mailbox = await startMailbox({ onTestFinished }, { offersTls: true });
  expect((await sendTo(mailbox, ELSEWHERE)).reason).toEqual(saying('certificate'));
  expect(await sendTo(mailbox, ELSEWHERE, '?tls.rejectUnauthorized=false')).toBeUndefined();
  expect([mailbox.logins, mailbox.messages.length]).toEqual([[{ username: 'vigia', secure: true }], 1]);
});

test.for([
  ['127.0.0.1', ''],
  ['localhost', ''],
  [ELSEWHERE, '?requireTLS=false'],
  [ELSEWHERE, '?ignoreTLS=true'],
])('%s%s gets them unencrypted', async ([host, query], { onTestFinished }) => {
  const mailbox = await startMailbox({ onTestFinished });
  expect(await sendTo(mailbox, host, query)).toBeUndefined();
  expect([mailbox.logins, mailbox.messages.length]).toEqual([[{ username: 'vigia', secure: false }], 1]);
});
