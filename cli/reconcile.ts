import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { divergenceWords } from '../src/cases/wording/statements.ts';
import { listSome, type Voice, voiceOf } from '../src/core/messages.ts';
import { DIVERGENCE_KINDS } from '../src/platform/tables.ts';
import { applyStatement, type Reconciliation } from '../src/statements/apply.ts';
import { requireSize } from '../src/statements/file.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';
import { showProgress } from './progress.ts';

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
      summaryOf(voiceOf({ ...ctx.settings, locale: 'en' }), result, dryRun),
    );
  });
}

function summaryOf(voice: Voice, result: Reconciliation, dryRun: boolean): string {
  const { format, covers, sales, matched, foreign, cancelled, divergenceCount, divergences, repeated } =
    result;
  const byKind = DIVERGENCE_KINDS.map((kind) => {
    const ids = divergences.filter((found) => found.kind === kind).map(({ requestId }) => requestId);
    return (
      ids.length > 0 && `  ${kind}: ${divergenceWords(voice, kind).shows}\n    ${listSome(voice, ids, 5)}`
    );
  });
  return [
    format === 'cielo03'
      ? `A CIELO03 file, which covers ${covers.join(', ') || 'no whole day'}.`
      : 'A portal export, which proves no absence.',
    `Sales: ${voice.number(sales)}. Matched: ${voice.number(matched)}. Of other channels: ${voice.number(foreign)}.`,
    result.unnamedReversals > 0 &&
      `Reversals that name no sale, to look up in the portal: ${result.unnamedReversals}.`,
    cancelled > 0 && `Escalated payments that were never charged: ${cancelled}.`,
    `Divergences: ${voice.number(divergenceCount)}.`,
    ...byKind,
    dryRun ? 'A dry run: nothing was changed.' : repeated && 'This file was applied before.',
  ]
    .filter(Boolean)
    .join('\n');
}
