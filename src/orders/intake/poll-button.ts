import { actionName } from '../../platform/history/labels.ts';
import type { Button } from '../../ui/actions.tsx';
import type { Visit } from '../../ui/page.ts';
import { POLL_LABELS } from '../labels.ts';

export const pollButton = ({ say }: Visit): Button => ({
  label: actionName({ say }, POLL_LABELS, 'poll'),
  to: '/poll',
  reason: 'optional',
  role: 'orders',
});

/** For a case that advises a poll. There is none without PIED_API_TOKEN. */
export function pollButtons(visit: Visit): Button[] {
  return visit.settings.has.orderApi ? [pollButton(visit)] : [];
}
