import { z } from 'zod';

export const amount = z.object({ count: z.int(), cents: z.int() }).meta({ title: 'Amount' });

export type Amount = z.infer<typeof amount>;

export function totalOf(parts: readonly (Amount | undefined)[]): Amount {
  const sumOf = (field: keyof Amount): number => parts.reduce((sum, part) => sum + (part?.[field] ?? 0), 0);
  return { count: sumOf('count'), cents: sumOf('cents') };
}
