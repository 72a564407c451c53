import { ambiguous } from './ambiguous.ts';
import { orders } from './orders.ts';
import { outage } from './outage.ts';
import { restore } from './restore.ts';
import type { Story } from './story.ts';

export const STORIES = { orders, outage, ambiguous, restore } satisfies Record<string, Story>;

export type StoryName = keyof typeof STORIES;
