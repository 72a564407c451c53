import { request } from 'node:http';
import { expect } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { eventually } from '../support/eventually.ts';
import { test, times } from '../support/fixtures.ts';

test('twenty uploads that end or are cut while Postgres is down leave nothing behind', async ({
  startLive,
}) => {
  const fleet = await startLive({ postgresUrl: undefined });
  const uploads = times(20, () => {
    const upload = request(`${fleet.url}/v1/statements`, { method: 'POST', auth: LOGIN });
    const ended = new Promise((resolve) => upload.on('response', resolve).on('error', resolve));
    upload.write('the start of a file');
    return { upload, ended };
  });
  await eventually(async () => (await fleet.sql('select from uploads')).length === 20);

  await fleet.postgres.stop();
  for (const [index, { upload }] of uploads.entries()) upload[index % 2 ? 'end' : 'destroy']();
  await Promise.all(uploads.map(({ ended }) => ended));
  await fleet.postgres.start();

  await eventually(async () => expect(await fleet.sql('select state from uploads')).toEqual([]));
  const { requestId } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  expect((await fleet.upload(asFile(portalCsv(fleet.cielo.salesOf(requestId))))).json).toMatchObject({
    matched: 1,
  });
});
