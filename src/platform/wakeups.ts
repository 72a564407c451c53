import { EventEmitter } from 'node:events';
import { channelOf, listenTo } from './channels.ts';
import type { Connection } from './redis.ts';

/** Tells the requests that wait for a record, in any process, to read it again. Like a job, a wakeup may be lost. */
export interface Wakeups {
  send: (keys: readonly string[]) => void;
  /** Also calls `wake` when wakeups may have been missed. Gives the function that stops it. */
  watch: (key: string, wake: () => void) => () => void;
  /** False while Redis is away, or allows no channel. */
  areHeard: () => boolean;
}

export function openWakeups(redis: Connection): Wakeups {
  const channel = channelOf(redis, 'wakeups');
  const watchers = new EventEmitter().setMaxListeners(0);
  let areHeard = false;

  function hear(isHeard: boolean): void {
    if (areHeard === isHeard) return;
    areHeard = isHeard;
    for (const key of watchers.eventNames()) watchers.emit(key);
  }

  redis.on('close', () => hear(false));
  redis.on('message', (from: string, keys: string) => {
    if (from === channel) for (const key of keys.split(' ')) watchers.emit(`key ${key}`);
  });

  return {
    send(keys) {
      if (keys.length > 0) redis.publish(channel, keys.join(' ')).catch(() => 0);
    },
    watch(key, wake) {
      if (!areHeard)
        listenTo(redis, channel).then(
          () => hear(true),
          () => undefined,
        );
      watchers.on(`key ${key}`, wake);
      return () => watchers.off(`key ${key}`, wake);
    },
    areHeard: () => areHeard,
  };
}
