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
  async run(ctx, { params, who, action, language: { say } }) {
    const { id } = parseInput(z.object({ id: serial }), params);
    await closeCaseByHand(ctx, id, who, action.reason);
    return {
      done: say(
        `Case ${id} is closed. Closing it changes nothing else.`,
        `O caso ${id} está fechado. Fechá-lo não muda mais nada.`,
      ),
    };
  },
};

export const holdPosts = (hold: Hold): Post[] => [holdPost(hold, 'hold'), holdPost(hold, 'release')];

function holdPost(hold: Hold, verb: 'hold' | 'release'): Post {
  const run: Post['run'] = (ctx, { action, language }) =>
    transact(ctx, async (tx) => {
      const changed = await setHold(tx, hold, verb === 'hold', action);
      const standing = await readHold(tx.db, hold);
      if (changed) return { done: holdInWords(language, standing) };
      const words = (each: Language): string =>
        `${each.say('Nothing was done.', 'Nada foi feito.')} ${holdInWords(each, standing)}`;
      throw wrongState(inBoth(tx.settings, words));
    });
  return { path: `/${hold.name}/${verb}`, role: hold.role, reason: 'optional', run };
}
