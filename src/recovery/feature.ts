import type { Feature } from '../ports/feature.ts';
import { followRewind } from './follow-up.ts';

export const recovery: Feature = { upkeep: [followRewind] };
