import { describe, expect } from 'vitest';
import { replying, serve } from '../../sandbox/server.ts';
import { basic } from '../support/client.ts';
import { newCode, scratchFile, test } from '../support/fixtures.ts';
import { vigia } from '../support/processes.ts';

async function heldOrder(fleet, fields) {
  const code = newCode();
  await fleet.post('/v1/dispatch/hold');
  await fleet.pied.pay(code, fields);
  await fleet.orderReaches(code, 'queued');
  return code;
}

describe('the default connector', () => {
  test('sends Basic and further headers, and keeps them out of a refusal that quotes them', async ({
    start,
    onTestFinished,
  }) => {
    const seen = [];
    const erp = await serve(({ method, headers }) => {
      seen.push([method, headers.authorization, headers['x-api-key']]);
      return method === 'GET' ? replying(404) : replying(422, seen.at(-1));
    });
    onTestFinished(erp.stop);
    const login = {
      ERP_USER: 'vigia',
      ERP_PASSWORD: 'p@ss:word',
      ERP_HEADERS: '{"X-Api-Key": "key-123456"}',
    };
    const fleet = await start({ env: { ERP_URL: erp.url, ERP_LOOKUP_URL: `${erp.url}/{code}`, ...login } });
    const code = newCode();
    await fleet.pied.pay(code);
    expect((await fleet.orderReaches(code, 'rejected')).lastAnswer).toBe(
      'HTTP 422 ["POST","Basic ***","***"]',
    );
    expect(seen).toEqual(['GET', 'POST'].map((method) => [method, basic('vigia:p@ss:word'), 'key-123456']));
  });

  test("gives a mapping PIED's own fields, and previews what it then sends", async ({
    start,
    onTestFinished,
  }) => {
    const mapping =
      '{ "numero": code, "obs": $pied.notes, "desconto": $pied.discount, "integrador": installer.name }';
    const fleet = await start({ env: { ERP_MAPPING_FILE: scratchFile({ onTestFinished }, mapping) } });
    const code = await heldOrder(fleet, { notes: 'Entregar cedo', discount: 12.5 });
    const { request, warnings } = JSON.parse((await fleet.vigia('preview', code, '--json')).stdout);
    expect([warnings, request.headers.authorization, fleet.erp.calls]).toEqual([[], '***', []]);

    await fleet.post('/v1/dispatch/release');
    await fleet.orderReaches(code, 'delivered');
    expect(fleet.erp.ledger[0].body).toEqual(JSON.parse(request.body));
    expect(fleet.erp.ledger[0].body).toMatchObject({ obs: 'Entregar cedo', desconto: 12.5 });
  });

  test('refuses a mapping that is not UTF-8', async ({ onTestFinished }) => {
    const ERP_MAPPING_FILE = scratchFile({ onTestFinished }, Buffer.from('{ "obs": "Não" }', 'latin1'));
    expect((await vigia(['migrate'], { ERP_MAPPING_FILE })).stderr).toMatch(/ERP_MAPPING_FILE.*UTF-8/);
  });

  test("names a mapping's typos in the command, the page and the doctor", async ({
    start,
    onTestFinished,
  }) => {
    const mapping =
      '{ "numero": code, "nome": customer.nmae, "cidade": customer.city, "itens": [items.{ "cidade": name }] }';
    const fleet = await start({ env: { ERP_MAPPING_FILE: scratchFile({ onTestFinished }, mapping) } });
    const code = await heldOrder(fleet);
    const [preview, doctor] = await Promise.all([fleet.vigia('preview', code), fleet.vigia('doctor')]);
    const page = (await fleet.request('GET', `/console/orders/${code}`)).text.replaceAll('&quot;', '"');
    for (const text of [preview.stderr, doctor.stdout, page])
      expect(text).toMatch(/reads "nmae".*no value for "cidade"/s);
  });

  test('finds no typo in the example mapping, and refuses to preview an unknown order', async ({ start }) => {
    const fleet = await start({ env: { ERP_MAPPING_FILE: 'docs/examples/mapping.jsonata' } });
    const code = await heldOrder(fleet);
    const [known, unknown] = await Promise.all([fleet.vigia('preview', code), fleet.vigia('preview', '1')]);
    expect([known.code, known.stderr, unknown.code, unknown.stderr]).toEqual([
      0,
      '',
      1,
      'vigia: There is no order 1.\n',
    ]);
  });
});
