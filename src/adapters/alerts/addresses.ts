import { z } from 'zod';
import type { Format } from '../../platform/config/formats.ts';
import { SERVICES, type ServiceName } from './services.ts';

/** A webhook's URL as it is in the settings, less its prefix. It holds a token. */
export interface Address {
  service: ServiceName;
  url: string;
}

const PREFIXES = Object.keys(SERVICES) as ServiceName[];

// A URL may hold a comma, so only one that a space, another URL or nothing follows is a separator.
const SEPARATOR = /\s*,(?:\s+|(?=[\w+]+:\/\/|,|$))/;

export const addresses: Format<Address[]> = z.string().transform((value, context) => {
  const entries = value.split(SEPARATOR).filter(Boolean);
  if (entries.length === 0) context.addIssue('holds no URL');
  return entries.flatMap((entry, index) => {
    const address = readAddress(entry);
    if (typeof address !== 'string') return [address];
    context.addIssue(entries.length > 1 ? `#${index + 1} ${address}` : address);
    return [];
  });
});

/** Gives the address, or what is wrong with it. */
function readAddress(entry: string): Address | string {
  const [, prefix, written = ''] = /^(?:(\w+)\+)?(https?:\/\/\S+)$/.exec(entry) ?? [];
  const url = URL.parse(written);
  const named = PREFIXES.find((name) => name === prefix);
  if (!url || (prefix && !named))
    return `must be a URL that starts with https:// or http://, alone or after one of ${PREFIXES.join('+, ')}+`;
  const service = named ?? PREFIXES.find((name) => SERVICES[name].hosts?.test(url.hostname)) ?? 'webhook';
  const { addressee } = SERVICES[service];
  if (addressee && !url.searchParams.get(addressee))
    return `is for ${service}, so it needs the query parameter ${addressee}, as in ?${addressee}=…`;
  // Discord takes Slack's format at this address, and its own at the one above it.
  if (service === 'discord') url.pathname = url.pathname.replace(/\/slack\/?$/, '');
  return { service, url: url.href };
}
