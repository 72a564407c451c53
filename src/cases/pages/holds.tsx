import type { VNode } from 'preact';
import type { Database } from '../../platform/db/database.ts';
import { Actions, type Button } from '../../ui/actions.tsx';
import { useVisit, type Visit } from '../../ui/page.ts';
import { type Hold, type HoldStanding, holdInWords, readHold } from '../holds.ts';
import { HOLD_ACTIONS } from '../labels.ts';

/** Hold or Release, whichever applies, bound to the standing that the page shows. */
export function HoldActions({ hold, standing }: { hold: Hold; standing: HoldStanding }): VNode {
  const visit = useVisit();
  return (
    <>
      {standing.held && <p class="soft">{holdInWords(visit, standing)}</p>}
      <Actions buttons={[holdButton(visit, hold, standing)]} />
    </>
  );
}

export async function holdCaseButtons(db: Database, visit: Visit, hold: Hold): Promise<Button[]> {
  return [{ ...holdButton(visit, hold, await readHold(db, hold)), scope: 'case' }];
}

function holdButton({ say }: Visit, hold: Hold, { held, version }: HoldStanding): Button {
  const verb = held ? 'release' : 'hold';
  const { label = HOLD_ACTIONS.actions[verb], warning } = hold[verb];
  return {
    to: `/${hold.name}/${verb}`,
    label: say(...label),
    warning: warning !== undefined && say(...warning),
    reason: 'optional',
    role: hold.role,
    version,
  };
}
