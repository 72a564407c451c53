import type { VNode } from 'preact';
import { useVisit } from '../../ui/page.ts';
import { StandingBadge } from '../../ui/standing.tsx';
import type { StoredPayment } from '../payment.ts';
import { standingOf } from '../standing.ts';

export function PaymentBadge({ payment }: { payment: StoredPayment }): VNode {
  return <StandingBadge standing={standingOf(useVisit(), payment)} />;
}
