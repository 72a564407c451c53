import { declareRewind } from '../src/calls/rewinds.ts';
import { findOpenCase } from '../src/cases/queries.ts';
import { wordsFor } from '../src/cases/words.ts';
import { languageOf } from '../src/platform/language.ts';
import { REWIND_KEY } from '../src/recovery/case.ts';
import { announceRewind } from '../src/recovery/follow-up.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';

export function restored(output: Output): Promise<void> {
  return connected(async (ctx) => {
    await declareRewind(ctx, shellOperator());
    await announceRewind(ctx);
    const found = await findOpenCase(ctx.db, REWIND_KEY);
    if (!found) throw new Error('It was recorded, and someone has closed its case already');
    const { happened, toDo } = wordsFor(languageOf(ctx.settings), found);
    print(output, { case: found.id, ...found.details }, `${happened}\n\n${toDo}`);
  });
}
