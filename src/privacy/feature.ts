import type { Feature } from '../work/feature.ts';
import { chore } from '../work/periodic.ts';
import { applyRetention } from './retention.ts';

export const privacy: Feature = { work: [chore('retention', applyRetention)] };
