import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

export interface Daemon {
  pid: () => number;
  /** Resolves once it takes connections. Starting one that is running does nothing. */
  start: () => Promise<void>;
  stop: (signal?: NodeJS.Signals) => Promise<void>;
}

// The program runs in a group of its own, so that Ctrl-C reaches it only after the fleet has stopped.
// Beside it a shell waits on our pipe, and interrupts it should this process die without a word.
const TETHER =
  'exec 3<&0; { read -r _ <&3; kill -CONT $$; kill -INT $$; } >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

/** A server program that never outlives this process. `ready` is what it prints once it is up. */
export function daemon(command: string[], ready: RegExp, options: SpawnOptions): Daemon {
  let child: ChildProcess | undefined;

  function start(): Promise<void> {
    if (child) return Promise.resolve();
    const started = spawn('/bin/sh', ['-c', TETHER, 'sh', ...command], { ...options, detached: true });
    child = started;
    let output = '';
    return new Promise((resolve, reject) => {
      for (const stream of [started.stdout, started.stderr]) {
        stream?.on('data', (chunk: Buffer) => {
          output = (output + chunk.toString()).slice(-4000);
          if (ready.test(output)) resolve();
        });
      }
      started.on('error', reject).on('exit', () => {
        child = undefined;
        reject(new Error(`${command[0]} stopped: ${output.slice(-400)}`));
      });
    });
  }

  async function stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    if (!child) return;
    const exited = once(child, 'exit');
    child.kill('SIGCONT');
    child.kill(signal);
    await exited;
  }

  return { start, stop, pid: () => child?.pid ?? Number.NaN };
}

/** A port below the range that outgoing connections use, so that it stays free across a restart. */
export async function freePort(preferred?: number): Promise<number> {
  const port = preferred ?? randomInt(15_000, 32_000);
  const server = createServer().listen(port, '127.0.0.1');
  const [listening] = await Promise.allSettled([once(server, 'listening')]);
  if (listening.status === 'rejected') return freePort();
  await once(server.close(), 'close');
  return port;
}
