import type { Request } from 'express';

/** Some proxies add the client's port, as in 203.0.113.7:50000 or [2001:db8::7]:50000. It differs at each connection. */
export function clientAddress({ ip = '' }: Request): string {
  return ip.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
}
