import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { sendDigest } from './digest.ts';
import { sendingAlerts } from './send-alerts.ts';

export const cases: Feature = { work: [sendingAlerts, chore('digest', sendDigest)] };
