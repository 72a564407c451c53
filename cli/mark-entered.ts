import { basename } from 'node:path';
import { readCodeFile } from '../src/adapters/sheets/code-list.ts';
import { markEntered } from '../src/orders/mark-entered.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';

interface Options extends Output {
  dryRun?: boolean;
  column?: string;
  reason?: string;
}

export async function markEnteredCommand(file: string, options: Options): Promise<void> {
  const { dryRun = false, column, reason = `listed in ${basename(file)}` } = options;
  const { codes, skippedLines } = await readCodeFile(file, column);

  await connected(async (ctx) => {
    const marking = await markEntered(ctx, codes, { operator: shellOperator(), reason }, dryRun);
    const lines = [
      `${codes.length} codes, from ${codes[0]} to ${codes.at(-1)}.`,
      `${dryRun ? 'Would mark' : 'Marked'} ${marking.marked}, of which PIED has not yet shown ${marking.notYetSeen}.`,
      `Already delivered: ${marking.alreadyDelivered}.`,
      ...(skippedLines.length > 0 ? [`Lines with no code: ${skippedLines.join(', ')}.`] : []),
    ];
    print(options, { codes: codes.length, ...marking, skippedLines, dryRun }, lines.join('\n'));
    if (marking.sending.length > 0) {
      throw new Error(
        `Being sent right now, and so not marked: ${marking.sending.join(', ')}. Check the ERP for duplicates`,
      );
    }
  });
}
