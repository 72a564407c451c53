import type { DeedNames } from '../platform/history/audit.ts';
import type { Labels } from '../platform/history/labels.ts';
import type { Features } from '../ports/feature.ts';

/** What operators do that belongs to no other feature. */
export const AUDIT_LABELS: Labels[] = [
  {
    entity: 'login',
    name: ['Session', 'Sessão'],
    actions: {
      login: ['Log in', 'Entrar'],
      logout: ['Log out', 'Sair'],
    } satisfies DeedNames<'login'>,
  },
  {
    entity: 'queue',
    name: ['Queue', 'Fila'],
    actions: {
      'bull-board': ['Change a queue', 'Alterar fila'],
    } satisfies DeedNames<'queue'>,
  },
  {
    entity: 'export',
    name: ['Spreadsheet', 'Planilha'],
    actions: {
      'export-orders': ['Export orders', 'Exportar pedidos'],
      'export-payments': ['Export payments', 'Exportar pagamentos'],
      'export-wrongful-charges': ['Export wrongful charges', 'Exportar cobranças indevidas'],
      'export-proof': ['Export the proof', 'Exportar o fechamento'],
      'export-refunds': ['Export refunds', 'Exportar estornos'],
      'export-divergences': ['Export divergences', 'Exportar divergências'],
      'export-audit': ['Export the audit', 'Exportar a auditoria'],
    } satisfies DeedNames<'export'>,
  },
];

export function labelsOf({ labels }: Features, entity: string): Labels | undefined {
  return labels.find((each) => each.entity === entity);
}
