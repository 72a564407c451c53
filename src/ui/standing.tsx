import type { VNode } from 'preact';
import type { Standing } from '../platform/rows/standing.ts';
import type { Button } from './actions.tsx';

export function StandingBadge({ standing: { name, label, tone } }: { standing: Standing }): VNode {
  return (
    <span class={`badge ${tone}`} data-standing={name}>
      {label}
    </span>
  );
}

export function StandingWords({ standing: { truth, doubt } }: { standing: Standing }): VNode {
  return (
    <>
      <p>{truth}</p>
      {doubt && <p class="notice warn">{doubt}</p>}
    </>
  );
}

/** A button for each offer. It posts to the action's name under the record's page. */
export function buttonsOf(
  { offers }: Standing,
  { page, version, role }: { page: string; version: number; role: Button['role'] },
): Button[] {
  return offers.map(({ action, label, warning, confirmation }) => ({
    label,
    to: `${page}/${action}`,
    warning: warning ?? false,
    confirmation: confirmation ?? false,
    version,
    role,
  }));
}
