import { z } from 'zod';
import type { Standing } from '../rows/standing.ts';

/** What the console says of an order or a payment, for an operator's program. It is in the installation's language. */
export const standingView = z
  .object({
    name: z.string().describe('A fixed word that is finer than the state'),
    label: z.string(),
    truth: z.string().describe('What is true, and what happens next'),
    doubt: z.string().nullable().describe('What Vigia does not know, if that matters to whoever acts'),
    actions: z
      .array(
        z.object({
          action: z.string().describe('The last part of its route'),
          label: z.string(),
          warning: z.string().nullable(),
          confirmation: z.string().nullable().describe('What the console has an operator tick first'),
        }),
      )
      .describe('The actions that apply now. Any other is refused, or changes nothing'),
  })
  .meta({ title: 'Standing' });

export function standingViewOf({
  name,
  label,
  truth,
  doubt,
  offers,
}: Standing): z.infer<typeof standingView> {
  return { name, label, truth, doubt, actions: offers };
}

/** Extends the answer to an action. */
export const didField = { did: z.string().describe('What the action did, which may be nothing') };
