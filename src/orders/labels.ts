import type { OrderCause, OrderState } from './states.ts';
import type { Refund, Sale } from '../payments/payment.ts';
import type { PaymentCause, PaymentNote, PaymentState } from '../payments/states.ts';
import type { Language } from '../platform/language.ts';
import { stateName } from '../platform/rows/state-names.ts';
import type { Source } from '../ports/observation.ts';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

const TONES: Record<OrderState | PaymentState, Tone> = {
  captured: 'plain',
  queued: 'busy',
  sending: 'busy',
  ambiguous: 'warn',
  escalated: 'bad',
  rejected: 'bad',
  delivered: 'good',
  dismissed: 'plain',
  pending: 'busy',
  authorizing: 'busy',
  confirmed: 'good',
  declined: 'plain',
  cancelled: 'plain',
  refunding: 'warn',
  refunded: 'plain',
};

export function stateLabel(language: Language, state: string): { name: string; tone: Tone } {
  return { name: stateName(language, state), tone: TONES[state as OrderState] ?? 'plain' };
}

type Word = OrderCause | PaymentCause | PaymentNote | Source | Sale['status'] | Refund['cause'] | 'accepted';

/** The fixed words of history rows, sales and sources. */
const WORDS: Record<Word, [en: string, ptBR: string]> = {
  webhook: ['Came by webhook', 'Veio por webhook'],
  fetch: ['Fetched by its code', 'Buscado pelo código'],
  poll: ['Came by poll', 'Veio por consulta'],
  backfill: ['Came with the import of old orders', 'Veio na carga histórica'],
  transition: ['Seen unpaid, and then paid', 'Visto sem pagamento, e depois pago'],
  rescue: [
    'Already paid when first seen, and recent enough to send',
    'Já estava pago quando foi visto, e é recente o bastante para enviar',
  ],
  operator: ['By an operator', 'Por um operador'],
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
  'changed-in-pied': ['Changed in PIED', 'Alterado na PIED'],
  dispatch: ['Sent to the ERP', 'Enviado ao ERP'],
  inserted: ['The ERP took it', 'O ERP aceitou'],
  'already-there': ['The ERP had it already', 'O ERP já o tinha'],
  rejected: ['The ERP refused it', 'O ERP recusou'],
  'mapping-failed': ['The mapping failed', 'O mapeamento falhou'],
  'connector-refused': ['The connector refused it', 'O conector recusou'],
  missing: ['Not found in the ERP', 'Não encontrado no ERP'],
  unconfirmed: ['The lookup has not shown it', 'A consulta não o mostrou'],
  resend: ['Resent', 'Reenviado'],
  'never-left': ['The call never left', 'A chamada não chegou a sair'],
  'turned-away': ['Turned away unread', 'Devolvido sem ser lido'],
  unknown: ['No clear answer', 'Sem resposta clara'],
  'worker-lost': ['Its worker did not report back', 'O processo que fazia a chamada não deu retorno'],
  found: ['Found by asking', 'Encontrado por consulta'],
  'not-found': ['Proven absent by asking', 'Ausência comprovada por consulta'],
  'no-lookup': ['There is no lookup to ask', 'Não há consulta configurada'],
  'no-verdict': ['Asking settled nothing', 'Consultar não resolveu'],
  differs: [
    'The ERP holds a different sale under its code',
    'O ERP tem uma venda diferente com o código dele',
  ],
  'keeps-failing': ['The ERP failed on it three times', 'O ERP falhou com ele três vezes'],
  'database-rewound': [
    'In doubt since the database went back',
    'Em dúvida desde que o banco de dados voltou',
  ],
  kept: ['Its charge was kept', 'A cobrança foi mantida'],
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
  'void-not-sent': ['The void could not be sent', 'Não foi possível enviar o estorno'],
  'void-refused': ['The acquirer refused the void', 'O adquirente recusou o estorno'],
  'void-tomorrow': ['The acquirer takes the void only tomorrow', 'O adquirente só aceita o estorno amanhã'],
  notification: ['The acquirer said that the sale changed', 'O adquirente avisou que a venda mudou'],
  shop: ['By the shop', 'Pela loja'],
  acquirer: ["In the acquirer's portal", 'No portal do adquirente'],
  'refund-requested': ['A partial refund was asked for', 'Estorno parcial solicitado'],
  'refund-proven': ['A refund was shown to be made', 'Estorno comprovado'],
  'mark-refunded': ['Marked as refunded', 'Marcado como estornado'],
  'retry-refund': ['The refund is to be sent again', 'O estorno será reenviado'],
  'drop-refund': ['The refund was given up', 'O estorno foi abandonado'],
  'refunded-at-acquirer': ['Refunded outside Vigia', 'Estornado fora do Vigia'],
  'charged-back': ['Charged back', 'Contestado (chargeback)'],
  'chargeback-undone': ['The chargeback was undone', 'O chargeback foi revertido'],
  statement: ['A statement shows a charge', 'Um extrato mostra cobrança'],
  'not-in-statement': ['Absent from the statement', 'Ausente do extrato'],
  'late-charge': ['A charge turned up late', 'Cobrança apareceu depois'],
  'second-sale': ['A second sale', 'Segunda venda'],
  'wrong-amount': ['A charge of another amount', 'Cobrança de outro valor'],
  'not-captured': ['A hold with no capture', 'Autorização sem captura'],
  'acquirer-cancelling': ['The acquirer is cancelling it', 'O adquirente está cancelando'],
};

export function wordFor({ say }: Language, word: string): string {
  return say(...(WORDS[word as Word] ?? [word, word]));
}
