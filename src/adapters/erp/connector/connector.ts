import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { resolve } from 'import-meta-resolve';
import type { Environment } from '../../../platform/config/reader.ts';
import type { Message } from '../../../platform/message.ts';
import { inEnglish } from '../../../platform/message.ts';
import { SECOND, within } from '../../../platform/time.ts';
import type { Answer, Limit, Outcome, Request, SafeCall } from '../../../ports/call.ts';
import type { Erp, Insertion, Shared } from '../../../ports/erp.ts';
import { CONNECTOR, ERP } from '../messages.ts';
import { createSecrets, isSecretName, mayBeSecret } from '../secrets.ts';
import { MAX_ERP_ANSWER } from '../settings.ts';
import { type Remote, startThread, type Thread } from './host.ts';
import { createOperations } from './operations.ts';
import { answerOf } from './results.ts';
import { createSharing, type Sharing } from './sharing.ts';
import type { Outside, Reply, Scope } from './thread.ts';

export interface ConnectorOptions {
  /** As ERP_CONNECTOR gives it. */
  name: string;
  url: string | undefined;
  environment: Environment;
  limit: Limit;
  /** Whether what it writes to its console is shown. That may hold customers' details. */
  isVerbose: boolean;
}

const BUILT_IN: Record<string, string> = { tryton: '#tryton' };

const LOAD_WITHIN = 15 * SECOND;

// An answer exists nowhere else, so it is read again if another order has brought the thread down.
const READ_TRIES = 3;

// A connector may block every thread that it is loaded in.
const THREADS_WAITED_FOR = 2;

/** An ERP behind a connector module. Throws, naming the module, if that cannot be loaded. */
export async function connectorErp({
  name,
  url,
  environment,
  limit,
  isVerbose,
}: ConnectorOptions): Promise<Erp> {
  const secrets = createSecrets();
  const operations = createOperations(limit.timeout);
  for (const [setting, value] of Object.entries(environment))
    if (isSecretName(setting) || setting === 'ERP_URL') secrets.keep(value);

  const print = (line: Message): void =>
    void process.stderr.write(`connector: ${inEnglish(secrets.words(line))}\n`);
  let share: (shared: Shared) => void = () => {};
  const shared = new Promise<Shared>((resolve) => {
    share = resolve;
  });

  async function callFor(sharing: Sharing, scope: Scope, request: Request): Promise<Outcome> {
    secrets.learn(request.headers, request.url, request.body);
    const outcome = await operations.call(scope, { ...request, ...MAX_ERP_ANSWER }, () =>
      sharing.hasLocks(scope),
    );
    if (outcome.kind === 'answered') secrets.learn(answerOf(outcome).headers, outcome.text.slice(0, 100_000));
    return outcome;
  }

  const outsideOf = (sharing: Sharing): Outside => ({
    call: (scope, request) => sharing.underLocks(scope, callFor(sharing, scope, request)),
    get: sharing.get,
    set: sharing.set,
    lock: sharing.lock,
    unlock: sharing.unlock,
    settingRead(setting) {
      if (mayBeSecret(environment[setting] ?? '')) secrets.keep(environment[setting]);
    },
    strayError: (problem) => print(`an error that nothing caught: ${inEnglish(problem)}`),
  });

  async function load(): Promise<{
    thread: Thread;
    sharing: Sharing;
    loaded: Reply<{ hasLookup: boolean }>;
  }> {
    const sharing = createSharing(shared, operations, secrets);
    const thread = startThread(outsideOf(sharing), (line) => isVerbose && print(line), sharing.end);
    const loading = thread.run(async (inside) => inside.load(urlOf(name), { ...environment }));
    const loaded = await within(LOAD_WITHIN, loading).catch(() => failed(CONNECTOR.notStarted()));
    if (loaded.ok) thread.watch();
    else await thread.end(loaded.problem);
    return { thread, sharing, loaded };
  }

  let current = load();
  const { loaded } = await current;
  if (!loaded.ok)
    throw new Error(
      `ERP_CONNECTOR "${name}" could not be loaded: ${inEnglish(secrets.words(loaded.problem))}`,
    );

  /** A thread that is free. Work that was given to a blocked one would fail with the order that blocked it. */
  async function freeThread(waitsLeft = THREADS_WAITED_FOR): Promise<Thread> {
    const seen = current;
    if ((await seen).thread.hasEnded() && current === seen) current = load();
    const { thread } = await current;
    if (waitsLeft === 0 || thread.hasEnded() || (await thread.answers())) return thread;
    return freeThread(waitsLeft - 1);
  }

  async function run<T>(
    call: SafeCall | undefined,
    work: (inside: Remote, operation: number) => Promise<Reply<T>>,
  ): Promise<Reply<T> & { thread: Thread }> {
    const thread = await freeThread();
    return { ...(await operations.run(call, (id) => thread.run((inside) => work(inside, id)))), thread };
  }

  async function readInsert(answer: Answer, triesLeft = READ_TRIES): Promise<Insertion> {
    const said = `${answer.status} ${answer.text}`;
    const reply = await run(undefined, (inside) => inside.readInsert(answerOf(answer)));
    if (!reply.ok && reply.thread.hasEnded() && triesLeft > 1) return readInsert(answer, triesLeft - 1);
    if (!reply.ok)
      return {
        kind: 'unknown',
        words: secrets.words(CONNECTOR.failedOnAnswer({ problem: reply.problem, answer: said })),
      };
    const { kind, erpId, words, waitMs } = reply.value;
    return { kind, erpId, waitMs, words: secrets.words(words || `HTTP ${said}`) };
  }

  return {
    id: url ? `${basename(name)} ${new URL(url).hostname}` : basename(name),
    url,
    limit,
    readsOriginal: true,

    async prepare(call, order, { preview }) {
      const reply = await run(call, (inside, id) => inside.prepare(id, order, preview));
      if (!reply.ok) {
        const words = secrets.words(CONNECTOR.notPrepared(reply));
        return { kind: 'failed', words, isUnanswered: reply.isUnanswered };
      }
      if ('rejected' in reply.value)
        return { kind: 'rejected', words: secrets.words(reply.value.rejected), by: 'connector' };
      const { request } = reply.value;
      return {
        kind: 'ready',
        request: (requestId) => ({
          ...request,
          ...MAX_ERP_ANSWER,
          headers: { 'x-request-id': requestId, ...request.headers },
        }),
        shown: secrets.show(request),
        doubts: [],
      };
    },

    readInsert: (outcome) =>
      outcome.kind === 'answered' ? readInsert(outcome) : { kind: outcome.kind, words: outcome.reason },

    ...(loaded.value.hasLookup && {
      async lookUp(call, code) {
        const reply = await run(call, (inside, id) => inside.lookUp(id, code));
        return reply.ok ? reply.value : { kind: 'no-answer', words: secrets.words(ERP.lookupFailed(reply)) };
      },
    }),

    share,

    async close() {
      const { thread, sharing } = await current;
      // The work inside a lock may be waiting for a new token, which would be lost with the thread.
      await Promise.allSettled([within(limit.timeout, sharing.freed())]);
      await thread.end(CONNECTOR.stopping());
    },
  };
}

function failed(problem: Message): Reply<never> {
  return { ok: false, problem, isUnanswered: false };
}

/** A path or a package is found from the working directory, as a script there would find it. */
function urlOf(name: string): string {
  const builtIn = BUILT_IN[name.toLowerCase()];
  if (builtIn) return resolve(builtIn, import.meta.url);
  const isPath = /^[./]|\.[cm]?[jt]s$/.test(name) && existsSync(name);
  return isPath ? pathToFileURL(name).href : resolve(name, pathToFileURL('./').href);
}
