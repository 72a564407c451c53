import { z } from 'zod';
import { readJson } from '../../calls/json.ts';
import { type Format, httpUrl, text, token } from '../../platform/config/formats.ts';
import type { Reader } from '../../platform/config/reader.ts';
import { headers } from './connector/results.ts';
import { type Mapping, mappingFile } from './mapping.ts';

/** Room for an answer that repeats the largest order several times over. */
export const MAX_ERP_ANSWER = { maxAnswerBytes: 4 * 1024 * 1024 };

export interface ErpSettings {
  /** `tryton`, or the path or package of a module. Unset for the default contract. */
  connector: string | undefined;
  url: string | undefined;
  lookupUrl: string | undefined;
  token: string | undefined;
  user: string | undefined;
  password: string | undefined;
  headers: Record<string, string>;
  mapping: Mapping | undefined;
}

const headersAsJson: Format<Record<string, string>> = z.string().transform((written, context) => {
  const json = readJson(written);
  const { data } = headers.safeParse(json.ok && json.value);
  if (!data) context.addIssue('must be a JSON object of headers, such as {"X-Api-Key": "…"}');
  return data ?? z.NEVER;
});

export function readErpSettings({ read, demand }: Reader): ErpSettings {
  const env = read('erp', {
    ERP_CONNECTOR: {
      format: text,
      default: 'contract',
      meaning:
        '`contract`, `tryton`, or the path or package of [your own](../orders/erp.md#write-a-connector), found from the working directory.',
    },
    ERP_URL: {
      format: httpUrl(),
      meaning:
        'Where `contract` sends orders, which wait until it is set. For `tryton`, write `http://host:8000/DATABASE/`.',
    },
    ERP_USER: {
      format: text,
      meaning: "Tryton's login. `contract` sends it by HTTP Basic, in place of the token.",
    },
    ERP_PASSWORD: { format: text, meaning: "That user's password." },
    ERP_TOKEN: { format: token, meaning: 'A bearer token, for `contract`.' },
    ERP_HEADERS: { format: headersAsJson, meaning: 'A JSON object of further headers, for `contract`.' },
    ERP_LOOKUP_URL: {
      format: httpUrl('{code}'),
      meaning: 'Where `contract` looks an order up, such as `https://erp.example/orders/{code}`.',
    },
    ERP_MAPPING_FILE: { format: mappingFile, meaning: "A JSONata file that reshapes `contract`'s body." },
  });
  const isDefault = env.ERP_CONNECTOR.toLowerCase() === 'contract';
  if (isDefault && env.ERP_PASSWORD) demand('ERP_USER');
  return {
    connector: isDefault ? undefined : env.ERP_CONNECTOR,
    url: env.ERP_URL,
    lookupUrl: env.ERP_LOOKUP_URL,
    token: env.ERP_TOKEN,
    user: isDefault ? env.ERP_USER : undefined,
    password: env.ERP_PASSWORD,
    headers: env.ERP_HEADERS ?? {},
    mapping: env.ERP_MAPPING_FILE,
  };
}
