// Preloaded with --import, as an operator preloads an SDK. It adds each span that ends to the file SPANS_FILE.
import { appendFileSync } from 'node:fs';
import { NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';

const exporter = {
  export([span], done) {
    const { name, kind, attributes, events, links, status, parentSpanContext } = span;
    const { traceId, spanId } = span.spanContext();
    const parentId = parentSpanContext?.spanId;
    const line = { traceId, spanId, parentId, name, kind, attributes, events, links, status };
    appendFileSync(process.env.SPANS_FILE, `${JSON.stringify(line)}\n`);
    done({ code: 0 });
  },
  async shutdown() {},
};

new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
