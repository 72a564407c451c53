import { pick } from './outside.ts';

const MINUTE = 60_000;

const PLANS = { whole: 0.3, part: 0.3, cancel: 0.1, 'capture-in-portal': 0.1, 'void-in-portal': 0.05 };

/** What the merchant does with an authorized payment, if anything. The shop repeats its request for as long as it shows as authorized. */
export function playHold(world, { payments, acquirer }, story, { requestId, priceCents }) {
  const { product, clock, random } = world;
  const plan = pick(random, PLANS);
  const request = { key: 'ship', amountCents: plan === 'part' ? priceCents - 29_900 : priceCents };
  story.askedToCapture = new Set();

  function inPortal({ sales }, fields) {
    const { id } = sales.find(({ kept }) => kept);
    const sale = acquirer.salesOf(requestId).find((each) => each.id === id);
    if (sale.status !== 'held') return;
    Object.assign(sale, fields);
    story.hasShipped ||= sale.status === 'charged';
  }

  function act(payment, moment) {
    if (payment.state !== 'authorized' || moment.now >= payment.captureBy) return payment;
    if (plan === 'cancel') return product.cancelAuthorization(payment, { cause: 'shop' }, moment);
    if (plan === 'capture-in-portal')
      inPortal(payment, { status: 'charged', capturedCents: priceCents - 900 });
    if (plan === 'void-in-portal') inPortal(payment, { status: 'voided' });
    if (plan.endsWith('portal')) return payment;
    story.askedToCapture.add(request.amountCents);
    story.captureKey = request.key;
    return product.requestCapture(payment, request, moment);
  }

  const [first, last] = [clock.time() + 100 * MINUTE * random() ** 2, clock.time() + 200 * MINUTE];
  for (let at = first; plan && at < last; at += MINUTE + 6 * MINUTE * random())
    clock.at(Math.ceil(at), () => payments.change(story.id, act));
}
