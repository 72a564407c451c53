import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';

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

test('every setting that is read is in the manual', async () => {
  const read = new Set();
  await loadSettings(new Proxy(STORES, { get: (values, name) => read.add(name) && values[name] }));
  const manual = readFileSync('docs/reference/settings.md', 'utf8');
  expect(read.size).toBeGreaterThan(20);
  expect([...read].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
