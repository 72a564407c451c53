import type { Context } from '../platform/context.ts';
import type { Http } from './call.ts';
import type { Systems } from './systems.ts';

/** A process's stores, and its way to the outside systems. */
export interface Runtime extends Context {
  systems: Systems;
  http: Http;
}
