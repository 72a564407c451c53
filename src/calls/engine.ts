import type { Condition } from '../platform/db/rows.ts';
import type { Rule } from '../platform/rows/writer.ts';
import type { Limit, SafeCall } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import { type BreakerSpec, type BreakerStore, breakerStore } from './breaker-store.ts';
import { type ControlMemory, controlMemoryIn, type KnownRecord } from './control.ts';
import { type Caller, type Slot, takeSlot } from './limiter.ts';
import { pause } from './pause.ts';

/**
 * All that making a call, and asking about it, needs of the world. In production that is Postgres, Redis
 * and sockets. The simulation gives the same code memory, models and a virtual clock.
 */
export interface Engine<Row> extends Pick<Runtime, 'settings' | 'now' | 'log' | 'inTurn'> {
  rows: RowStore<Row>;
  breaker: (spec: BreakerSpec) => BreakerStore;
  controls: ControlMemory;
  takeSlot: (limit: Limit) => Promise<Slot>;
  /** For a wait that only an adapter can read in an answer. */
  pause: (limit: Limit, ms: number) => Promise<void>;
  /** Waits, unless `work` ends first. Gives whether the whole time passed. */
  outlasts: (work: Promise<unknown>, ms: number) => Promise<boolean>;
}

/** One wing's rows: orders, or payments. */
export interface RowStore<Row> {
  /** Gives nothing if there is no such row, or if the condition does not hold. */
  find: (key: string, onlyIf?: Condition) => Promise<Row | undefined>;
  /** Applies a rule to the row as it now stands, which is usually as it was `seen`. */
  change: (seen: Row, rule: Rule<Row>) => Promise<Row>;
  /** The same, but it changes nothing and gives nothing if the condition does not hold. */
  changeIf: (onlyIf: Condition, seen: Row, rule: Rule<Row>) => Promise<Row | undefined>;
  /** The same for a claim. Its call may go only if the journal has it. */
  claim: (
    onlyIf: Condition,
    seen: Row,
    rule: Rule<Row>,
  ) => Promise<{ row: Row; isJournaled: boolean } | undefined>;
  /** The newest record that the outside system confirmed, among those sent by `time`. */
  newestWrittenBy: (time: Date) => Promise<KnownRecord | undefined>;
}

export function openEngine<Row>(ctx: Runtime, rows: RowStore<Row>): Engine<Row> {
  const { settings, now, log, inTurn } = ctx;
  return {
    settings,
    now,
    log,
    inTurn,
    rows,
    breaker: (spec) => breakerStore(ctx, spec),
    controls: controlMemoryIn(ctx.redis),
    takeSlot: (limit) => takeSlot(ctx, limit),
    pause: (limit, ms) => pause(ctx, limit, ms),
    outlasts(work, ms) {
      const ended = new AbortController();
      void Promise.allSettled([work]).then(() => ended.abort());
      return ctx.sleep(ms, ended.signal).then(
        () => true,
        () => false,
      );
    },
  };
}

export function safeCall(engine: Pick<Engine<unknown>, 'takeSlot'>, limit: Limit): SafeCall {
  return async (request) => (await engine.takeSlot(limit)).call(request);
}

/** The same, for a caller that has no engine. */
export function safeCallIn(ctx: Caller, limit: Limit): SafeCall {
  return safeCall({ takeSlot: () => takeSlot(ctx, limit) }, limit);
}
