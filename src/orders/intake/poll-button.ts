import { actionName } from '../../platform/history/labels.ts';
import type { Button } from '../../ui/actions.tsx';
import type { Visit } from '../../ui/page.ts';
import { POLL_LABELS } from '../labels.ts';

export const pollButton = ({ say }: Visit): Button => ({
  label: actionName({ say }, POLL_LABELS, 'poll'),
  to: '/poll',
  role: 'orders',
});
