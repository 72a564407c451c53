import type { Upkeep } from './sweep.ts';
import type { Work } from './work.ts';

/** What a feature adds to the fleet. */
export interface Feature {
  work?: Work[];
  upkeep?: Upkeep[];
}
