import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GRAVITY } from '../../src/cases/kinds.ts';

test('the runbook has an entry for every kind of case', () => {
  const runbook = readFileSync('docs/runbook.md', 'utf8');
  expect(Object.keys(GRAVITY).filter((kind) => !runbook.includes(`| \`${kind}\` `))).toEqual([]);
});
