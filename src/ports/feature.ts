import type { Upkeep } from '../work/sweep.ts';
import type { Work } from '../work/work.ts';

/** What a feature adds to the fleet. */
export interface Feature {
  work?: Work[];
  upkeep?: Upkeep[];
}
