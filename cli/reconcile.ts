import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { applyStatement } from '../src/payments/statements/apply.ts';
import { divergenceWords } from '../src/payments/statements/divergence-case.ts';
import { requireSize } from '../src/payments/statements/file.ts';
import { DIVERGENCE_KINDS } from '../src/payments/statements/finding.ts';
import type { Reconciliation } from '../src/payments/statements/result.ts';
import { type Language, languageOf, listSome } from '../src/platform/language.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';
import { showProgress } from './progress.ts';
import { totalsInText } from './proof-text.ts';

export async function reconcile(path: string, options: Output & { dryRun?: boolean }): Promise<void> {
  const { dryRun = false } = options;
  const { size } = await stat(path);
  requireSize(size);
  await connected(async (ctx) => {
    const progress = showProgress();
    // A small file is done before a bar could be read.
    const onRead = size > 2 ** 20 ? (bytes: number): void => progress.update(bytes, size, 'read') : undefined;
    const applying = applyStatement(ctx, {
      path,
      name: basename(path),
      operator: shellOperator(),
      dryRun,
      onRead,
    });
    const result = await applying.finally(progress.stop);
    print(
      options,
      { ...result, dryRun },
      summaryOf(languageOf({ ...ctx.settings, locale: 'en' }), result, dryRun),
    );
  });
}

function summaryOf(language: Language, result: Reconciliation, dryRun: boolean): string {
  const {
    format,
    partial,
    covers,
    sales,
    matched,
    foreign,
    cancelled,
    divergenceCount,
    divergences,
    repeated,
  } = result;
  const byKind = DIVERGENCE_KINDS.map((kind) => {
    const ids = divergences.filter((found) => found.kind === kind).map(({ requestId }) => requestId);
    return (
      ids.length > 0 &&
      `  ${kind}: ${divergenceWords(language, kind).shows}\n    ${listSome(language, ids, 5)}`
    );
  });
  return [
    partial
      ? `A ${format} export, which proves no absence.`
      : `A ${format.toUpperCase()} file, which covers ${covers.join(', ') || 'no whole day'}.`,
    `Sales: ${language.number(sales)}. Matched: ${language.number(matched)}. Of other channels: ${language.number(foreign)}.`,
    ...(result.totals ? ["The money in Vigia's sales:", ...totalsInText(language, result.totals)] : []),
    result.unnamedReversals > 0 &&
      `Reversals that name no sale, to look up in the portal: ${result.unnamedReversals}.`,
    cancelled > 0 && `Escalated payments that were never charged: ${cancelled}.`,
    result.reversals > 0 && `Cancellations and chargebacks written on their payments: ${result.reversals}.`,
    result.unknownRowCount > 0 &&
      `Rows of unknown status, taken for no sale: ${listSome(
        language,
        result.unknownRows.map(({ line, status }) => `line ${line} "${status}"`),
        10,
        result.unknownRowCount,
      )}.`,
    `Divergences: ${language.number(divergenceCount)}.`,
    ...byKind,
    repeated && 'This file was already applied, with that result. Nothing was changed.',
    result.nothingNew && !repeated && 'Earlier files had shown all of this. Nothing was changed.',
    dryRun && !repeated && 'A dry run: nothing was changed.',
  ]
    .filter(Boolean)
    .join('\n');
}
