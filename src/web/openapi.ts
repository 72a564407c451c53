import { z } from 'zod';
import { shopEvent } from '../payments/shop-events.ts';
import { type Route, roleFor } from '../platform/http/route.ts';

type Schema = z.core.JSONSchema.BaseSchema;

/** Converts a schema. Each part that has a title goes among the components, and leaves a reference behind. */
type Convert = (schema: z.ZodType, io: 'input' | 'output', title?: string) => Schema;

const problem = z.looseObject({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

function converterFor(components: Record<string, Schema>): Convert {
  function named(part: unknown): unknown {
    if (typeof part !== 'object' || part === null) return part;
    if (Array.isArray(part)) return part.map(named);
    const converted = Object.fromEntries(
      Object.entries(part).map(([key, value]) => [key, named(value)]),
    ) as Schema;
    if (typeof converted.title !== 'string') return converted;
    components[converted.title] ??= converted;
    return { $ref: `#/components/schemas/${converted.title}` };
  }

  return (schema, io, title) => {
    const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
      io,
      unrepresentable: 'any',
      override({ zodSchema, jsonSchema }) {
        if (zodSchema instanceof z.ZodDate)
          Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
        // An answer may gain fields, which a strict client must not refuse.
        if (io === 'output' && jsonSchema.additionalProperties === false)
          delete jsonSchema.additionalProperties;
      },
    });
    return named({ title, ...converted }) as Schema;
  };
}

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** `POST /v1/orders/:code/mark-entered` is `postOrdersByCodeMarkEntered`, unless the route has a name. */
function nameOf({ name, method, path }: Route<never>): string {
  return (
    name ?? method + path.replace('/v1', '').replaceAll(':', 'by-').split(/\W+/).map(capitalized).join('')
  );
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

const PROBLEM = {
  description: 'A problem',
  content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
};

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
      200: { description: 'Done', content },
      ...(status !== 200 && { [status]: { description: 'Accepted', content } }),
      default: PROBLEM,
    },
  };
}

const WEBHOOK = {
  operationId: 'keepPiedEvent',
  summary: 'Keep an event from PIED. The body is not read until later, so any is taken, up to 1 MiB',
  tags: ['pied'],
  security: [{ pied: [] }],
  requestBody: { content: json({}) },
  responses: { 200: { description: 'Kept' }, default: PROBLEM },
};

function eventOf(convert: Convert): object {
  return {
    operationId: 'paymentEvent',
    summary: 'Sent to SHOP_WEBHOOK_URL, signed as Standard Webhooks has it, until the shop answers 2xx',
    parameters: ['webhook-id', 'webhook-timestamp', 'webhook-signature'].map((name) => ({
      name,
      in: 'header',
      required: true,
      schema: { type: 'string' },
    })),
    requestBody: { required: true, content: json(convert(shopEvent, 'output')) },
    responses: { '2XX': { description: 'Taken' } },
  };
}

/** Made from the schemas that validate each request, so it cannot drift from them. */
export function openApiOf(routes: readonly Route<never>[]): object {
  const schemas: Record<string, Schema> = {};
  const convert = converterFor(schemas);
  convert(problem, 'output', 'Problem');
  const paths: Record<string, object> = { '/webhooks/pied': { post: WEBHOOK } };
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method]: operationOf(convert, route) };
  }
  const bearer = { type: 'http', scheme: 'bearer' };
  return {
    openapi: '3.1.0',
    info: { title: 'Vigia', version: '1' },
    paths,
    webhooks: { payment: { post: eventOf(convert) } },
    components: {
      schemas,
      securitySchemes: { operator: { type: 'http', scheme: 'basic' }, shop: bearer, pied: bearer },
    },
  };
}
