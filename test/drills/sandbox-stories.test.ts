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
