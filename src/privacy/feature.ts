import type { DeedNames } from '../platform/history/audit.ts';
import type { Feature } from '../ports/feature.ts';
import { chore } from '../work/periodic.ts';
import { mountPrivacy } from './pages/forms.ts';
import { erasuresReplay } from './replay.ts';
import { applyRetention } from './retention.ts';
import { privacyRoutes } from './routes.ts';

export const privacy: Feature = {
  replays: [erasuresReplay],
  work: [chore('retention', applyRetention)],
  routes: privacyRoutes,
  mounts: [mountPrivacy],
  menu: [{ page: '/privacy', name: ['Personal data', 'Dados pessoais'], place: 80, role: 'admin' }],
  labels: [
    {
      entity: 'privacy',
      name: ['Personal data', 'Dados pessoais'],
      actions: {
        'export-person': ["Export a person's data", 'Exportar os dados de uma pessoa'],
        'erase-person': ["Erase a person's data", 'Apagar os dados de uma pessoa'],
      } satisfies DeedNames<'privacy'>,
    },
  ],
};
