import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from './eventually.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const VIGIA = `${ROOT}dist/cli/main.js`;

/** Starts a program that sees only the given settings. `keep` bounds how much of its output is kept. */
export function launch(program, args, env, { keep = Infinity, ...options } = {}) {
  const child = spawn(program, args, { cwd: ROOT, env: { PATH: process.env.PATH, ...env }, ...options });
  const running = {
    child,
    pid: child.pid,
    stdout: '',
    stderr: '',
    /** The end of both streams, whatever `keep` is. */
    lastWords: '',
    alive: true,
    wasEnded: false,
    signal(signal) {
      running.wasEnded ||= signal !== 'SIGSTOP' && signal !== 'SIGCONT';
      child.kill(signal);
    },
    exited: once(child, 'close').then(([code]) => {
      running.alive = false;
      return code;
    }),
    kill() {
      running.signal('SIGKILL');
      return running.exited;
    },
    async printed(pattern, timeout) {
      await eventually(() => pattern.test(running.stdout) || !running.alive, timeout);
      if (!pattern.test(running.stdout)) throw new Error(`It ended first: ${running.stderr}`);
      return running;
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      if (running[stream].length < keep) running[stream] += text;
      running.lastWords = (running.lastWords + text).slice(-4000);
    });
  }
  return running;
}

export const launchVigia = (args, env, options) => launch(process.execPath, [VIGIA, ...args], env, options);

/** Runs a command to its end. */
export async function vigia(args, env = {}, program = VIGIA) {
  const running = launch(process.execPath, [program, ...args], env);
  const code = await running.exited;
  return { code, stdout: running.stdout, stderr: running.stderr };
}

export async function startSandbox({ onTestFinished }, args, env = {}) {
  const sandbox = launchVigia(['sandbox', ...args], { PORT: '0', ...env });
  onTestFinished(() => sandbox.signal('SIGINT') && sandbox.exited);
  const [url] = /http:\/\/127.0.0.1:\d+/.exec((await sandbox.printed(/admin/)).stdout);
  return { sandbox, url };
}

export const UP = /worker is running|web is listening/;

/** The first of these programs on the PATH, or else in the other folders. */
export function which(names, moreFolders = []) {
  return [...process.env.PATH.split(delimiter), ...moreFolders]
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
}

/** Where a program is. Without it the tests that need it are skipped, unless REQUIRE_PROGRAMS is set. */
export function findProgram(name) {
  // Debian keeps some off the PATH.
  const found = which([name], ['/usr/sbin']);
  if (!found && process.env.REQUIRE_PROGRAMS) throw new Error(`${name} is not installed`);
  if (!found) process.stdout.write(`Skipping the tests that need ${name}, which is not installed.\n`);
  return found;
}
