import { z } from 'zod';
import { readJson } from '../../calls/json.ts';
import { type Format, httpUrl, token } from '../../platform/config/formats.ts';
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

const headersAsJson: Format<Record<string, string>> = z.string().transform((text, context) => {
  const json = readJson(text);
  const { data } = headers.safeParse(json.ok && json.value);
  if (!data) context.addIssue('must be a JSON object of headers, such as {"X-Api-Key": "…"}');
  return data ?? z.NEVER;
});

export function readErpSettings({ optional, required, paired }: Reader): ErpSettings {
  const connector = required('ERP_CONNECTOR', z.string(), 'contract');
  const isDefault = connector.toLowerCase() === 'contract';
  return {
    connector: isDefault ? undefined : connector,
    url: optional('ERP_URL', httpUrl()),
    lookupUrl: optional('ERP_LOOKUP_URL', httpUrl('{code}')),
    token: optional('ERP_TOKEN', token),
    user: isDefault ? paired('ERP_USER', 'ERP_PASSWORD', z.string()) : undefined,
    password: optional('ERP_PASSWORD', z.string()),
    headers: optional('ERP_HEADERS', headersAsJson) ?? {},
    mapping: optional('ERP_MAPPING_FILE', mappingFile),
  };
}
