import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { resolve } from 'import-meta-resolve';
import type { Message } from '../../../platform/message.ts';
import { SECOND } from '../../../platform/time.ts';
import { CONNECTOR } from '../messages.ts';
import type { Inside, Outside, Reply } from './thread.ts';

// A connector is someone else's code, so it runs in a thread of its own. If it loops, exits or eats
// memory, only that thread ends.

export type Remote = BirpcReturn<Inside, Outside>;

export interface Thread {
  /** Gives what the connector replied, or why the thread ended first. */
  run: <T>(work: (inside: Remote) => Promise<Reply<T>>) => Promise<Reply<T>>;
  /** From now on, a thread that stops answering is ended. */
  watch: () => void;
  /** Waits until the thread is free, or has ended. */
  answers: () => Promise<boolean>;
  hasEnded: () => boolean;
  end: (why: Message) => Promise<void>;
}

const PING_EVERY = SECOND / 2;

// Counted in pings and not by the clock, so that a process which was frozen blames no connector.
const MAX_MISSED_PINGS = 4;

const MAX_HEAP_MB = 128;

/** `print` gets each line that the connector writes to its console. */
export function startThread(outside: Outside, print: (line: string) => void, onEnd: () => void): Thread {
  const worker = new Worker(new URL(resolve('#connector-thread', import.meta.url)), {
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const inside = createBirpc<Inside, Outside>(outside, {
    post: (message) => worker.postMessage(message),
    on: (listener) => worker.on('message', listener),
    timeout: -1,
  });
  let endedBy: Message | undefined;
  let pinger: NodeJS.Timeout | undefined;

  async function end(why: Message): Promise<void> {
    endedBy ??= why;
    clearInterval(pinger);
    inside.$close();
    onEnd();
    await worker.terminate();
  }

  const answers = (): Promise<boolean> => inside.ping().catch(() => false);

  function watch(): void {
    let missed = 0;
    pinger = setInterval(() => {
      if (++missed > MAX_MISSED_PINGS) return void end(CONNECTOR.blocked());
      void answers().then(() => (missed = 0));
    }, PING_EVERY).unref();
  }

  // A line can overtake the message which says that a setting in it was read. A ping's answer cannot.
  const printInTurn = (line: string): void => void answers().then(() => print(line));
  for (const input of [worker.stdout, worker.stderr]) createInterface({ input }).on('line', printInTurn);
  worker.on('error', (error) => void end(CONNECTOR.crashed({ words: error.message })));
  worker.on('exit', (code) => void end(CONNECTOR.exited({ code })));

  return {
    run: (work) =>
      work(inside).catch((error: Error) => ({
        ok: false,
        problem: endedBy ?? error.message,
        isUnanswered: false,
      })),
    watch,
    answers,
    hasEnded: () => endedBy !== undefined,
    end,
  };
}
