import type { Language } from '../language.ts';

const IN_PORTUGUESE: Record<string, string> = {
  captured: 'capturado',
  queued: 'na fila',
  sending: 'em envio',
  ambiguous: 'ambíguo',
  escalated: 'escalado',
  rejected: 'recusado',
  delivered: 'entregue',
  dismissed: 'descartado',
  pending: 'pendente',
  authorizing: 'em autorização',
  confirmed: 'confirmado',
  declined: 'recusado',
  cancelled: 'cancelado',
  refunding: 'em estorno',
  refunded: 'estornado',
};

/** The state of an order or a payment, to follow "it is" or "ele está". */
export function stateName({ say }: Pick<Language, 'say'>, state: string): string {
  return say(state, IN_PORTUGUESE[state] ?? state);
}
