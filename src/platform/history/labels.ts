import type { Language } from '../language.ts';
import type { DeedName } from './audit.ts';

type Names<Action extends string> = Record<Action, [en: string, ptBR: string]>;

const DEEDS: Names<DeedName> = {
  'close-case': ['Close case', 'Fechar caso'],
  upload: ['Upload a statement', 'Enviar extrato'],
  'try-upload': ['Try a statement', 'Simular extrato'],
  'apply-trial': ['Apply a tried statement', 'Aplicar extrato simulado'],
  login: ['Log in', 'Entrar'],
  logout: ['Log out', 'Sair'],
  'bull-board': ['Change a queue', 'Alterar fila'],
  'export-person': ["Export a person's data", 'Exportar os dados de uma pessoa'],
  'erase-person': ["Erase a person's data", 'Apagar os dados de uma pessoa'],
  'export-orders': ['Export orders', 'Exportar pedidos'],
  'export-payments': ['Export payments', 'Exportar pagamentos'],
  'export-wrongful-charges': ['Export wrongful charges', 'Exportar cobranças indevidas'],
  'export-audit': ['Export the audit', 'Exportar a auditoria'],
  'declare-restore': ['Declare a restore', 'Declarar restauração'],
  backfill: ['Import old orders', 'Importar pedidos antigos'],
};

const NAMES: Names<string> = {
  ...DEEDS,
  enqueue: ['Enqueue', 'Enfileirar'],
  resend: ['Resend', 'Reenviar'],
  'mark-entered': ['Mark as entered', 'Marcar como digitado'],
  'unmark-entered': ['Undo the mark', 'Desfazer a marcação'],
  dismiss: ['Dismiss', 'Descartar'],
  confirm: ['Confirm payment', 'Confirmar pagamento'],
  cancel: ['Cancel payment', 'Cancelar pagamento'],
  refund: ['Refund', 'Estornar'],
  'mark-refunded': ['Mark as refunded', 'Marcar como estornado'],
  'retry-refund': ['Send the refund', 'Enviar o estorno'],
  'drop-refund': ['Give the refund up', 'Desistir do estorno'],
  hold: ['Hold', 'Suspender'],
  release: ['Release', 'Liberar'],
  poll: ['Poll now', 'Consultar agora'],
  reprocess: ['Process again', 'Processar de novo'],
};

/** An action as its button names it. */
export function actionName({ say }: Pick<Language, 'say'>, action: string): string {
  return say(...(NAMES[action] ?? [action, action]));
}
