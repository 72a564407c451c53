import { worstFirst } from '../../src/cases/kind.ts';
import { FEATURES } from '../../src/features.ts';
import { languageOf } from '../../src/platform/language.ts';
import { blocksOf, code, listed, table } from './markdown.ts';

export function titlesOf({ words, examples }, locale) {
  const language = languageOf({ locale, calendar: { zone: 'UTC' } });
  return [...new Set(examples.details.map((details) => words(language, examples.subject, details).title))];
}

function englishRow(kind) {
  const { means, toDo, closes } = kind.runbook.english;
  const titles = titlesOf(kind, 'en').map((title) => `"${title}"`);
  return [`${code(kind.name)} ${listed(titles, 'disjunction')}`, means, toDo, closes];
}

export function portugueseEntry(kind) {
  // No blank line may part the rows of a table, or the steps of a list.
  const text = kind.runbook.portuguese.join('\n\n').replace(/^((?:\||\d+\. ).*\n)\n(?=\||\d+\. )/gm, '$1');
  return `### ${titlesOf(kind, 'pt-BR')[0]}\n\nCaso ${code(kind.name)}. ${text}`;
}

const bySection = (write) => blocksOf(worstFirst(FEATURES.cases), ({ runbook }) => runbook.section, write);

export const englishBlocks = () =>
  bySection((kinds) => table(['Case', 'Meaning', 'What to do', 'Closes'], kinds.map(englishRow)));

export const portugueseBlocks = () => bySection((kinds) => kinds.map(portugueseEntry).join('\n\n'));
