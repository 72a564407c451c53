import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FEATURES } from '../../src/features.ts';

// A case can be opened only with its kind's definition, and the compiler gives each definition a gravity.
const definitionsIn = (file) => readFileSync(`src/${file}`, 'utf8').match(/\bgravity: '/g)?.length ?? 0;

test('every kind of case that the source defines is listed by a feature', async () => {
  const files = readdirSync('src', { recursive: true }).filter(
    (file) => /\.tsx?$/.test(file) && definitionsIn(file) > 0,
  );
  const found = [];
  for (const file of files) {
    const listed = Object.values(await import(`../../src/${file}`)).filter((kind) =>
      FEATURES.cases.includes(kind),
    );
    expect(listed, `the listed kinds of ${file}`).toHaveLength(definitionsIn(file));
    found.push(...listed);
  }
  expect(found).toHaveLength(FEATURES.cases.length);
});

test('no two kinds of case have one name', () => {
  expect(new Set(FEATURES.cases.map(({ name }) => name)).size).toBe(FEATURES.cases.length);
});
