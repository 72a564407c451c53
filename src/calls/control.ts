import type { Redis } from 'ioredis';
import { plus, SECOND } from '../platform/time.ts';
import type { Call } from './call.ts';
import type { Absence } from './inquiry.ts';
import { type Control, needsControl } from './inquiry.ts';

/** A record that the outside system confirmed having written. */
export interface KnownRecord {
  key: string;
  writtenAt: Date;
}

interface ControlSource {
  system: string;
  newestWrittenBy: (time: Date) => Promise<KnownRecord | undefined>;
  isFound: (key: string) => Promise<boolean>;
}

interface Checked {
  key: string;
  writtenAt: number;
  found: boolean;
}

/** The last control of each system, shared by the fleet so that a burst does not double its queries. */
export interface ControlMemory {
  recall: (system: string) => Promise<Checked | null>;
  remember: (system: string, checked: Checked, forMs: number) => Promise<unknown>;
}

export function controlMemoryIn(redis: Redis): ControlMemory {
  const keyOf = (system: string): string => `vigia:control:${system}`;
  return {
    recall: async (system) => JSON.parse((await redis.get(keyOf(system))) ?? 'null') as Checked | null,
    remember: (system, checked, forMs) => redis.set(keyOf(system), JSON.stringify(checked), 'PX', forMs),
  };
}

const SHARED_FOR = 5 * SECOND;

/** Looks up a control if the next miss could settle the inquiry. Call it before that question is put. */
export async function checkControl(
  memory: ControlMemory,
  source: ControlSource,
  call: Call,
  absence: Absence,
  now: Date,
): Promise<Control> {
  if (!needsControl(call, absence, now)) return 'not-checked';
  const [endedAt, { grace }] = [call.endedAt ?? now, absence];

  const recent = await memory.recall(source.system);
  if (recent?.found && recent.writtenAt > endedAt.getTime()) return 'newer-found';

  const record = await chooseControl(source, endedAt, grace, now);
  if (!record) return 'none-exists';

  let checked = recent;
  if (checked?.key !== record.key) {
    checked = {
      key: record.key,
      writtenAt: record.writtenAt.getTime(),
      found: await source.isFound(record.key),
    };
    await memory.remember(source.system, checked, Math.ceil(Math.min(SHARED_FOR, grace / 4)));
  }
  if (!checked.found) return 'not-found';
  return record.writtenAt > endedAt ? 'newer-found' : 'older-found';
}

// Under steady traffic the very newest record is always too fresh for an index that lags at all.
async function chooseControl(
  source: ControlSource,
  callEndedAt: Date,
  grace: number,
  now: Date,
): Promise<KnownRecord | undefined> {
  const settled = await source.newestWrittenBy(plus(now, -grace / 2));
  return settled && settled.writtenAt > callEndedAt ? settled : source.newestWrittenBy(now);
}
