import { Ajv2020 } from 'ajv/dist/2020.js';

/** The document lets an answer gain fields. Here one that it does not describe is a fault. */
function closed(part) {
  if (typeof part !== 'object' || part === null) return part;
  if (Array.isArray(part)) return part.map(closed);
  const copy = Object.fromEntries(Object.entries(part).map(([key, value]) => [key, closed(value)]));
  return part.type === 'object' && part.properties ? { additionalProperties: false, ...copy } : copy;
}

const escaped = (part) => encodeURIComponent(String(part).replaceAll('/', '~1'));

/** Holds what goes over the wire against an OpenAPI document. Each check gives its faults, as sentences. */
export function judgeOf(document) {
  const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(closed(document), 'api');

  function faultsAt(place, value) {
    const name = place.join(' ');
    if (!place.reduce((part, key) => part?.[key], document)) return [`${name}: not described`];
    const validate = ajv.getSchema(`api#/${[...place, 'schema'].map(escaped).join('/')}`);
    return validate(value) ? [] : [`${name}: ${ajv.errorsText(validate.errors)}`];
  }

  function operationOf(method, url) {
    const fits = (path) => new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}(\\?|$)`).test(url);
    const verb = method.toLowerCase();
    return [
      'paths',
      Object.keys(document.paths).find((path) => fits(path) && document.paths[path][verb]),
      verb,
    ];
  }

  const JSON_BODY = ['requestBody', 'content', 'application/json'];
  return {
    request: (method, url, body) => faultsAt([...operationOf(method, url), ...JSON_BODY], body),
    answer(method, url, { status, headers, json, text }) {
      const [type] = headers.get('content-type').split(';');
      return faultsAt([...operationOf(method, url), 'responses', status, 'content', type], json ?? text);
    },
    event: (event) => faultsAt(['webhooks', 'payment', 'post', ...JSON_BODY], event),
  };
}
