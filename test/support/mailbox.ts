import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

/** A real SMTP server on loopback. Each message is kept raw, with its quoted-printable lines rejoined. */
export async function startMailbox({ onTestFinished }, { offersTls = false, refuses } = {}) {
  const [messages, logins] = [[], []];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: offersTls ? [] : ['STARTTLS'],
    closeTimeout: 1,
    onAuth({ username }, { secure }, done) {
      logins.push({ username, secure });
      done(null, { user: username });
    },
    onRcptTo: ({ address }, _, done) => done(address === refuses ? new Error('No such user') : undefined),
    onData(stream, { envelope }, done) {
      text(stream).then((raw) => {
        messages.push({
          to: envelope.rcptTo.map(({ address }) => address),
          raw: raw.replaceAll('=\r\n', ''),
        });
        done();
      }, done);
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const settings = {
    ALERT_SMTP_URL: `smtp://127.0.0.1:${server.server.address().port}`,
    ALERT_EMAIL_TO: 'ops@example.com, finance@example.com',
  };
  return { messages, logins, settings };
}
