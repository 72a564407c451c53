import { z } from 'zod';
import { transact } from '../../platform/db/transaction.ts';
import { parseInput, wrongState } from '../../platform/http/problem.ts';
import { serial } from '../../platform/http/route.ts';
import { inBoth, type Language } from '../../platform/language.ts';
import type { Post } from '../../ui/form.ts';
import { closeCaseByHand } from '../close-by-hand.ts';
import { type Hold, holdInWords, readHold, setHold } from '../holds.ts';

export const closePost: Post = {
  path: '/cases/:id/close',
  // The role depends on the case.
  role: 'viewer',
  run: (ctx, { params, who, action }) =>
    closeCaseByHand(ctx, parseInput(z.object({ id: serial }), params).id, who, action.reason),
};

export const holdPosts = (hold: Hold): Post[] => [holdPost(hold, 'hold'), holdPost(hold, 'release')];

function holdPost(hold: Hold, verb: 'hold' | 'release'): Post {
  const run: Post['run'] = (ctx, { action }) =>
    transact(ctx, async (tx) => {
      if (await setHold(tx, hold, verb === 'hold', action)) return;
      const standing = await readHold(tx.db, hold);
      const words = (language: Language): string =>
        `${language.say('Nothing was done.', 'Nada foi feito.')} ${holdInWords(language, standing)}`;
      throw wrongState(inBoth(tx.settings, words));
    });
  return { path: `/${hold.name}/${verb}`, role: hold.role, reason: 'optional', run };
}
