import { SHARED_CAUSES } from '../calls/labels.ts';
import type { DeedNames } from '../platform/history/audit.ts';
import type { Labels, RowLabels } from '../platform/history/labels.ts';
import type { Refund, Sale } from './payment.ts';
import type { PaymentCause, PaymentNote, PaymentState } from './states.ts';

type Cause = PaymentCause | PaymentNote | Sale['status'] | Refund['cause'] | 'accepted' | 'payment-exists';

export const PAYMENT_LABELS: RowLabels<PaymentState, Cause> = {
  entity: 'payment',
  name: ['Payment', 'Pagamento'],
  pages: '/payments',
  states: {
    pending: { ptBR: 'pendente', tone: 'busy' },
    authorizing: { ptBR: 'em autorização', tone: 'busy' },
    ambiguous: { ptBR: 'ambíguo', tone: 'warn' },
    escalated: { ptBR: 'escalado', tone: 'bad' },
    confirmed: { ptBR: 'confirmado', tone: 'good' },
    declined: { ptBR: 'recusado', tone: 'plain' },
    cancelled: { ptBR: 'cancelado', tone: 'plain' },
    refunding: { ptBR: 'em estorno', tone: 'warn' },
    refunded: { ptBR: 'estornado', tone: 'plain' },
  },
  actions: {
    confirm: ['Confirm payment', 'Confirmar pagamento'],
    cancel: ['Cancel payment', 'Cancelar pagamento'],
    refund: ['Refund', 'Estornar'],
    'mark-refunded': ['Mark as refunded', 'Marcar como estornado'],
    'retry-refund': ['Send the refund', 'Enviar o estorno'],
    'drop-refund': ['Give the refund up', 'Desistir do estorno'],
  },
  actionByState: { confirmed: 'confirm', cancelled: 'cancel', refunding: 'refund' },
  actionByCause: { kept: 'confirm', 'refund-requested': 'refund' },
  causes: {
    ...SHARED_CAUSES,
    kept: ['Its charge was kept', 'A cobrança foi mantida'],
    accepted: ['Received from the shop', 'Recebido da loja'],
    sale: ['Sale sent', 'Venda enviada'],
    answered: ['The acquirer answered', 'O adquirente respondeu'],
    'late-answer': ['The acquirer answered late', 'O adquirente respondeu com atraso'],
    'no-answer': ['No clear answer', 'Sem resposta clara'],
    unfinished: ['Not finished at the acquirer', 'Não concluída no adquirente'],
    denied: ['Denied', 'Negada'],
    held: ['Held, not captured', 'Autorizada, sem captura'],
    charged: ['Charged', 'Cobrada'],
    voided: ['Voided', 'Estornada'],
    marked: ["On an operator's word", 'Pela palavra de um operador'],
    'payment-exists': ['The purchase was paid already', 'A compra já estava paga'],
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
  },
};

export const STATEMENT_LABELS: Labels = {
  entity: 'statement',
  name: ['Statement', 'Extrato'],
  actions: {
    upload: ['Upload a statement', 'Enviar extrato'],
    'try-upload': ['Try a statement', 'Simular extrato'],
    'apply-trial': ['Apply a tried statement', 'Aplicar extrato simulado'],
  } satisfies DeedNames<'statement'>,
};
