import { expect } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { basic } from '../support/client.ts';
import { scratchFile, sharedFleet, test, times } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';

const fleet = await sharedFleet({
  env: {
    OPERATORS: 'admin:sandbox,bia:senha-da-bia,caio:senha-do-caio',
    OPERATOR_ROLES: 'bia:payments,caio:orders',
  },
});
const as = (login) => ({ authorization: basic(login) });

/** A file that no other test has. */
async function newFile() {
  const { requestId } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  return asFile(portalCsv(fleet.cielo.salesOf(requestId)));
}

const deedsAbout = async (name) =>
  (
    await fleet.sql(
      "select operator, cause from history where entity = 'statement' and subject = $1 order by id",
      name,
    )
  ).map(({ operator, cause }) => `${operator} ${cause}`);

async function uploadForm(name, file) {
  const { text } = await fleet.request('GET', '/console/statements');
  const [, action] = /<form method="post" action="([^"]*)" enctype/i.exec(text);
  return () => {
    const body = new FormData();
    body.set('file', new Blob([file]), name);
    return fetch(fleet.url + action, {
      method: 'POST',
      body,
      headers: as('admin:sandbox'),
      redirect: 'manual',
    });
  };
}

test('a double click on Upload is one upload, and each click leads to its result', async () => {
  const file = await newFile();
  const press = await uploadForm('duplo.csv', file);
  const answers = [...(await Promise.all(times(2, press))), await press()];
  const pages = new Set(answers.map(({ headers }) => headers.get('location')));
  expect(pages.size).toBe(1);
  await fleet.until(async () =>
    expect((await fleet.request('GET', [...pages][0])).text).toMatch(/Matched: 1\..*>Applied</s),
  );
  expect(await fleet.sql("select state from uploads where name = 'duplo.csv'")).toEqual([{ state: 'done' }]);
  expect(await deedsAbout('duplo.csv')).toEqual(['admin upload']);

  const later = await (await uploadForm('duplo.csv', file))();
  expect((await fleet.request('GET', later.headers.get('location'))).text).toMatch(
    /already applied.*admin sent it at/s,
  );
});

test('another file from the same page is another upload', async () => {
  const { text } = await fleet.request('GET', '/console/statements');
  const [, action] = /<form method="post" action="([^"]*)" enctype/i.exec(text);
  for (const file of [await newFile(), await newFile()]) {
    const body = new FormData();
    body.set('file', new Blob([file]), 'mesmo-nome.csv');
    await fetch(fleet.url + action, { method: 'POST', body, headers: as('admin:sandbox') });
  }
  await fleet.until(
    async () => (await fleet.sql("select from statements where name = 'mesmo-nome.csv'")).length === 2,
  );
});

test('a double click applies a trial once, and a second person is told who did', async () => {
  const { id } = (await fleet.upload(await newFile(), '?name=ensaio.csv&dryRun=true')).json;
  const page = `/console/statements/${id}`;
  const press = await buttonOn(fleet, page, `${page}/apply`);
  for (const { headers } of await Promise.all(times(2, press)))
    expect((await fleet.request('GET', headers.get('location'))).text).toContain('recorded under your name');

  const second = await fleet.request('POST', `${page}/apply`, { headers: as('bia:senha-da-bia') });
  expect([second.status, second.text]).toEqual([
    409,
    expect.stringContaining('admin already had this file applied'),
  ]);
  expect(await deedsAbout('ensaio.csv')).toEqual(['admin try-upload', 'admin apply-trial']);
});

test('an upload by the API or the command line is in the audit once', async ({ onTestFinished }) => {
  await fleet.request('POST', '/v1/statements?name=api.csv', {
    body: await newFile(),
    headers: as('bia:senha-da-bia'),
  });
  const path = scratchFile({ onTestFinished }, await newFile(), 'linha.csv');
  await fleet.vigia('reconcile', '--dry-run', path);
  await fleet.vigia('reconcile', path);
  expect([await deedsAbout('api.csv'), await deedsAbout('linha.csv')]).toEqual([
    ['bia upload'],
    [expect.stringMatching(/ try-upload$/), expect.stringMatching(/ upload$/)],
  ]);
});

test('only an operator with the payments role sees the buttons', async () => {
  const { id } = (await fleet.upload(await newFile(), '?dryRun=true')).json;
  const formsFor = (login) =>
    Promise.all(
      ['/console/statements', `/console/statements/${id}`].map(async (page) =>
        /type="file"|Apply this file/.test((await fleet.request('GET', page, { headers: as(login) })).text),
      ),
    );
  expect([await formsFor('bia:senha-da-bia'), await formsFor('caio:senha-do-caio')]).toEqual([
    [true, true],
    [false, false],
  ]);
});
