import { z } from 'zod';
import type { Route } from '../platform/route.ts';

const problem = z.looseObject({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDate) Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
    },
  });
  return converted;
}

function parametersOf(place: 'path' | 'query' | 'header', schema: z.ZodType | undefined): object[] {
  const { properties = {}, required = [] } = schema ? schemaOf(schema, 'input') : {};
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

function operationOf({
  summary,
  caller,
  params,
  query,
  headers,
  body,
  takesFile,
  status = 200,
  response,
}: Route): object {
  const requestBody = body
    ? {
        required: !body.safeParse({}).success,
        content: { 'application/json': { schema: schemaOf(body, 'input') } },
      }
    : takesFile && { required: true, content: { 'application/octet-stream': {} } };
  const content =
    response === 'text/csv'
      ? { [response]: {} }
      : { 'application/json': { schema: schemaOf(response, 'output') } };
  return {
    summary,
    tags: [caller],
    security: [{ [caller]: [] }],
    parameters: [
      ...parametersOf('path', params),
      ...parametersOf('query', query),
      ...parametersOf('header', headers),
    ],
    requestBody,
    responses: {
      [status]: { description: 'Done', content },
      '2XX': { description: 'Done', content },
      default: PROBLEM,
    },
  };
}

const WEBHOOK = {
  summary: 'Keep an event from PIED. The body is not read until later, so any is taken, up to 1 MiB',
  tags: ['pied'],
  security: [{ pied: [] }],
  requestBody: { content: { 'application/json': {} } },
  responses: { 200: { description: 'Kept' }, default: PROBLEM },
};

/** Made from the schemas that validate each request, so it cannot drift from them. */
export function openApiOf(routes: readonly Route[]): object {
  const paths: Record<string, object> = { '/webhooks/pied': { post: WEBHOOK } };
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method]: operationOf(route) };
  }
  const bearer = { type: 'http', scheme: 'bearer' };
  return {
    openapi: '3.1.0',
    info: { title: 'Vigia', version: '1' },
    paths,
    components: {
      schemas: { Problem: schemaOf(problem, 'output') },
      securitySchemes: { operator: { type: 'http', scheme: 'basic' }, shop: bearer, pied: bearer },
    },
  };
}
