import { compactCounts } from '../platform/rows/state-counts.ts';
import type { Feature } from '../ports/feature.ts';
import { ALERTS_FAILING, channelMonitor } from './fleet/failing-channels.ts';
import { fleetMonitor } from './fleet/monitor.ts';
import { ALERTS_DROPPED, passOnAlerts } from './fleet/removed-channels.ts';
import { FLEET_STALLED } from './fleet/stall-case.ts';
import { holdsRoute } from './holds.ts';
import { homePage } from './pages/home.tsx';
import { searchHint, searchPage } from './pages/search.tsx';
import { statusRoute } from './status.ts';

export const health: Feature = {
  upkeep: [compactCounts, passOnAlerts],
  cases: [FLEET_STALLED, ALERTS_FAILING, ALERTS_DROPPED],
  monitors: [fleetMonitor, channelMonitor],
  routes: [statusRoute, holdsRoute],
  pages: [
    { path: '', view: homePage },
    { path: '/search', view: searchPage },
  ],
  menu: [{ page: '', name: ['Home', 'Início'], place: 10 }],
  searchBoxes: [{ page: '/search', hint: searchHint }],
};
