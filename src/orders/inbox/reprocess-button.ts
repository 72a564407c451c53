import { actionName } from '../../platform/history/labels.ts';
import type { Button } from '../../ui/actions.tsx';
import type { Visit } from '../../ui/page.ts';
import { EVENT_LABELS } from '../labels.ts';

export const reprocessButton = ({ say }: Visit, id: string): Button => ({
  label: actionName({ say }, EVENT_LABELS, 'reprocess'),
  to: `/events/${id}/reprocess`,
  role: 'orders',
});
