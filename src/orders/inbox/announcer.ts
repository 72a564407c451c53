import type { Context } from '../../platform/context.ts';
import { BATCH_SIZE, normalizeNudges } from './events.ts';

interface Announcer {
  /** Tells normalize of webhooks that are stored. */
  add: (events: readonly { id: string }[], isRush: boolean) => void;
  flush: () => void;
}

const GATHER_MS = 100;

/** A job costs the same for one event as for hundreds. So in a rush it waits to fill up, and otherwise goes at once. */
export function createAnnouncer(ctx: Context): Announcer {
  let gathered: { id: string }[] = [];
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    if (gathered.length > 0)
      ctx.log.info({ count: gathered.length, eventId: gathered[0]?.id }, 'stored webhooks');
    ctx.nudge(normalizeNudges(gathered));
    [gathered, timer] = [[], undefined];
  }

  function add(events: readonly { id: string }[], isRush: boolean): void {
    if (gathered.length + events.length > BATCH_SIZE) flush();
    gathered.push(...events.map(({ id }) => ({ id })));
    if (isRush || timer) timer ??= setTimeout(flush, GATHER_MS);
    else flush();
  }

  return { add, flush };
}
