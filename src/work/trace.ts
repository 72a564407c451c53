import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  type Attributes,
  context,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { logAbout, type Subject } from '../platform/log.ts';
import type { Outcome, Request } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';

// A job may be lost or made anew by the sweep, so an order or a payment keeps its `traceparent` in its row, and a job
// joins that trace when it reads the row. The span travels in the job's own `ctx`: AsyncLocalStorage would slow every
// promise of the process. With no SDK preloaded, a span only hands its parent's ids on.
//
// A span holds ids, a host and a status. A path, a body or an error's words may hold a secret or a customer's details.

const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(-.*)?$/;

/** As W3C Trace Context has it: only a later version may have further fields. */
function parse(traceparent: unknown): SpanContext | undefined {
  if (typeof traceparent !== 'string') return undefined;
  const [, traceId = '', spanId = '', flags = '', more] = TRACEPARENT.exec(traceparent) ?? [];
  const parent = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(parent) && !(more && traceparent.startsWith('00')) ? parent : undefined;
}

export function traceparentOf(span: Span): string | undefined {
  const own = span.spanContext();
  const flags = own.traceFlags.toString(16).padStart(2, '0');
  return isSpanContextValid(own) ? `00-${own.traceId}-${own.spanId}-${flags}` : undefined;
}

function startSpan(name: string, options: SpanOptions, parent: SpanContext | undefined): Span {
  const under = parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
  return trace.getTracer('vigia').startSpan(name, options, under);
}

function markFailed(span: Span, type: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', type);
}

function attributesOf({ code, payment, purchaseId }: Subject): Attributes {
  return { 'vigia.order.code': code, 'vigia.payment.id': payment, 'vigia.purchase.id': purchaseId };
}

/** The span ends with the answer. `route` is a pattern, since a path may hold a secret. */
export function spanOfRequest(route: string, request: IncomingMessage, response: ServerResponse): Span {
  // An SDK that instruments Node's HTTP server has read the header already.
  const parent = trace.getActiveSpan()?.spanContext() ?? parse(request.headers.traceparent);
  const span = startSpan(`${request.method} ${route}`, { kind: SpanKind.SERVER }, parent);
  if (!span.isRecording()) return span;
  span.setAttributes({ 'http.request.method': request.method, 'http.route': route });
  response.once('close', () => {
    if (response.headersSent) span.setAttribute('http.response.status_code', response.statusCode);
    if (response.statusCode >= 500) markFailed(span, String(response.statusCode));
    span.end();
  });
  return span;
}

/** A request's own `ctx`. If it is about a record from another trace, its span links to that. */
export function inRequest(base: Runtime, span: Span): Runtime {
  let earlier: SpanContext | undefined;
  return ownContext(base, traceparentOf(span), ({ traceparent }) => {
    if (earlier || !span.isRecording()) return span;
    earlier = parse(traceparent);
    if (earlier && earlier.traceId !== span.spanContext().traceId) span.addLink({ context: earlier });
    return span;
  });
}

/** Runs a job with its own `ctx`. One that is about no order or payment makes no span. */
export async function inJob(
  base: Runtime,
  name: string,
  run: (ctx: Runtime) => Promise<void>,
): Promise<void> {
  let span: Span | undefined;
  const ctx = ownContext(base, undefined, ({ traceparent }) => {
    span ??= startSpan(name, { kind: SpanKind.CONSUMER }, parse(traceparent));
    return span;
  });
  try {
    await run(ctx);
  } catch (error) {
    if (span) markFailed(span, (error as Error).name);
    throw error;
  } finally {
    span?.end();
  }
}

function ownContext(
  base: Runtime,
  traceparent: string | undefined,
  spanFor: (subject: Subject) => Span,
): Runtime {
  const { log, http } = base;
  const known: Subject = { traceparent };
  let span: Span | undefined;
  return {
    ...base,
    traceparent,
    log: logAbout(log, known),
    setSubject(subject) {
      Object.assign(known, subject);
      span = spanFor(subject);
      if (span.isRecording()) span.setAttributes(attributesOf(subject));
    },
    http: {
      ...http,
      call: (request, ...rest) =>
        span?.isRecording()
          ? inCall(span, request, () => http.call(request, ...rest))
          : http.call(request, ...rest),
    },
  };
}

async function inCall(
  parent: Span,
  { method, url }: Request,
  call: () => Promise<Outcome>,
): Promise<Outcome> {
  const attributes = { 'http.request.method': method, 'server.address': URL.parse(url)?.hostname };
  const span = startSpan(method, { kind: SpanKind.CLIENT, attributes }, parent.spanContext());
  const outcome = await context.with(trace.setSpan(ROOT_CONTEXT, span), call);
  if (outcome.kind !== 'answered') markFailed(span, outcome.kind);
  else {
    span.setAttribute('http.response.status_code', outcome.status);
    // To a question, "not found" is an answer like any other.
    if (outcome.status >= 400 && outcome.status !== 404) markFailed(span, String(outcome.status));
  }
  span.end();
  return outcome;
}
