import { copyOf } from './memory.ts';
import { pick } from './outside.ts';

const [SECOND, MINUTE] = [1000, 60_000];
const OPEN = ['pending', 'authorizing', 'ambiguous', 'authorized', 'capturing'];
// Longer than the model of the acquirer ever hides a sale.
const LATE = 62 * MINUTE;

/** Takes a copy now, and goes back to it seconds or many minutes later, under running workers. */
export async function planRewind(world, { orders, payments }, stories, keepsRedis) {
  const { clock, random, journal } = world;
  await journal.caughtUp();
  const restoreJournal = journal.copy();
  const restores = [
    ...orders.copies(),
    ...payments.copies(),
    ...[world.stock, world.outbox, world.gaps].map(copyOf),
  ];
  const later = (least, span) => clock.time() + least + Math.ceil(span * random() ** 2);

  function rewind() {
    const [codes, before] = [[...orders.rows.keys()], [...payments.rows.values()]];
    world.counts.rewinds++;
    for (const restore of restores) restore();
    restoreJournal(keepsRedis);
    const forgotten = before.filter(({ id }) => !payments.rows.has(id));
    for (const { requestId, state } of forgotten) {
      if (isOn(state) && random() < 0.2)
        clock.at(later(0, 20 * MINUTE), stories.get(requestId).payUnderNewKey);
    }
    if (!keepsRedis) loseRedis(codes, before);
  }

  /** Only now must the shop repeat anything. */
  function loseRedis(codes, before) {
    world.counts.redisLost++;
    for (const code of codes) Object.assign(stories.get(code), { isRedisLost: true, failedInserts: 0 });
    for (const { id, requestId, state } of before) {
      const story = Object.assign(stories.get(requestId), {
        isRedisLost: true,
        hasShipped: state === 'confirmed',
      });
      if (payments.rows.has(id)) continue;
      world.counts.forgotten++;
      Object.assign(story, { isForgotten: true, wasToldOff: !isOn(state) });
      if (!story.wasToldOff) planRepeat(story);
    }
    // So that the shop's repeats fail too.
    if (random() < 0.4) world.beginOutage('sales', 'lost-request');
  }

  /** The shop repeats a forgotten payment at once, or after an hour. */
  function planRepeat(story) {
    const isLate = random() < 0.3;
    clock.at(later(isLate ? LATE : 0, 10 * MINUTE), () => {
      story.repeat = isLate ? 'a late repeat' : 'an early repeat';
      story.submit();
    });
  }

  // By chance alone a rewind would hardly ever fall between a commit and its append, so most wait for that moment.
  clock.at(later(SECOND, 30 * MINUTE), () => {
    const awaited = pick(random, { claim: 0.4, commit: 0.3 });
    if (!awaited) return rewind();
    world.ambushes.set(rewind, awaited);
    clock.at(clock.time() + 5 * MINUTE, () => world.ambushes.delete(rewind) && rewind());
  });
}

const isOn = (state) => [...OPEN, 'confirmed'].includes(state);

/** Runs a rewind that waited for this commit. The worker then sleeps, though not past the deadline of its call. */
export async function ambush({ ambushes, clock, random }, isClaim) {
  const [rewind] = [...ambushes].find(([, awaited]) => isClaim || awaited === 'commit') ?? [];
  if (!rewind) return;
  ambushes.delete(rewind);
  clock.at(clock.time(), rewind);
  await clock.sleep(1 + 9 * SECOND * random());
}
