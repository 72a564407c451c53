import type { VNode } from 'preact';
import type { Button } from '../../ui/actions.tsx';
import { Actions } from '../../ui/actions.tsx';
import { useVisit, type Visit } from '../../ui/page.ts';
import { HOLD_ROLES, type Hold, type HoldStanding, holdInWords } from '../holds.ts';
import { HOLD_ACTIONS } from '../labels.ts';

/** Hold or Release, whichever applies, bound to the standing that the page shows. */
export function HoldActions({ hold, standing }: { hold: Hold; standing: HoldStanding }): VNode {
  const visit = useVisit();
  return (
    <>
      {standing.held && <p class="soft">{holdInWords(visit, standing)}</p>}
      <Actions buttons={[holdButton(visit, hold, standing)]} reason="optional" />
    </>
  );
}

export function holdButton({ say }: Visit, hold: Hold, { held, version }: HoldStanding): Button {
  const bound = { version, role: HOLD_ROLES[hold] };
  if (held) {
    const warning =
      hold === 'dispatch' &&
      say(
        'Releasing makes a duplicate of any queued order that was typed in and not marked.',
        'Liberar duplica qualquer pedido da fila que foi digitado e não foi marcado.',
      );
    return { ...bound, to: `/${hold}/release`, label: say(...HOLD_ACTIONS.actions.release), warning };
  }
  if (hold === 'dispatch')
    return { ...bound, to: '/dispatch/hold', label: say(...HOLD_ACTIONS.actions.hold) };
  return {
    ...bound,
    to: '/payments/hold',
    label: say('Hold payments', 'Suspender pagamentos'),
    warning: say(
      'While held, a payment that waits two minutes is declined.',
      'Durante a suspensão, um pagamento que esperar dois minutos é recusado.',
    ),
  };
}
