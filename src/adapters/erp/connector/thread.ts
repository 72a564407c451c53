import { AsyncLocalStorage } from 'node:async_hooks';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { z } from 'zod';
import { readAs } from '../../../calls/json.ts';
import type { Environment } from '../../../platform/config/reader.ts';
import { Failure } from '../../../platform/failure.ts';
import type { Message } from '../../../platform/message.ts';
import type { Outcome } from '../../../ports/call.ts';
import type { Answer, Connector, ConnectorFactory, Order, Request, Tools } from '../../../ports/connector.ts';
import { CONNECTOR } from '../messages.ts';
import { answerOf, insertResult, lookupResult, prepared, request, toGet, toLock, toSet } from './results.ts';

// The inside of a connector's thread. Only checked, plain values leave it.

export type Reply<T> = { ok: true; value: T } | { ok: false; problem: Message; isUnanswered: boolean };

export type Inside = typeof inside;

/** The operations inside which a tool is used: a run, if any, and then the work of each lock. */
export type Scope = readonly number[];

/** What the thread may ask of the process around it. */
export interface Outside {
  call: (scope: Scope, request: Request) => Promise<Outcome>;
  get: (scope: Scope, key: string) => Promise<Reply<string | undefined>>;
  set: (scope: Scope, key: string, value: string) => Promise<Reply<void>>;
  /** Gives the operation of the lock's work. */
  lock: (scope: Scope, name: string) => Promise<Reply<number>>;
  unlock: (scope: Scope, operation: number) => Promise<void>;
  settingRead: (name: string) => void;
  strayError: (problem: Message) => void;
}

class NoAnswer extends Failure {}

const frames = new AsyncLocalStorage<{ operation: number; lockName?: string }[]>();
const scope = (): Scope => frames.getStore()?.map(({ operation }) => operation) ?? [];
let connector: Connector;

const aFunction = z.custom((value) => typeof value === 'function', CONNECTOR.notFunction.code);
const connectorShape = z.object({ prepare: aFunction, readInsert: aFunction, lookUp: aFunction.optional() });

const inside = {
  load: (url: string, environment: Environment) =>
    reply(z.object({ hasLookup: z.boolean() }), async () => {
      const { default: create } = (await import(url)) as { default?: ConnectorFactory };
      if (typeof create !== 'function') throw new Failure(CONNECTOR.noFunction());
      connector = await Promise.resolve(create({ env: watched(environment), call, store, lock }));
      const shape = readAs(connectorShape, connector);
      if (!shape.ok) throw new Failure(CONNECTOR.noConnector(shape));
      return { hasLookup: connector.lookUp !== undefined };
    }),
  prepare: (operation: number, order: Order, preview: boolean) =>
    reply(prepared, () => frames.run([{ operation }], () => connector.prepare(order, { preview }))),
  readInsert: (answer: Answer) => reply(insertResult, () => connector.readInsert(answer)),
  lookUp: (operation: number, code: string) =>
    reply(lookupResult, () => frames.run([{ operation }], () => connector.lookUp?.(code))),
  ping: () => true,
};

const port = parentPort as MessagePort;
const outside = createBirpc<Outside, Inside>(inside, {
  post: (message) => port.postMessage(message),
  on: (listener) => port.on('message', listener),
  eventNames: ['settingRead', 'strayError'],
  timeout: -1,
});

// An error in a timer, or a promise that nobody awaits, must not end the work on other orders.
process.on('uncaughtException', (error) => void outside.strayError(problemOf(error)));

async function reply<T>(schema: z.ZodType<T>, work: () => unknown): Promise<Reply<T>> {
  try {
    const read = readAs(schema, await work());
    return read.ok ? read : { ok: false, problem: CONNECTOR.senseless(read), isUnanswered: false };
  } catch (error) {
    return { ok: false, problem: problemOf(error), isUnanswered: error instanceof NoAnswer };
  }
}

function problemOf(error: unknown): Message {
  if (error instanceof Failure) return error.said;
  if (typeof error === 'string') return error;
  return error instanceof Error ? error.message || error.name : CONNECTOR.threwNoError();
}

async function call(given: Request): Promise<Answer> {
  const read = readAs(request, given);
  if (!read.ok) throw new Failure(CONNECTOR.wrongRequest(read));
  const outcome = await outside.call(scope(), read.value);
  if (outcome.kind !== 'answered') throw new NoAnswer(CONNECTOR.erpUnanswered(outcome));
  return answerOf(outcome);
}

function checked<T>(schema: z.ZodType<T>, given: T): void {
  const read = readAs(schema, given);
  if (!read.ok) throw new Failure(CONNECTOR.wrongArgument(read));
}

function valueOf<T>(given: Reply<T>): T {
  if (!given.ok) throw new Failure(given.problem);
  return given.value;
}

const store: Tools['store'] = {
  async get(key) {
    checked(toGet, { key });
    return valueOf(await outside.get(scope(), key));
  },
  async set(key, value) {
    checked(toSet, { key, value });
    valueOf(await outside.set(scope(), key, value));
  },
};

async function lock<T>(name: string, work: () => Promise<T>): Promise<T> {
  checked(toLock, { name });
  const around = frames.getStore() ?? [];
  if (around.some(({ lockName }) => lockName === name)) throw new Failure(CONNECTOR.lockInsideItself());
  const frame = { operation: valueOf(await outside.lock(scope(), name)), lockName: name };
  try {
    return await frames.run([...around, frame], work);
  } finally {
    // A timer that the work has set keeps this frame, and is not inside the lock.
    frame.lockName = '';
    await outside.unlock(scope(), frame.operation);
  }
}

/** Any setting that a connector reads may be a secret, whatever its name. */
function watched(environment: Environment): Environment {
  const told = new Set<string>();
  return new Proxy(environment, {
    get(values, name: string) {
      if (Object.hasOwn(values, name) && !told.has(name)) void outside.settingRead(name);
      told.add(name);
      return values[name];
    },
  });
}
