import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../world.ts';

/** A story acts only as the outside world does, and sees Vigia only through its routes. */
export interface Stage extends World {
  /** Vigia's own address. */
  url: string;
  say: (line: string) => void;
  /** Aborted when the sandbox is told to stop. */
  signal: AbortSignal;
}

export type Story = (stage: Stage) => Promise<void>;

export async function until({ signal }: Stage, condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await sleep(50, undefined, { signal });
  // Lets the fleet's own account of the step be printed before the story goes on.
  await sleep(400, undefined, { signal });
}

export function alerted(stage: Stage, kind: string, status = 'open'): Promise<void> {
  return until(stage, () =>
    stage.alerts.received.some(({ json }) => json.kind === kind && json.status === status),
  );
}

export function inErp(stage: Stage, ...codes: string[]): Promise<void> {
  return until(stage, () => codes.every((code) => stage.erp.entriesOf(code).length > 0));
}

export function sayLedger({ erp, say }: Stage, codes: string[]): void {
  say(`Copies in the ERP: ${codes.map((code) => `${code} × ${erp.entriesOf(code).length}`).join(', ')}.`);
}
