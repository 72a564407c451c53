import { expect, test } from 'vitest';
import { startSandbox } from '../support/processes.ts';

test.concurrent('the sandbox plays an outage: one alert, and four orders once each', async (context) => {
  const { sandbox } = await startSandbox(context, ['--play', 'outage']);
  await sandbox.printed(/260082900 × 1, 260083184 × 1, 260083199 × 1, 260083202 × 1/);
  expect(sandbox.stdout.match(/ALERT .*/g)).toEqual([
    "ALERT PIED's webhook has gone silent",
    "ALERT Resolved: PIED's webhook has gone silent",
  ]);
});

test.concurrent('the sandbox plays a restore: it mends itself, nothing is sent twice, and no sale is voided', async (context) => {
  const { sandbox } = await startSandbox(context, ['--play', 'restore']);
  await sandbox.printed(
    /260091001 × 1, 260091002 × 0, 260091003 × 1.*2 sales at the acquirer, of which 2 stand/s,
    80_000,
  );
  expect(sandbox.stdout).toContain('ALERT The database went back, and has been mended');
});

test.concurrent('the sandbox plays the proof: it finds three differences in each wing, and no other', async (context) => {
  const { sandbox } = await startSandbox(context, ['--play', 'proof']);
  await sandbox.printed(/explain it\. See .*\/console\/proof\?from=[\d-]+&to=[\d-]+/);
  expect(/^Orders: .*?\n\n/ms.exec(sandbox.stdout)[0].trim().split('\n')).toEqual([
    'Orders: disagrees',
    '  260092002 missing: PIED R$10,900.50, ERP R$0.00',
    '  260092003 total: PIED R$10,900.50, ERP R$10,000.00',
    '  260092004 cancelled: PIED R$10,900.50, ERP R$10,900.50',
    'Payments: disagrees',
    '  cart-2 confirmed-not-charged: Vigia R$1,299.00, Cielo R$0.00',
    '  cart-3 amount-mismatch: Vigia R$1,299.00, Cielo R$1,199.00',
    '  cart-4 refund-not-in-statement: Vigia R$1,299.00, Cielo R$0.00',
  ]);
});
