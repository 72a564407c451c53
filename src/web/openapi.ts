import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { SHOP_EVENTS } from '../payments/shop-events.ts';
import { type Refusals, type Route, roleFor } from '../platform/http/route.ts';
import { OF_A_BODY, OF_ANY_ROUTE, problem, problemOf, refusalsOf } from './problems.ts';
import { PIED_WEBHOOK } from './webhook.ts';

type Schema = z.core.JSONSchema.BaseSchema;

/** Converts a schema. Each part that has a title goes among the components, and leaves a reference behind. */
type Convert = (schema: z.ZodType, io: 'input' | 'output', title?: string) => Schema;

const referenceTo = (title: string): Schema => ({ $ref: `#/components/schemas/${title}` });

function converterFor(components: Record<string, Schema>): Convert {
  function named(part: unknown): unknown {
    if (typeof part !== 'object' || part === null) return part;
    if (Array.isArray(part)) return part.map(named);
    const converted = Object.fromEntries(
      Object.entries(part).map(([key, value]) => [key, named(value)]),
    ) as Schema;
    if (typeof converted.title !== 'string') return converted;
    components[converted.title] ??= converted;
    return referenceTo(converted.title);
  }

  return (schema, io, title) => {
    if (title && components[title]) return referenceTo(title);
    const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
      io,
      unrepresentable: 'any',
      override({ zodSchema, jsonSchema }) {
        if (zodSchema instanceof z.ZodDate)
          Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
        // An answer may gain fields, which a strict client must not refuse.
        if (io === 'output' && jsonSchema.additionalProperties === false)
          delete jsonSchema.additionalProperties;
        // Such a pattern holds only once the value has been tidied, as a CPF is of its punctuation.
        if (zodSchema._zod.def.checks?.some(({ _zod }) => _zod.def.check === 'overwrite'))
          delete jsonSchema.pattern;
        // Some generators take a field with a default for one that is always there, and so require it.
        if (jsonSchema.default !== undefined) {
          const note = `The default is \`${JSON.stringify(jsonSchema.default)}\``;
          jsonSchema.description = jsonSchema.description ? `${jsonSchema.description}. ${note}` : note;
          delete jsonSchema.default;
        }
      },
    });
    return named({ title, ...converted }) as Schema;
  };
}

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

const inPascalCase = (words: string): string =>
  words
    .split(/[\W_]+/)
    .map(capitalized)
    .join('');

/** `POST /v1/orders/:code/mark-entered` is `postOrdersByCodeMarkEntered`, unless the route has a name. */
function nameOf({ name, method, path }: Route<never>): string {
  return name ?? method + inPascalCase(path.replace('/v1', '').replaceAll(':', 'by-'));
}

function parametersOf(
  convert: Convert,
  place: 'path' | 'query' | 'header',
  schema: z.ZodType | undefined,
): object[] {
  const { properties = {}, required = [] } = schema ? convert(schema, 'input') : {};
  return Object.entries(properties).map(([name, field]) => ({
    name,
    in: place,
    required: required.includes(name),
    schema: field,
  }));
}

/** Schemas that are told apart by their `type`, each under its value of that. */
function unionOf(members: readonly (readonly [type: string, reference: Schema])[]): Schema {
  const mapping = Object.fromEntries(members.map(([type, { $ref }]) => [type, $ref]));
  return {
    oneOf: members.map(([, reference]) => reference),
    discriminator: { propertyName: 'type', mapping },
  };
}

const RETRY_AFTER = { description: 'How many seconds to wait first', schema: { type: 'integer' } };

function problemsOf(convert: Convert, refusals: readonly Refusals[]): object {
  const statuses = new Set(refusals.flatMap(Object.keys).map(Number));
  const responses = [...statuses].map((status) => {
    const slugs = refusals.flatMap((some) => some[status] ?? []);
    const members = slugs.map(
      (slug) =>
        [
          `urn:vigia:problem:${slug}`,
          convert(problemOf(slug), 'output', `${inPascalCase(slug)}Problem`),
        ] as const,
    );
    const schema = members.length > 1 ? unionOf(members) : members[0]?.[1];
    const headers = status === 429 || status === 503 ? { 'Retry-After': RETRY_AFTER } : undefined;
    return [
      status,
      { description: STATUS_CODES[status], headers, content: { 'application/problem+json': { schema } } },
    ];
  });
  return Object.fromEntries(responses);
}

const json = (schema: Schema): object => ({ 'application/json': { schema } });

function operationOf(convert: Convert, route: Route<never>): object {
  const { summary, caller, params, query, headers, body, takesFile, status = 200, response } = route;
  const [operationId, callers] = [nameOf(route), caller === 'either' ? ['shop', 'operator'] : [caller]];
  const requestBody = body
    ? {
        required: !body.safeParse({}).success,
        content: json(convert(body, 'input', `${capitalized(operationId)}Request`)),
      }
    : takesFile && {
        required: true,
        content: { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } },
      };
  const content =
    response === 'text/csv'
      ? { [response]: { schema: { type: 'string' } } }
      : json(convert(response, 'output', `${capitalized(operationId)}Answer`));
  return {
    operationId,
    summary,
    ...(caller !== 'shop' && { description: `An operator needs at least the role \`${roleFor(route)}\`.` }),
    tags: callers,
    security: callers.map((name) => ({ [name]: [] })),
    parameters: [
      ...parametersOf(convert, 'path', params),
      ...parametersOf(convert, 'query', query),
      ...parametersOf(convert, 'header', headers),
    ],
    requestBody,
    responses: {
      200: {
        description: headers && 'Idempotency-Key' in headers.shape ? 'This key was sent before' : 'Done',
        content,
      },
      ...(status !== 200 && { [status]: { description: 'Accepted', content } }),
      ...problemsOf(convert, refusalsOf(route)),
    },
  };
}

function webhookOf(convert: Convert): object {
  return {
    operationId: 'keepPiedEvent',
    summary: PIED_WEBHOOK.summary,
    tags: ['pied'],
    security: [{ pied: [] }],
    requestBody: { content: json({}) },
    responses: { 200: { description: 'Kept' }, ...problemsOf(convert, [OF_ANY_ROUTE, OF_A_BODY]) },
  };
}

function eventsOf(convert: Convert): Schema {
  return unionOf(
    Object.entries(SHOP_EVENTS).map(([type, event]) => [
      type,
      convert(event.extend({ type: z.literal(type) }), 'output', `${inPascalCase(type)}Event`),
    ]),
  );
}

const EVENT = {
  operationId: 'paymentEvent',
  summary: 'Sent to SHOP_WEBHOOK_URL, signed as Standard Webhooks has it, until the shop answers 2xx',
  parameters: ['webhook-id', 'webhook-timestamp', 'webhook-signature'].map((name) => ({
    name,
    in: 'header',
    required: true,
    schema: { type: 'string' },
  })),
  requestBody: { required: true, content: json(referenceTo('PaymentEvent')) },
  responses: { '2XX': { description: 'Taken' } },
};

/** Made from the schemas that validate each request, so it cannot drift from them. */
export function openApiOf(routes: readonly Route<never>[]): object {
  const schemas: Record<string, Schema> = {};
  const convert = converterFor(schemas);
  convert(problem, 'output', 'Problem');
  schemas.PaymentEvent = eventsOf(convert);
  const paths: Record<string, object> = {
    [PIED_WEBHOOK.path]: { [PIED_WEBHOOK.method]: webhookOf(convert) },
  };
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method]: operationOf(convert, route) };
  }
  const bearer = { type: 'http', scheme: 'bearer' };
  return {
    openapi: '3.1.0',
    info: { title: 'Vigia', version: '1' },
    paths,
    webhooks: { payment: { post: EVENT } },
    components: {
      schemas,
      securitySchemes: { operator: { type: 'http', scheme: 'basic' }, shop: bearer, pied: bearer },
    },
  };
}
