import type { Feature } from '../work/feature.ts';
import { followRewind } from './follow-up.ts';

export const recovery: Feature = { upkeep: [followRewind] };
