import { execFile, execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { copyFile, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { replying, serve } from '../../sandbox/server.ts';
import { daemon, freePort } from '../../sandbox/stores/daemon.ts';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { inCache } from './cache.ts';
import { query } from './databases.ts';
import { which } from './processes.ts';

const run = promisify(execFile);

/** Where Tryton's server is, if anywhere. */
export const TRYTOND = which(['trytond']);

if (!TRYTOND) {
  const advice =
    'Run: sudo apt-get install tryton-server tryton-modules-sale python3-psycopg2 python3-phonenumbers';
  if (process.env.REQUIRE_TRYTON)
    throw new Error(`REQUIRE_TRYTON is set, and Tryton was not found. ${advice}`);
  // Vitest shows no console output of a file whose tests are all skipped.
  process.stdout.write(`Skipping the tests against real Tryton. ${advice}\n`);
}

/** Its series, such as 7 for 7.0. */
export const seriesOfTryton = () => Number(/\d+/.exec(execFileSync(TRYTOND, ['--version']))[0]);

const DATABASE = 'erp';
const ADMIN_PASSWORD = 'only on loopback';

export const decimal = (text) => ({ __class__: 'Decimal', decimal: text });

export const centsOf = (amount) => Math.round(100 * Number(amount.decimal));

export const BACKENDS = ['SQLite', 'Postgres'];

/** Real Tryton on a database of its own, with a company, BRL and the sandbox's products, and no countries. */
export async function startTryton(backend) {
  const database = await (backend === 'SQLite' ? onSqlite() : onPostgres());
  const port = await freePort();
  const env = { ...database.env, TRYTOND_WEB__LISTEN: `127.0.0.1:${port}` };
  const server = daemon([TRYTOND, '-d', DATABASE], /Running on/, { env });
  const stop = () => server.stop('SIGKILL').then(database.remove);

  try {
    await database.fill();
    await server.start();
    const url = `http://127.0.0.1:${port}/${DATABASE}/`;
    const staff = await logInAsStaff(url);
    const settings = { ERP_URL: url, ERP_USER: 'vigia', ERP_PASSWORD: 'Worker-5x9!Zq' };
    await furnish(staff, settings);
    return {
      ...staff,
      url,
      settings,
      stop,
      expireSessions: () =>
        database.execute(`update ir_session set create_date = '2020-01-01 00:00:00'
          where create_uid = (select id from res_user where login = 'vigia')`),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function onSqlite() {
  const folder = await mkdtemp(join(tmpdir(), 'vigia-tryton-'));
  const file = join(folder, `${DATABASE}.sqlite`);
  const env = { PATH: process.env.PATH, TRYTOND_DATABASE__PATH: folder };
  const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=30).executescript(sys.argv[2])';
  return {
    env,
    async fill() {
      await writeFile(file, '');
      await initialize(env, 'sqlite', {
        save: (to) => copyFile(file, to),
        load: (from) => copyFile(from, file),
      });
    },
    execute: (statement) => run('python3', ['-c', script, file, statement]),
    remove: () => rm(folder, { recursive: true }),
  };
}

async function onPostgres() {
  const [postgres, programs] = [await startPostgres(), ensurePrograms().postgres];
  const url = new URL(DATABASE, postgres.url).href;
  const env = {
    PATH: process.env.PATH,
    TRYTOND_DATABASE__URI: new URL('/', postgres.url).href.replace('postgres:', 'postgresql:'),
  };
  return {
    env,
    async fill() {
      await query(postgres.url, `create database ${DATABASE}`);
      const [{ major }] = await query(
        url,
        "select current_setting('server_version_num')::int / 10000 as major",
      );
      await initialize(env, `postgres-${major}`, {
        save: (to) => run(join(programs, 'pg_dump'), ['--no-owner', '-f', to, url], { env }),
        load: (from) =>
          run(join(programs, 'psql'), ['-qX1', '-v', 'ON_ERROR_STOP=1', '-f', from, url], { env }),
      });
    },
    execute: (statement) => query(url, statement),
    remove: postgres.remove,
  };
}

/** `trytond-admin` takes a minute or two, so its work is kept for as long as Tryton stays the same. */
async function initialize(env, backend, { save, load }) {
  const kept = inCache(`tryton-${statSync(TRYTOND).mtimeMs}-${backend}`);
  if (existsSync(kept)) return load(kept);

  const [passwordFile, unfinished] = [`${kept}.${process.pid}.password`, `${kept}.${process.pid}`];
  await writeFile(passwordFile, ADMIN_PASSWORD);
  await run(
    `${TRYTOND}-admin`,
    ['-d', DATABASE, '-u', 'sale', '--activate-dependencies', '--email', 'admin@example.com'],
    { env: { ...env, TRYTONPASSFILE: passwordFile } },
  ).finally(() => rm(passwordFile));
  await save(unfinished);
  await rename(unfinished, kept);
}

/** What a person does in Tryton's own client. It shares no code with the connector that it checks. */
async function logInAsStaff(url) {
  const headers = { 'content-type': 'application/json' };
  const context = {};

  async function rpc(method, params) {
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ id: 1, method, params }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  }

  const [id, key] = await rpc('common.db.login', ['admin', { password: ADMIN_PASSWORD }]);
  headers.authorization = `Session ${btoa(`admin:${id}:${key}`)}`;
  const model = (method, ...params) => rpc(`model.${method}`, [...params, context]);
  const create = async (name, values) => (await model(`${name}.create`, [values]))[0];
  const read = (name, domain, fields = []) =>
    model(`${name}.search_read`, domain, 0, null, [['id', 'ASC']], fields);

  async function addProduct(code, { unit = 'Unit', ...fields } = {}) {
    const [{ id: uom }] = await read('product.uom', [['name', '=', unit]]);
    return create('product.template', {
      name: code,
      type: 'goods',
      salable: true,
      default_uom: uom,
      sale_uom: uom,
      list_price: decimal('1'),
      products: [['create', [{ suffix_code: code }]]],
      ...fields,
    });
  }

  const count = async (name) => (await read(name, [], ['id'])).length;

  return { id, context, model, create, read, count, addProduct };
}

async function furnish({ id, context, model, create, read, addProduct }, { ERP_USER, ERP_PASSWORD }) {
  const currency = await create('currency.currency', { name: 'Real', code: 'BRL', symbol: 'R$' });
  const party = await create('party.party', { name: 'Distribuidora Exemplo' });
  const company = await create('company.company', { party, currency });
  const employment = { companies: [['add', [company]]], company };
  await model('res.user.write', [id], employment);
  context.company = company;

  // The only group that docs/orders/erp.md asks for.
  const [sales] = await read('res.group', [['name', '=', 'Sales']]);
  await create('res.user', {
    name: 'Vigia',
    login: ERP_USER,
    password: ERP_PASSWORD,
    groups: [['add', [sales.id]]],
    ...employment,
  });
  for (const code of ['MOD-550', 'INV-5K', 'CABO-6']) await addProduct(code);
}

/** A connector's `call`, without Vigia around it. */
export async function callByFetch({ url, ...request }) {
  const response = await fetch(url, request);
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    text: await response.text(),
  };
}

/**
 * Stands in for Tryton 8.0, which was never run, in front of an older one. Once `upgrade` is called it differs as 8.0
 * is known to: calls go to `rpc/`, a login gives a third item, a CNPJ's type is `br_vat`, and its code has punctuation.
 */
export async function startTryton8(target) {
  const ownType = seriesOfTryton() < 7 ? '"br_cnpj"' : '"br_vat"';
  const inNewWords = (method, { result, ...rest }) =>
    JSON.stringify({ ...rest, result: method === 'common.db.login' ? [...result, null] : result })
      .replaceAll(ownType, '"br_vat"')
      .replace(/"identifiers\.":\[[^\]]*/g, (list) =>
        list.replace(/"(\d\d)(\d{3})(\d{3})(\d{4})(\d\d)"/g, '"$1.$2.$3/$4-$5"'),
      );
  let isUpgraded = false;
  const server = await serve(({ url, headers: { authorization }, body }) => {
    if (url.pathname !== `/${DATABASE}/${isUpgraded ? 'rpc/' : ''}`) return replying(405);
    if (isUpgraded && body.includes('"br_cnpj"'))
      return replying(200, {
        id: 1,
        error: ['UserError', ['"br_cnpj" is not one of the allowed options', '', null]],
      });
    const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
    let answer;
    const before = callByFetch({
      method: 'POST',
      url: target,
      headers,
      body: body.replaceAll('"br_vat"', ownType),
    }).then((given) => {
      answer = given;
    });
    const isReworded = () => isUpgraded && answer.status === 200;
    return {
      fault: { before },
      act: () => ({
        status: answer.status,
        body: isReworded() ? inNewWords(JSON.parse(body).method, JSON.parse(answer.text)) : answer.text,
      }),
    };
  });
  function upgrade() {
    isUpgraded = true;
  }
  return { url: `${server.url}/${DATABASE}/`, upgrade, stop: server.stop };
}

/**
 * Stands between Vigia and Tryton. `faultOf` is given each call's method and parameters, and may give one of
 * the sandbox's faults. `calls` lists them, with Tryton's status once it has answered.
 */
export async function startRelay(target, faultOf) {
  const calls = [];
  const server = await serve(({ url, headers: { authorization }, body }) => {
    const { method, params } = JSON.parse(body);
    const fault = faultOf(method, params);
    const call = { path: url.pathname, method, fault };
    calls.push(call);
    if (fault?.answer && !fault.takesEffect) return { fault };

    const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
    const before = callByFetch({ method: 'POST', url: target, headers, body }).then(({ status, text }) =>
      Object.assign(call, { status, text }),
    );
    return { fault: { ...fault, before }, act: () => ({ status: call.status, body: call.text }) };
  });
  return { url: `${server.url}/${DATABASE}/`, calls, stop: server.stop };
}
