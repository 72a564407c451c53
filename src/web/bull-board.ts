import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { BoardHooks, HookContext, QueueWorker } from '@bull-board/api/typings/app';
import { ExpressAdapter } from '@bull-board/express';
import type { ErrorRequestHandler, Express, RequestHandler } from 'express';
import { QUEUE_DESCRIPTIONS, QUEUE_NAMES, type QueueName } from '../../queues/names.ts';
import type { Queues } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import { postgresProblem } from '../platform/db/database.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { Problem } from '../platform/http/problem.ts';
import { type Language, languageOf } from '../platform/language.ts';
import { may, type Operator, requireRole } from '../platform/roles.ts';
import { msBetween, SECOND, within } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { link } from '../ui/page.ts';
import { cannotWork, type LiveProcess, liveProcesses } from '../work/processes.ts';
import { ROLE_OF } from '../work/standstills.ts';
import { workThatIsOn } from '../work/work.ts';
import { isRead } from './access/browser.ts';
import { toProblem } from './errors.ts';

const BASE_PATH = '/queues';

// Bull Board's hooks see only the request, so the name travels in a header that no caller's value survives in.
const OPERATOR_HEADER = 'vigia-operator';

/** Every role reads, and sees no buttons. An admin also writes, and each write goes in the audit. */
export function mountBullBoard(app: Express, ctx: Runtime, operator: RequestHandler): void {
  const language = languageOf(ctx.settings);
  const [full, readOnly] = [board(ctx, language, false), board(ctx, language, true)];

  const serve: RequestHandler = async (request, response, next) => {
    const person = response.locals.operator as Operator;
    if (!isRead(request)) {
      requireRole(person, 'admin');
      await requireAudit(ctx);
      request.headers[OPERATOR_HEADER] = person.name;
    }
    (may(person, 'admin') ? full : readOnly)(request, response, next);
  };

  // Bull Board's page shows a refusal only if it has an `error`.
  const explain: ErrorRequestHandler = (error, _request, _response, next) => {
    const { status, slug, words } = toProblem(error, ctx.log);
    next(new Problem(status, slug, words, { error: language.say(words.en, words.ptBR) }));
  };
  app.use(BASE_PATH, operator, serve, explain);
}

function board(ctx: Runtime, { say }: Language, isReadOnly: boolean): RequestHandler {
  const serverAdapter = new ExpressAdapter().setBasePath(BASE_PATH);
  const miscLinks = [
    { text: 'Console', url: link('') },
    { text: say('Log out', 'Sair'), url: link('/logout') },
  ];
  const workersOf = workerFinder(ctx);
  createBullBoard({
    serverAdapter,
    queues: QUEUE_NAMES.map((name) => {
      // Every other job can be lost without harm. A spooled webhook is the only copy.
      const options = { description: QUEUE_DESCRIPTIONS[name], readOnlyMode: isReadOnly || name === 'spool' };
      return Object.assign(new BullMQAdapter(ctx.queues[name], options), {
        getWorkers: () => workersOf(name),
      });
    }),
    options: {
      uiConfig: { boardTitle: 'Vigia', miscLinks, locale: { lng: say('en-US', 'pt-BR') } },
      handlerHooks: auditing(ctx),
    },
  });
  return serverAdapter.getRouter() as RequestHandler;
}

/**
 * Bull Board looks for a Redis connection named after each queue, but a worker here has two for all its queues. So this
 * reads the processes' own reports. It gives null, and the board says nothing, for a queue that is off or if Postgres is down.
 */
function workerFinder({
  db,
  settings,
  features,
}: Runtime): (queue: QueueName) => Promise<QueueWorker[] | null> {
  const on = new Set(workThatIsOn(features.work, settings).map(({ queue }) => queue));
  // The board asks about all its queues at once, and they share one reading.
  let reading: Promise<LiveProcess[] | undefined> | undefined;
  return async (queue) => {
    if (!on.has(queue)) return null;
    reading ??= within(SECOND, liveProcesses(db, settings))
      .catch(() => undefined)
      .finally(() => {
        reading = undefined;
      });
    const workers = (await reading)?.filter(
      (each) => each.roles.includes(ROLE_OF[queue]) && !cannotWork(each),
    );
    return (
      workers?.map(({ id, roles, host, startedAt, seenAt }) => ({
        id,
        name: roles.join('+'),
        addr: host,
        age: Math.round(msBetween(startedAt, seenAt) / SECOND),
      })) ?? null
    );
  };
}

async function requireAudit({ db }: Context): Promise<void> {
  if (!(await postgresProblem(db, 5 * SECOND))) return;
  throw new Problem(503, 'unavailable', {
    en: 'Nothing was done, because the database cannot record it in the audit now.',
    ptBR: 'Nada foi feito, porque o banco de dados não pode registrar isso na auditoria agora.',
  });
}

/** A write is logged before it is tried, and goes in the audit once Bull Board has taken it. */
function auditing({ db, now, log, queues }: Context): BoardHooks {
  const operatorOf = ({ request }: HookContext): string => String(request.headers[OPERATOR_HEADER]);
  const subjects = new WeakMap<HookContext, string[]>();
  return {
    async before(call) {
      if (call.method === 'get') return;
      // Read now, since a job may be gone once the write is done.
      subjects.set(call, await subjectsOf(queues, call));
      log.info({ operator: operatorOf(call), write: subjectOf(call) }, 'Bull Board action');
    },
    async after(call, result) {
      if ((result.status ?? 200) >= 300) return result;
      for (const subject of subjects.get(call) ?? [])
        await recordDeed(
          { db, now: now() },
          { entity: 'queue', action: 'bull-board', subject, operator: operatorOf(call) },
        );
      return result;
    },
  };
}

/** One for each job that a write names or retries, by what the job is about: `retry dispatch order 260090003`. */
async function subjectsOf(queues: Queues, call: HookContext): Promise<string[]> {
  const { queueName, jobId, queueStatus } = call.request.params as Record<string, string>;
  const queue = QUEUE_NAMES.find((name) => name === queueName);
  const retriesFailed = verbOf(call) === 'retry' && queueStatus === 'failed';
  const jobs =
    queue &&
    (jobId ? [await queues[queue].getJob(jobId)] : retriesFailed && (await queues[queue].getFailed()));
  const names = (jobs || []).flatMap((job) => job?.name ?? []);
  return names.length > 0 ? names.map((name) => `${verbOf(call)} ${queue} ${name}`) : [subjectOf(call)];
}

function verbOf({ route }: HookContext): string {
  return route
    .split('/')
    .filter((part, index) => index > 2 && !part.startsWith(':'))
    .join('-');
}

/** The write's verb, its queue, and any job or list: `pause dispatch`, `clean pied failed`. */
function subjectOf(call: HookContext): string {
  const { queueName = '*', ...others } = call.request.params as Record<string, string>;
  return [verbOf(call), queueName, ...Object.values(others)].join(' ');
}
