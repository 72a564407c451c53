import { shareStores } from '../../calls/shared/share.ts';
import { ORDERS_WING } from '../../orders/wing.ts';
import { PAYMENTS_WING } from '../../payments/wing.ts';
import { describeError } from '../../platform/text.ts';
import type { Wing } from '../../ports/feature.ts';
import { accessChecks } from './access.ts';
import { alertChecks } from './alerts.ts';
import {
  type Check,
  type Finding,
  fail,
  ok,
  orNothing,
  type Probes,
  takesConnections,
  warn,
} from './check.ts';
import { erpChecks } from './erp.ts';
import { orderChecks } from './orders.ts';
import { paymentChecks } from './payments.ts';
import { storeChecks } from './stores.ts';

const heartbeat: Check = ({ settings: { watchdog } }) =>
  watchdog.heartbeatUrl
    ? takesConnections(watchdog.heartbeatUrl)
    : warn('HEARTBEAT_URL is unset, so nothing notices if Vigia itself stops');

export interface NamedFinding extends Finding {
  name: string;
}

/** A wing that is off has one line in place of its checks. */
function wingChecks({ settings }: Probes, wing: Wing, checks: Record<string, Check>): Record<string, Check> {
  if (wing.isOn(settings)) return checks;
  return {
    [wing.title[0]]: async ({ db }) =>
      (await orNothing(wing.hasRecords(db)))
        ? warn('are off, but Vigia has records of them from before; any that is unfinished waits')
        : ok('are off'),
  };
}

/**
 * Runs every check at once. None changes a record, here or outside. Their calls count against each system's limit,
 * and a connector may log in and keep its new token.
 */
export async function examine(probes: Probes, withTestAlerts = false): Promise<NamedFinding[]> {
  const { acquirer, erp } = probes.systems;
  shareStores(probes, erp);
  const checks = {
    ...storeChecks,
    ...accessChecks,
    ...alertChecks(probes, withTestAlerts),
    Heartbeat: heartbeat,
    ...wingChecks(probes, ORDERS_WING, { ...orderChecks, ...erpChecks }),
    ...wingChecks(probes, PAYMENTS_WING, acquirer ? paymentChecks(acquirer) : {}),
  };
  const findings = Object.entries(checks).map(async ([name, check]) => {
    try {
      const finding = await check(probes);
      return finding ? [{ name, ...finding }] : [];
    } catch (error) {
      return [{ name, ...fail(describeError(error)) }];
    }
  });
  return (await Promise.all(findings)).flat();
}
