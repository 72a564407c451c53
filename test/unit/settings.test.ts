import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/platform/settings.ts';

const STORES = { DATABASE_URL: 'postgres://127.0.0.1/none', REDIS_URL: 'redis://127.0.0.1' };

test('every wrong setting is named at once, and no value is repeated', () => {
  const wrong = {
    PORT: 'eighty',
    ERP_TIMEOUT: '20',
    ERP_LOOKUP_URL: 'http://127.0.0.1/hunter2',
    OPERATORS: 'hunter2',
    BUSINESS_TIMEZONE: 'Brazil',
    ERP_MAPPING_FILE: 'absent.jsonata',
  };
  for (const name of [...Object.keys(wrong), 'DATABASE_URL', 'REDIS_URL'])
    expect(() => loadSettings(wrong)).toThrow(name);
  expect(() => loadSettings(wrong)).not.toThrow('hunter2');
});

test('an empty value is unset', () => {
  const { erp, gate } = loadSettings({
    ...STORES,
    ERP_URL: '',
    ERP_TIMEOUT: ' ',
    PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '',
  });
  expect([erp.url, erp.timeout, gate.floor]).toEqual([undefined, 20_000, undefined]);
});

test.each([
  ['2026-09-18', '2026-09-18T03:00:00.000Z'],
  ['2026-09-18T10:00:00Z', '2026-09-18T10:00:00.000Z'],
])('the floor %s starts at %s', (written, instant) => {
  const { gate } = loadSettings({ ...STORES, PIED_GATE_PRIMEIRA_CAPTURA_DESDE: written });
  expect(gate.floor.toISOString()).toBe(instant);
});

test('a password may hold a colon', () => {
  expect(loadSettings({ ...STORES, OPERATORS: 'day:a:b, night:c' }).web.operators).toEqual([
    { name: 'day', password: 'a:b' },
    { name: 'night', password: 'c' },
  ]);
});

test('every setting that is read is in the manual', () => {
  const read = new Set();
  loadSettings(new Proxy(STORES, { get: (values, name) => read.add(name) && values[name] }));
  const manual = readFileSync('docs/settings.md', 'utf8');
  expect(read.size).toBeGreaterThan(20);
  expect([...read].filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
