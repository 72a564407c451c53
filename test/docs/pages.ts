import { routeBlocks } from './routes.ts';
import { englishBlocks, portugueseBlocks } from './runbooks.ts';
import { settingBlocks } from './settings.ts';

/** For each page, what gives the text of its generated blocks, by their names. The rest of it is written by hand. */
export const PAGES = {
  'docs/reference/settings.md': settingBlocks,
  'docs/reference/routes.md': routeBlocks,
  'docs/operating/runbook.md': englishBlocks,
  'docs/operating/runbook.pt-BR.md': portugueseBlocks,
};

const BLOCK = /<!-- generated:(\S+) -->\n[^]*?<!-- end -->/g;

/** Refuses a page that has no place for one of the blocks, since its entries would be lost. */
export function fill(page, blocks) {
  const places = [...page.matchAll(BLOCK)].map(([, name]) => String(name)).sort();
  const names = Object.keys(blocks).sort();
  if (places.join() !== names.join())
    throw new Error(`The page marks the blocks ${places.join(', ')}, but the code gives ${names.join(', ')}`);
  return page.replace(BLOCK, (_, name) => `<!-- generated:${name} -->\n\n${blocks[name]}\n\n<!-- end -->`);
}
