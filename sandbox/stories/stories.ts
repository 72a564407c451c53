import { ambiguous } from './ambiguous.ts';
import { orders } from './orders.ts';
import { outage } from './outage.ts';
import { proof } from './proof.ts';
import { restore } from './restore.ts';
import type { Story } from './story.ts';

export const STORIES = { orders, outage, ambiguous, restore, proof } satisfies Record<string, Story>;

export type StoryName = keyof typeof STORIES;
