import type { DeedNames } from '../platform/history/audit.ts';
import type { Labels } from '../platform/history/labels.ts';

export const CASE_LABELS: Labels = {
  entity: 'case',
  name: ['Case', 'Caso'],
  pages: '/cases',
  actions: {
    'close-case': ['Close case', 'Fechar caso'],
  } satisfies DeedNames<'case'>,
};

export const HOLD_ACTIONS = {
  actions: {
    hold: ['Hold', 'Suspender'],
    release: ['Release', 'Liberar'],
  },
  actionByState: { held: 'hold', released: 'release' },
} satisfies Partial<Labels>;
