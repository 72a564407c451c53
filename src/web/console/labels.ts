import type { Voice } from '../../core/messages.ts';
import type { OrderState, PaymentState } from '../../platform/tables.ts';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

const STATES: Record<OrderState | PaymentState, [ptBR: string, tone: Tone]> = {
  captured: ['CAPTURADO', 'plain'],
  queued: ['NA_FILA', 'busy'],
  sending: ['ENVIANDO', 'busy'],
  ambiguous: ['AMBÍGUO', 'warn'],
  escalated: ['ESCALADO', 'bad'],
  rejected: ['RECUSADO', 'bad'],
  delivered: ['ENTREGUE', 'good'],
  dismissed: ['DESCARTADO', 'plain'],
  pending: ['PENDENTE', 'busy'],
  authorizing: ['AUTORIZANDO', 'busy'],
  confirmed: ['CONFIRMADO', 'good'],
  declined: ['RECUSADO', 'plain'],
  cancelled: ['CANCELADO', 'plain'],
  refunding: ['ESTORNANDO', 'warn'],
  refunded: ['ESTORNADO', 'plain'],
};

export function stateLabel({ say }: Voice, state: string): { name: string; tone: Tone } {
  const [ptBR, tone] = STATES[state as OrderState] ?? [state, 'plain'];
  return { name: say(state, ptBR), tone };
}

/** The fixed words of history rows, sales and sources. */
const WORDS: Record<string, [en: string, ptBR: string]> = {
  webhook: ['Came by webhook', 'Veio por webhook'],
  fetch: ['Fetched by its code', 'Buscado pelo código'],
  poll: ['Came by poll', 'Veio por consulta'],
  backfill: ['Came by backfill', 'Veio na carga histórica'],
  transition: ['Seen unpaid, and then paid', 'Visto sem pagamento, e depois pago'],
  rescue: ['Paid at first sight, inside both fences', 'Pago na primeira captura, dentro das duas cercas'],
  operator: ['By an operator', 'Por um operador'],
  unpaid: ['Not paid', 'Não está pago'],
  removed: ['Removed in PIED', 'Removido na PIED'],
  'payment-in-doubt': ['Its payment is in doubt', 'O pagamento está em dúvida'],
  'changed-in-pied': ['Changed in PIED', 'Alterado na PIED'],
  dispatch: ['Sent to the ERP', 'Enviado ao ERP'],
  inserted: ['The ERP took it', 'O ERP aceitou'],
  'already-there': ['The ERP had it already', 'O ERP já o tinha'],
  rejected: ['The ERP refused it', 'O ERP recusou'],
  'mapping-failed': ['The mapping failed', 'O mapeamento falhou'],
  'never-left': ['The call never left', 'A chamada não chegou a sair'],
  'turned-away': ['Turned away unread', 'Devolvido sem ser lido'],
  unknown: ['No clear answer', 'Sem resposta clara'],
  'worker-lost': ['Its worker did not report back', 'O worker não deu retorno'],
  found: ['Found by asking', 'Encontrado por consulta'],
  'not-found': ['Proven absent by asking', 'Ausência comprovada por consulta'],
  'no-lookup': ['There is no lookup to ask', 'Não há consulta configurada'],
  'no-verdict': ['Asking settled nothing', 'Consultar não resolveu'],
  'late-delivery': ['The ERP took it after all', 'O ERP aceitou, afinal'],
  enqueue: ['Enqueued', 'Enfileirado'],
  dismiss: ['Dismissed', 'Descartado'],
  'mark-entered': ['Marked as entered', 'Marcado como digitado'],
  'unmark-entered': ['Mark undone', 'Marcação desfeita'],
  accepted: ['Accepted, with its stock reserved', 'Aceito, com o estoque reservado'],
  sale: ['Sale sent', 'Venda enviada'],
  answered: ['The acquirer answered', 'O adquirente respondeu'],
  'late-answer': ['The acquirer answered late', 'O adquirente respondeu com atraso'],
  'no-answer': ['No clear answer', 'Sem resposta clara'],
  unfinished: ['Not finished at the acquirer', 'Não concluída no adquirente'],
  denied: ['Denied', 'Negada'],
  held: ['Held, not captured', 'Autorizada, sem captura'],
  charged: ['Charged', 'Cobrada'],
  voided: ['Voided', 'Estornada'],
  refused: ['The acquirer refused the request', 'O adquirente recusou a requisição'],
  'not-sent': ['It could not be sent', 'Não foi possível enviar'],
  deadline: ['The deadline passed', 'O prazo acabou'],
  'query-found': ['Asked: found', 'Consulta: encontrada'],
  'query-missed': ['Asked: not found', 'Consulta: não encontrada'],
  'query-unchanged': ['Asked: nothing new', 'Consulta: nada de novo'],
  'query-failed': ['Asked: no answer', 'Consulta: sem resposta'],
  void: ['Void sent', 'Estorno enviado'],
  statement: ['A statement shows a charge', 'Um extrato mostra cobrança'],
  'not-in-statement': ['Absent from the statement', 'Ausente do extrato'],
  'late-charge': ['A charge turned up late', 'Cobrança apareceu depois'],
  'second-sale': ['A second sale', 'Segunda venda'],
  'not-captured': ['A hold with no capture', 'Autorização sem captura'],
  'acquirer-cancelling': ['The acquirer is cancelling it', 'O adquirente está cancelando'],
};

export function wordFor({ say }: Voice, word: string): string {
  return say(...(WORDS[word] ?? [word, word]));
}
