import { untilCaughtUp } from '../platform/db/transaction.ts';
import type { DeedNames } from '../platform/history/audit.ts';
import type { Feature } from '../ports/feature.ts';
import { DATABASE_REWOUND } from './case.ts';
import { followRewind } from './follow-up.ts';
import { recoveryPage } from './page.tsx';
import { recoveryRoutes } from './routes.ts';

export const recovery: Feature = {
  // The first fails the sweep for as long as the database is behind, so a replay that lasts or cannot run is a stall.
  upkeep: [untilCaughtUp, followRewind],
  cases: [DATABASE_REWOUND],
  routes: recoveryRoutes,
  pages: [{ path: '/recovery', view: recoveryPage }],
  labels: [
    {
      entity: 'database',
      name: ['Database', 'Banco de dados'],
      actions: {
        'declare-restore': ['Declare a restore', 'Declarar restauração'],
      } satisfies DeedNames<'database'>,
    },
  ],
};
