import { readFileSync } from 'node:fs';
import { worstFirst } from '../src/cases/kind.ts';
import { FEATURES } from '../src/features.ts';
import { languageOf } from '../src/platform/language.ts';

// Each runbook is written by hand, but for the entries between these marks.
const ENTRIES =
  /(<!-- Made from the kinds of case .* Sections: (.*) -->\n)[^]*?(<!-- End of the cases\. -->)/g;

function titlesOf({ words, examples }, locale) {
  const language = languageOf({ locale, calendar: { zone: 'UTC' } });
  return [...new Set(examples.details.map((details) => words(language, examples.subject, details).title))];
}

function englishTable(kinds) {
  const rows = kinds.map((kind) => {
    const { means, toDo, closes } = kind.runbook.english;
    const titles = titlesOf(kind, 'en').map((title) => `"${title}"`);
    const listed = new Intl.ListFormat('en', { type: 'disjunction' }).format(titles);
    return `| \`${kind.name}\` ${listed} | ${means} | ${toDo} | ${closes} |`;
  });
  return ['| Case | What it means | What to do | Closes |', '| --- | --- | --- | --- |', ...rows].join('\n');
}

function portugueseEntries(kinds) {
  const entries = kinds.map((kind) => {
    // No blank line may part the rows of a table, or the steps of a list.
    const text = kind.runbook.portuguese.join('\n\n').replace(/^((?:\||\d+\. ).*\n)\n(?=\||\d+\. )/gm, '$1');
    return `### ${titlesOf(kind, 'pt-BR')[0]}\n\nCaso \`${kind.name}\`. ${text}`;
  });
  return entries.join('\n\n');
}

/** The text of each runbook by its path, with the entries that the kinds of case now give. */
export function runbooks(root) {
  const pages = {
    'docs/operating/runbook.md': englishTable,
    'docs/operating/runbook.pt-BR.md': portugueseEntries,
  };
  const kindsIn = (section) =>
    worstFirst(FEATURES.cases).filter(({ runbook }) => runbook.section === section);
  return Object.fromEntries(
    Object.entries(pages).map(([path, entriesOf]) => [
      path,
      readFileSync(root + path, 'utf8').replace(
        ENTRIES,
        (_, start, sections, end) =>
          `${start}\n${entriesOf(sections.split(', ').flatMap(kindsIn))}\n\n${end}`,
      ),
    ]),
  );
}
