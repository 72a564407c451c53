import { setInterval as every } from 'node:timers/promises';
import type { ShopEvent, World } from '../sandbox/world.ts';
import { failureOf, isSuccess } from '../src/calls/http.ts';
import type { Context } from '../src/platform/context.ts';
import { inEnglish } from '../src/platform/message.ts';
import type { Http } from '../src/ports/call.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { type Output, print } from './output.ts';

interface Narrator {
  /** Keeps quiet while the database is restored, which gives out the history's ids anew. */
  across: (restore: () => Promise<void>) => Promise<void>;
}

// Rows may commit out of their ids' order, so the last few are read again.
const OVERLAP = 100;

/** Prints each state change and each alert, until the fleet stops. */
export function narrate({ db, stopping, log }: Context, world: World, output: Output): Narrator {
  const seen = new Set<number>();
  let newest = 0;
  let reading: Promise<void> = Promise.resolve();

  async function read(isAloud: boolean): Promise<void> {
    const rows = await db
      .selectFrom('history')
      .selectAll()
      .where('id', '>', newest - OVERLAP)
      .orderBy('id')
      .execute();
    for (const { id, entity, subject, fromState, toState, cause } of rows.filter(
      (row) => !seen.has(row.id),
    )) {
      seen.add(id);
      newest = Math.max(newest, id);
      if (isAloud && fromState !== toState)
        print(
          output,
          { entity, subject, state: toState, cause },
          `  ${entity} ${subject}  ${toState.padEnd(11)} (${cause})`,
        );
    }
  }

  function inTurn(work: () => Promise<void>): Promise<void> {
    reading = reading.then(work);
    return reading;
  }

  async function follow(): Promise<void> {
    for await (const _ of every(100, undefined, { signal: stopping.signal })) await inTurn(() => read(true));
  }

  world.alerts.onReceive = (alert) =>
    print(output, { alert }, `  ALERT ${alert.text.replaceAll('\n', '\n        ')}`);
  follow().catch((err: unknown) => {
    if (!stopping.signal.aborted) log.error({ err }, 'stopped following the history');
  });

  return {
    across: (restore) =>
      inTurn(async () => {
        await restore();
        seen.clear();
        newest = 0;
        await read(false);
      }),
  };
}

/** Prints what the shop made of each event, since a wrong URL or secret would otherwise show nothing for minutes. */
export function narrateEvents({ http, settings }: Runtime, output: Output): Http {
  return {
    ...http,
    async call(request, ...rest) {
      const outcome = await http.call(request, ...rest);
      if (request.url !== settings.shop.webhookUrl) return outcome;
      const { type, data } = JSON.parse(request.body ?? '') as ShopEvent;
      const problem = isSuccess(outcome) ? null : inEnglish(failureOf(outcome));
      const result = problem ? `not taken, and will be sent again: ${problem}` : 'taken by the shop';
      print(output, { event: type, payment: data.id, problem }, `  event   ${data.id}  ${type} ${result}`);
      return outcome;
    },
  };
}
