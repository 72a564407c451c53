import { SHARED_CAUSES } from '../calls/labels.ts';
import type { Labels, RowLabels } from '../platform/history/labels.ts';
import type { Source } from '../ports/observation.ts';
import type { OrderCause, OrderState } from './states.ts';

export const ORDER_LABELS: RowLabels<OrderState, OrderCause | Source> = {
  entity: 'order',
  name: ['Order', 'Pedido'],
  pages: '/orders',
  states: {
    captured: { ptBR: 'capturado', tone: 'plain' },
    queued: { ptBR: 'na fila', tone: 'busy' },
    sending: { ptBR: 'em envio', tone: 'busy' },
    ambiguous: { ptBR: 'ambíguo', tone: 'warn' },
    escalated: { ptBR: 'escalado', tone: 'bad' },
    rejected: { ptBR: 'recusado', tone: 'bad' },
    delivered: { ptBR: 'entregue', tone: 'good' },
    dismissed: { ptBR: 'descartado', tone: 'plain' },
  },
  actions: {
    enqueue: ['Enqueue', 'Enfileirar'],
    resend: ['Resend', 'Reenviar'],
    'mark-entered': ['Mark as entered', 'Marcar como digitado'],
    'unmark-entered': ['Undo the mark', 'Desfazer a marcação'],
    dismiss: ['Dismiss', 'Descartar'],
  },
  actionByState: { queued: 'enqueue' },
  causes: {
    webhook: ['Came by webhook', 'Veio por webhook'],
    fetch: ['Fetched by its code', 'Buscado pelo código'],
    poll: ['Came by poll', 'Veio por consulta'],
    backfill: ['Came with the import of old orders', 'Veio na carga histórica'],
    transition: ['Seen unpaid, and then paid', 'Visto sem pagamento, e depois pago'],
    rescue: [
      'Already paid when first seen, and recent enough to send',
      'Já estava pago quando foi visto, e é recente o bastante para enviar',
    ],
    ...SHARED_CAUSES,
    unpaid: ['Not paid', 'Não está pago'],
    removed: ['Removed in PIED', 'Removido na PIED'],
    'payment-in-doubt': ['Its payment is in doubt', 'O pagamento está em dúvida'],
    'no-floor': [
      'Already paid when first seen, and no start date is set for such orders',
      'Já estava pago quando foi visto, e não há data de início definida para esses pedidos',
    ],
    'no-creation-date': ['Its creation date is unknown', 'A data de criação é desconhecida'],
    'before-floor': ['Created before the start date', 'Criado antes da data de início'],
    'too-old': ['Too old to be sent without a person', 'Antigo demais para ser enviado sem uma pessoa'],
    'paid-after-erasure': [
      'Paid after its personal data was erased',
      'Pago depois que os dados pessoais foram apagados',
    ],
    'changed-in-pied': ['Changed in PIED', 'Alterado na PIED'],
    dispatch: ['Sent to the ERP', 'Enviado ao ERP'],
    inserted: ['The ERP took it', 'O ERP aceitou'],
    'already-there': [
      'The ERP had it already, so nothing was added',
      'O ERP já o tinha, então nada foi incluído',
    ],
    rejected: ['The ERP refused it', 'O ERP recusou'],
    'mapping-failed': ['The mapping failed', 'O mapeamento falhou'],
    'connector-refused': ['The connector refused it', 'O conector recusou'],
    missing: ['Not found in the ERP', 'Não encontrado no ERP'],
    'not-in-export': ['Not in the export from the ERP', 'Ausente da exportação do ERP'],
    unconfirmed: ['The lookup has not shown it', 'A consulta não o mostrou'],
    resend: ['Resent', 'Reenviado'],
    'turned-away': ['Turned away unread', 'Devolvido sem ser lido'],
    unknown: ['No clear answer', 'Sem resposta clara'],
    'worker-lost': ['Its worker did not report back', 'O processo que fazia a chamada não deu retorno'],
    'no-lookup': ['There is no lookup to ask', 'Não há consulta configurada'],
    'no-verdict': ['Asking settled nothing', 'Consultar não resolveu'],
    differs: [
      'The ERP holds a different sale under its code',
      'O ERP tem uma venda diferente com o código dele',
    ],
    'keeps-failing': ['The ERP failed on it three times', 'O ERP falhou com ele três vezes'],
    'late-delivery': ['The ERP took it after all', 'O ERP aceitou, afinal'],
    enqueue: ['Enqueued', 'Enfileirado'],
    dismiss: ['Dismissed', 'Descartado'],
    'mark-entered': ['Marked as entered', 'Marcado como digitado'],
    'unmark-entered': ['Mark undone', 'Marcação desfeita'],
  },
};

export const EVENT_LABELS: Labels = {
  entity: 'event',
  name: ['Event', 'Evento'],
  pages: '/events',
  actions: {
    reprocess: ['Process again', 'Processar de novo'],
  },
  actionByState: { pending: 'reprocess', unreadable: 'reprocess' },
};

export const POLL_LABELS: Labels = {
  entity: 'poll',
  name: ['Poll of PIED', 'Consulta à PIED'],
  actions: {
    poll: ['Poll now', 'Consultar agora'],
    backfill: ['Import old orders', 'Importar pedidos antigos'],
  },
  actionByState: { requested: 'poll' },
};

export const orderPage = (code: string): string => `/orders/${encodeURIComponent(code)}`;
