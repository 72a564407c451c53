import { orders } from './orders.ts';
import type { Story } from './story.ts';

export const STORIES = { orders } satisfies Record<string, Story>;

export type StoryName = keyof typeof STORIES;
