/** Stands where personal data was. It has no words, so it reads the same in any language and no search finds it. */
export const ERASED = '[…]';
