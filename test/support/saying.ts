import { expect } from 'vitest';
import { inEnglish } from '../../src/platform/message.ts';

/** Matches a message whose English contains this text, or fits this pattern. With neither, any that says something. */
export const saying = (words = /./) =>
  expect.toSatisfy((message) => {
    const english = inEnglish(message ?? '');
    return typeof words === 'string' ? english.includes(words) : words.test(english);
  }, `a message saying ${words}`);
