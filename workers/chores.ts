import type { Chore } from '../queues/names.ts';
import { sendDigest } from '../src/cases/digest.ts';
import { applyRetention } from '../src/operations/retention.ts';
import type { Context } from '../src/platform/context.ts';
import { collectStatements } from '../src/statements/daily.ts';
import type { Consumer } from './consumer.ts';

const CHORES: Record<Chore, (ctx: Context) => Promise<void>> = {
  digest: sendDigest,
  retention: applyRetention,
  statement: collectStatements,
};

export const choresConsumer: Consumer<'chores'> = {
  queue: 'chores',
  concurrency: () => 1,
  handle: (ctx, { chore }) => CHORES[chore](ctx),
};
