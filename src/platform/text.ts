/** Postgres stores neither NUL nor a lone surrogate, and outside text may hold both. */
export function storable(text: string): string {
  return text.replaceAll('\0', '').toWellFormed();
}

export function withoutInvisibles(text: string): string {
  return text.replace(/[\u00ad\u200b\u2060\ufeff]/g, '');
}

/** For text that was pasted into a form. Plain spaces inside it stay as they are, since a code may mean them. */
export function withoutStraySpace(text: string): string {
  return withoutInvisibles(text)
    .replace(/[\s\p{Cc}]+/gu, (run) => (/^ +$/.test(run) ? run : ' '))
    .trim();
}

/** Outside text as one short, storable line. */
export function excerpt(text: string, maxLength = 500): string {
  const line = text
    .slice(0, maxLength * 4)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return storable(line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line);
}

/** One line that names the cause. Node's "every address refused" error has only a code. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return excerpt(String(error));
  return excerpt(error.message || ((error as NodeJS.ErrnoException).code ?? error.name), 2000);
}
