import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { FEATURES } from '../../src/features.ts';
import { fill } from '../docs/pages.ts';
import { portugueseEntry, titlesOf } from '../docs/runbooks.ts';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function proseOf(page: string): string {
  return readFileSync(page, 'utf8').replace(/^ *```.*?^ *```$/gms, '');
}

/** As GitHub makes them: lower case, no punctuation, and a number after a heading that is repeated. */
function anchorsOf(page: string): string[] {
  const slugs = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading = '']) =>
    heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function relativeLinksOf(page: string): string[] {
  return [...proseOf(page).matchAll(/\]\(([^)\s]+)[^)]*\)/g)]
    .map(([, target = '']) => target)
    .filter((target) => !/^[a-z]+:/.test(target));
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = decodeURIComponent(link).split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test('a generated block is replaced, and one that has no place on its page is refused', () => {
  const page = 'By hand\n<!-- generated:a -->\nstale\n<!-- end -->\n';
  expect(fill(page, { a: 'fresh' })).toBe('By hand\n<!-- generated:a -->\n\nfresh\n\n<!-- end -->\n');
  expect(() => fill(page, { a: 'fresh', b: 'lost' })).toThrow('the code gives a, b');
});

test('the Portuguese runbook has every title of a case, and every name that the English steps quote', () => {
  const kinds = FEATURES.cases.map(({ name }) => `\`${name}\``);
  const missing = FEATURES.cases.flatMap((kind) => {
    const quoted = (kind.runbook.english.toDo.match(/`[^`]+`/g) ?? []).filter(
      (name) => !kinds.includes(name),
    );
    return [...titlesOf(kind, 'pt-BR'), ...quoted]
      .filter((words) => !portugueseEntry(kind).includes(words))
      .map((words) => `${kind.name}: ${words}`);
  });
  expect(missing).toEqual([]);
});

test.for(PAGES)('every relative link in %s leads to a file, and to a heading if it names one', (page) => {
  expect(relativeLinksOf(page).filter((link) => !resolves(page, link))).toEqual([]);
});

test('the link check finds links, and refuses a missing file or heading', () => {
  const page = 'docs/operating/runbook.md';
  expect(relativeLinksOf(page)).toContain('runbook.pt-BR.md');
  expect(['nowhere.md', 'backup.md#nowhere', '#nowhere'].filter((link) => resolves(page, link))).toEqual([]);
});
