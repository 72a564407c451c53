import type { Context } from '../platform/context.ts';
import type { Http, InTurn } from './call.ts';
import type { Features } from './feature.ts';
import type { Systems } from './systems.ts';

/** A process's stores, its way to the outside systems, and what the features declare. */
export interface Runtime extends Context {
  systems: Systems;
  http: Http;
  inTurn: InTurn;
  features: Features;
}
