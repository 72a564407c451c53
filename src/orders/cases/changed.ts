import type { CaseKind } from '../../cases/kind.ts';
import { type Language, listSome } from '../../platform/language.ts';
import { taxId } from '../../platform/tax-id.ts';
import { type Item } from '../../ports/observation.ts';
import { briefOf, ITEMS_SHOWN } from '../change-brief.ts';
import { readBrief } from '../change-store.ts';
import type { OrderChange, Side } from '../changes.ts';
import { findOutlines } from '../queries.ts';
import { EXAMPLE_CODE, onOrder } from './shared.ts';

export interface ChangeDetails {
  changes: OrderChange[];
  /** The case stores only these. `before` and `after` are read by them. */
  changeIds?: string[];
  before?: Side;
  after?: Side;
  /** It is read from the order, which has gone missing or has stopped being delivered. */
  mayBeAbsent?: boolean;
}

export const ORDER_CHANGED: CaseKind<ChangeDetails> = {
  name: 'order-changed',
  gravity: 'routine',
  audience: 'orders',
  words(language, code, details) {
    const [{ say }, changes] = [language, changeWords(language, details)];
    if (details.mayBeAbsent)
      return {
        title: say('Order changed in PIED', 'Pedido mudou na PIED'),
        happened: say(
          `The ERP may not have order ${code}. In PIED ${changes}`,
          `O ERP pode não ter o pedido ${code}. Na PIED ${changes}`,
        ),
        toDo: say(
          'Search the ERP for this code. If it has the old values, correct them by hand. Then close this case.',
          'Procure este código no ERP. Se ele tiver os valores antigos, corrija-os à mão. Depois feche este caso.',
        ),
        ...onOrder(code),
      };
    return {
      title: say('Delivered order changed in PIED', 'Pedido entregue mudou na PIED'),
      happened: say(
        `Order ${code} is in the ERP, and then in PIED ${changes}`,
        `O pedido ${code} está no ERP, e depois na PIED ${changes}`,
      ),
      toDo: say(
        'The ERP takes no updates from Vigia. Correct the order there by hand, then close this case.',
        'O ERP não recebe alterações do Vigia. Corrija o pedido lá à mão e feche este caso.',
      ),
      ...onOrder(code),
    };
  },
  async fromRecord(db, { subject, details: { changeIds = [] } }) {
    const [order] = await findOutlines(db, [subject]);
    // The proof opens this case with no stored change, and only for an order that the ERP has shown.
    const hasLeft = order?.state !== 'delivered' && changeIds.length > 0;
    return { ...(await readBrief(db, changeIds)), mayBeAbsent: hasLeft || Boolean(order?.missingSince) };
  },
  runbook: {
    section: 'orders',
    english: {
      means: 'Vigia cannot update the ERP. The case has the old and new values',
      toDo: 'Correct the order in the ERP',
      closes: 'by hand',
    },
    portuguese: [
      'O pedido mudou ou foi removido na PIED depois de chegar ao ERP, e o Vigia não altera pedidos no ERP. O caso mostra o antes e o depois, como "Valor: era R$ 6.200,00; agora é R$ 6.450,50".',
      'Corrija o pedido no ERP e clique em **Fechar caso**. Com o título **Pedido mudou na PIED**, confira antes se o pedido está lá.',
    ],
  },
  examples: {
    subject: EXAMPLE_CODE,
    details: [
      {
        changes: ['amount', 'items', 'customer', 'address', 'payment', 'removed'],
        before: {
          amount: 100,
          items: [{ sku: 'MOD-550', name: 'Módulo', quantity: 2, unitCents: 100, totalCents: 200 }],
          customer: 'Cliente Exemplo, 52998224725',
          address: 'Rua do Exemplo, 100',
          payment: { paid: true, type: 'pix' },
          removed: false,
        },
        after: {
          amount: 200,
          items: [],
          customer: 'Outra Ltda, 12ABC34501DE35',
          address: 'Rua do Exemplo, 200',
          payment: { paid: false, type: 'pix' },
          removed: true,
        },
      },
      { changes: ['amount'], mayBeAbsent: true },
    ],
  },
};

/** What changed in a delivered order, and then each old and new value. */
function changeWords(language: Language, details: ChangeDetails): string {
  const { say } = language;
  const names: Record<OrderChange, [what: string, label: string]> = {
    amount: say(['its amount changed', 'Amount'], ['o valor mudou', 'Valor']),
    items: say(['its items changed', 'Items'], ['os itens mudaram', 'Itens']),
    customer: say(['who is billed changed', 'Billed to'], ['o cliente faturado mudou', 'Faturado a']),
    address: say(['where the goods go changed', 'Address'], ['o local de entrega mudou', 'Endereço']),
    payment: say(['its payment changed', 'Payment'], ['o pagamento mudou', 'Pagamento']),
    removed: say(['it was removed', 'In PIED'], ['ele foi removido', 'Na PIED']),
  };
  const { changes } = details;
  // An earlier release kept whole lists of items in the case itself.
  const { before, after } = briefOf([{ before: details.before ?? {}, after: details.after ?? {} }]);
  // A case that the first release opened has no values.
  const values = changes
    .filter((change) => change in before)
    .map((change) => {
      const [old, current] = [textOf(language, change, before), textOf(language, change, after)];
      return `${names[change][1]}: ${say(`was ${old}; is now ${current}.`, `era ${old}; agora é ${current}.`)}`;
    });
  return [`${changes.map((change) => names[change][0]).join(', ')}.`, ...values].join(' ');
}

function textOf(language: Language, change: OrderChange, values: Side): string {
  const { say, money } = language;
  const { amount, items = [], moreItems = 0, payment, removed } = values;
  switch (change) {
    case 'amount':
      return money(amount ?? 0);
    case 'items':
      return (
        listSome(
          language,
          items.map((item) => lineOf(language, item)),
          ITEMS_SHOWN,
          items.length + moreItems,
        ) || say('no such line', 'nenhuma linha assim')
      );
    case 'payment':
      return [payment?.paid ? say('paid', 'pago') : say('not paid', 'não pago'), payment?.type]
        .filter(Boolean)
        .join(', ');
    case 'removed':
      return removed ? say('removed or cancelled', 'removido ou cancelado') : say('active', 'ativo');
    case 'customer':
      // It is stored as a name and then a tax number, and may lack either.
      return (values.customer ?? '').replace(/(?<=^|, )\w+$/, (last) => taxId(last));
    case 'address':
      return values.address ?? '';
  }
}

function lineOf({ money, number }: Language, { sku, name, quantity, unitCents, totalCents }: Item): string {
  return [
    `${number(quantity ?? 0)} × ${sku ?? name}`,
    unitCents !== null && `@ ${money(unitCents)}`,
    totalCents !== null && `= ${money(totalCents)}`,
  ]
    .filter(Boolean)
    .join(' ');
}
