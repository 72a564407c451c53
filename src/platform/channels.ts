import type { Connection } from './redis.ts';

// Redis's pub/sub, on the process's own connection. Redis writes none of it down, and keeps none for a listener who is away.

/** All the databases of one Redis share their channels, so the name has the database's number. */
export function channelOf(redis: Connection, name: string): string {
  return `vigia:${redis.options.db}:${name}`;
}

export async function listenTo(redis: Connection, ...channels: string[]): Promise<void> {
  // Under the older protocol, a connection that has subscribed takes no other command.
  if (redis.status === 'ready' && redis.condition?.protocol !== 3)
    throw new Error('channels need Redis 6 or later, with RESP3');
  await redis.subscribe(...channels);
}
