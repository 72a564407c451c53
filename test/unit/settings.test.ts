import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { declaredSettings } from '../docs/settings.ts';

const loadSettings = async (environment) => (await wire(environment)).settings;
const STORES = { DATABASE_URL: 'postgres://127.0.0.1/none', REDIS_URL: 'redis://127.0.0.1' };

test('every wrong setting is named at once, and no value is repeated', async () => {
  const wrong = {
    PORT: 'eighty',
    ERP_TIMEOUT: '20',
    ERP_LOOKUP_URL: 'http://127.0.0.1/hunter2',
    OPERATORS: 'hunter2',
    BUSINESS_TIMEZONE: 'Brazil',
    ERP_MAPPING_FILE: 'absent.jsonata',
  };
  for (const name of [...Object.keys(wrong), 'DATABASE_URL', 'REDIS_URL'])
    await expect(loadSettings(wrong)).rejects.toThrow(name);
  await expect(loadSettings(wrong)).rejects.not.toThrow('hunter2');
});

test('an empty value is unset', async () => {
  const { erp, gate, has } = await loadSettings({
    ...STORES,
    ERP_URL: '',
    ERP_TIMEOUT: ' ',
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '',
  });
  expect([has.erp, erp.timeout, gate.floor]).toEqual([false, 20_000, undefined]);
});

test.each([
  ['2026-09-18', '2026-09-18T03:00:00.000Z'],
  ['2026-09-18T10:00:00Z', '2026-09-18T10:00:00.000Z'],
])('the floor %s starts at %s', async (written, instant) => {
  const { gate } = await loadSettings({ ...STORES, PIED_GATE_PRIMEIRA_CAPTURA_DESDE: written });
  expect(gate.floor.toISOString()).toBe(instant);
});

test('a password may hold a colon', async () => {
  expect((await loadSettings({ ...STORES, OPERATORS: 'day:a:b, night:c' })).web.operators).toEqual([
    { name: 'day', password: 'a:b' },
    { name: 'night', password: 'c' },
  ]);
});

test('a setting that is useless alone names the one that it needs, once', async () => {
  const alone = {
    ...STORES,
    OIDC_CLIENT_ID: 'a',
    OIDC_CLIENT_SECRET: 'b',
    STATEMENT_URL: 'sftp://127.0.0.1/x',
  };
  await expect(loadSettings(alone)).rejects.toThrow(
    /^Wrong settings: OIDC_ISSUER is required; STATEMENT_HOST_KEY is required$/,
  );
});

test('a short rehearsal shortens a default, but not the same value if it was set', async () => {
  const short = { ...STORES, INQUIRY_GRACE: '2s' };
  expect((await loadSettings(short)).timings.stuckAfter).toBe(6000);
  expect((await loadSettings({ ...short, ORDER_STUCK_AFTER: '15m' })).timings.stuckAfter).toBe(900_000);
});

test('each setting is declared once, and needs only settings that exist', () => {
  const names = declaredSettings().map(({ name }) => name);
  const needed = declaredSettings().flatMap(({ needs = [] }) => needs);
  expect(names).toEqual([...new Set(names)]);
  expect(names).toEqual(expect.arrayContaining(['DATABASE_URL', ...needed]));
});
