import * as formats from './formats.ts';
import type { Reader } from './reader.ts';

export function readPaymentSettings(reader: Reader) {
  const env = reader.read('payments', {
    API_TOKEN: {
      format: formats.tokens,
      meaning: "A list of the shop's bearer tokens. Without it, the shop is refused.",
    },
    SHOP_WEBHOOK_URL: {
      format: formats.httpUrl(),
      needs: ['SHOP_WEBHOOK_SECRET'],
      meaning: "Where [the shop's events](../payments/shop.md#events) go.",
    },
    SHOP_WEBHOOK_SECRET: {
      format: formats.signingSecrets,
      meaning: 'A list of secrets that sign them, each `whsec_` and then base64.',
    },
    CARD_DATA_KEY: {
      format: formats.key,
      meaning:
        'Encrypts security codes: 32 bytes in base64. Without it, a payment with a security code gets 400. Read [the guide](../payments/shop.md) first.',
    },
    PAYMENT_DEADLINE: {
      format: formats.duration('1d'),
      default: '30m',
      meaning: 'The longest that a customer waits for an outcome. Keep it well above 3 × `INQUIRY_GRACE`.',
    },
  });
  return {
    payments: { deadline: env.PAYMENT_DEADLINE, cardDataKey: env.CARD_DATA_KEY },
    shop: {
      tokens: env.API_TOKEN ?? [],
      webhookUrl: env.SHOP_WEBHOOK_URL,
      webhookSecrets: env.SHOP_WEBHOOK_SECRET ?? [],
    },
    statements: readStatementSettings(reader),
  };
}

function readStatementSettings({ read, demand }: Reader) {
  const env = read('statements', {
    STATEMENT_URL: {
      format: formats.statementUrl,
      meaning:
        'Where the daily file is fetched: `sftp://`, or an HTTP URL that holds `{date}` or `{yyyymmdd}`.',
    },
    STATEMENT_TIME: {
      format: formats.timeOfDay,
      default: '04:00',
      meaning: 'When it is fetched or, if you upload it, expected. In business time.',
    },
    STATEMENT_HOST_KEY: {
      format: formats.hostKeys,
      meaning: "A list of the server's `SHA256:` fingerprints or public keys. `sftp://` requires it.",
    },
    STATEMENT_SSH_KEY: {
      format: formats.privateKey,
      meaning: 'A private key with no passphrase, for `sftp://`.',
    },
  });
  if (env.STATEMENT_URL?.startsWith('sftp:')) demand('STATEMENT_HOST_KEY');
  return {
    url: env.STATEMENT_URL,
    hostKeys: env.STATEMENT_HOST_KEY ?? [],
    privateKey: env.STATEMENT_SSH_KEY,
    minuteOfDay: env.STATEMENT_TIME,
  };
}
