import { z } from 'zod';
import type { Coded, Message } from '../../platform/message.ts';
import { inEnglish, JOINED } from '../../platform/message.ts';
import type { Item } from '../../ports/connector.ts';
import { TRYTON, TRYTON_ITEM } from './messages.ts';
import { flag } from './rpc.ts';
import type { Session } from './session.ts';

/** An item of the order, with what Tryton calls its product and unit. */
export interface MatchedItem extends Item {
  quantity: number;
  product: number;
  unit: number;
  /** How many decimals the unit allows in a quantity. */
  digits: number;
}

const FIELDS = ['code', 'active', 'salable', 'sale_uom.digits'];

const productRow = z.object({
  id: z.int(),
  code: z.string(),
  active: flag,
  salable: flag,
  'sale_uom.': z.object({ id: z.int(), digits: z.int() }).nullish(),
});

const MAX_NAMED = 20;

/** A refusal names the items that are wrong, and not only the first, so that one visit to Tryton mends them. */
export async function matchProducts(
  session: Session,
  items: Item[],
): Promise<{ items: MatchedItem[] } | { rejected: Message }> {
  if (items.length === 0) return { rejected: TRYTON.noItems() };
  const codes = [...new Set(items.flatMap(({ sku }) => (sku === null ? [] : spellingsOf(sku))))];
  const products = await session.search('product.product', [['code', 'in', codes]], FIELDS, productRow);

  const matches = items.map((item) => match(item, products));
  const problems = new Map(
    matches.filter((found) => 'code' in found).map((found) => [inEnglish(found), found]),
  );
  if (problems.size > 0)
    return { rejected: JOINED.list({ items: [...problems.values()].slice(0, MAX_NAMED) }) };
  return { items: matches.filter((found) => 'product' in found) };
}

/** As it is written, or else with single spaces. */
function spellingsOf(sku: string): string[] {
  return [sku, sku.replace(/ +/g, ' ')];
}

/** Gives the problem, where there is one. */
function match(item: Item, products: z.infer<typeof productRow>[]): MatchedItem | Coded {
  const { sku, name, quantity } = item;
  if (sku === null) return name === null ? TRYTON_ITEM.nameless() : TRYTON_ITEM.noCode({ name });

  const spelling = spellingsOf(sku).find((each) => products.some(({ code }) => code === each));
  const withCode = products.filter(({ code }) => code === spelling);
  if (withCode.length === 0) return TRYTON_ITEM.unknown({ sku });
  const [product, ...others] = withCode.filter(({ active }) => active);
  if (!product) return TRYTON_ITEM.inactive({ sku });
  if (others.length > 0) return TRYTON_ITEM.shared({ sku, count: others.length + 1 });
  const unit = product['sale_uom.'];
  if (!product.salable || !unit) return TRYTON_ITEM.notSalable({ sku });

  if (quantity === null || quantity <= 0) return TRYTON_ITEM.noQuantity({ sku });
  if (Number(quantity.toFixed(unit.digits)) !== quantity)
    return TRYTON_ITEM.tooPrecise({ sku, quantity, digits: unit.digits });
  return { ...item, quantity, product: product.id, unit: unit.id, digits: unit.digits };
}
