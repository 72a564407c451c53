import type { Context } from '../platform/context.ts';
import { plus, SECOND } from '../platform/time.ts';
import { type Control, type Inquiry, needsControl } from './inquiry.ts';

/** A record that the outside system confirmed having written. */
export interface KnownRecord {
  key: string;
  writtenAt: Date;
}

export interface ControlSource {
  system: string;
  newestWrittenBy: (time: Date) => Promise<KnownRecord | undefined>;
  isFound: (key: string) => Promise<boolean>;
}

interface Checked {
  key: string;
  writtenAt: number;
  found: boolean;
}

// One control serves every inquiry of the fleet for this long, so a burst does not double its queries.
const SHARED_FOR = 5 * SECOND;

/** Looks up a control if the next miss could settle the inquiry. Call it before that question is put. */
export async function checkControl(ctx: Context, source: ControlSource, inquiry: Inquiry): Promise<Control> {
  const { grace } = ctx.settings;
  if (!needsControl(inquiry, grace, ctx.now())) return 'not-found';

  const memory = `vigia:control:${source.system}`;
  const recent = JSON.parse((await ctx.redis.get(memory)) ?? 'null') as Checked | null;
  if (recent?.found && recent.writtenAt > inquiry.callEndedAt.getTime()) return 'newer-found';

  const record = await chooseControl(source, inquiry.callEndedAt, grace, ctx.now());
  if (!record) return 'none-exists';

  let checked = recent;
  if (checked?.key !== record.key) {
    checked = {
      key: record.key,
      writtenAt: record.writtenAt.getTime(),
      found: await source.isFound(record.key),
    };
    await ctx.redis.set(memory, JSON.stringify(checked), 'PX', Math.ceil(Math.min(SHARED_FOR, grace / 4)));
  }
  if (!checked.found) return 'not-found';
  return record.writtenAt > inquiry.callEndedAt ? 'newer-found' : 'older-found';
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
