import { setTimeout as sleep } from 'node:timers/promises';
import { findOpenCase } from '../src/cases/queries.ts';
import { wordsFor } from '../src/cases/words.ts';
import { languageOf } from '../src/platform/language.ts';
import { inEnglish } from '../src/platform/message.ts';
import { redisProblem } from '../src/platform/redis.ts';
import { SECOND } from '../src/platform/time.ts';
import { REWIND_KEY } from '../src/recovery/case.ts';
import { recover } from '../src/recovery/recover.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';

export function restored(output: Output): Promise<void> {
  return connected(async (ctx) => {
    const problem = await redisProblem(ctx.redis);
    if (problem)
      throw new Error(
        `The journal is in Redis, which takes no writes: ${inEnglish(problem)}. Nothing was done`,
      );
    // A process that is running may have noticed by itself, and be replaying the journal.
    while (!(await recover(ctx, shellOperator()))) await sleep(SECOND / 4);
    const found = await findOpenCase(ctx.db, REWIND_KEY);
    if (!found)
      return print(
        output,
        { case: null },
        'The database has all that the journal says. There is nothing to do.',
      );
    const { happened, toDo } = wordsFor(languageOf(ctx.settings), found);
    print(output, { case: found.id, ...found.details }, `${happened}\n\n${toDo}`);
  });
}
