import { z } from 'zod';
import { DAY, SECOND } from '../../platform/time.ts';
import type { Acquirer } from '../../ports/acquirer.ts';
import { objections } from './objections.ts';
import { findSale, findSales, hasSale } from './queries.ts';
import { saleId } from './sale.ts';
import type { CieloSettings } from './settings.ts';
import { brandOf } from './spelling.ts';
import { captureRequest, readCapture, readSale, readVoid, saleRequest, voidRequest } from './writes.ts';

const notification = z.object({ PaymentId: saleId });

/** Cielo's e-commerce API 3.0. */
export function cieloAcquirer(cielo: CieloSettings): Acquirer {
  const { timeout, queryRateLimit: perSecond, failedQueryCost: failureCost } = cielo;
  return {
    id: 'cielo',
    name: 'Cielo',
    url: cielo.apiUrl,
    queryAdvice: "check CIELO_QUERY_URL and the merchant's key",
    limits: {
      sale: { name: 'cielo-sale', timeout },
      void: { name: 'cielo-void', timeout },
      query: { name: 'cielo-query', timeout, perSecond, failureCost },
    },
    concurrency: cielo.concurrency,
    // Cielo's manual asks for this much between two voids of one sale.
    voidGap: 5 * SECOND,
    // Safely inside the three months for which Cielo's queries find a sale.
    queryMemory: 60 * DAY,
    saleRequest: (charge, card) => saleRequest(cielo, charge, card),
    readSale,
    objections: (payment) => objections(cielo, payment),
    captures: {
      limit: { name: 'cielo-capture', timeout },
      // Cielo's documents disagree: these, or 7 days for every brand, or 5. CAPTURE_DEADLINE may shorten them.
      authorizationLasts: (brand) => (brandOf(brand) === 'Master' ? 7 : 15) * DAY,
      request: (saleId, amountCents) => captureRequest(cielo, saleId, amountCents),
      read: readCapture,
    },
    hasPartialVoids: true,
    voidRequest: (saleId, amountCents) => voidRequest(cielo, saleId, amountCents),
    readVoid,
    hasSale: (call, requestId) => hasSale(cielo, call, requestId),
    findSales: (call, requestId, known) => findSales(cielo, call, requestId, known),
    notifications: {
      secrets: cielo.notificationSecrets,
      saleIdOf: (body) => notification.safeParse(body).data?.PaymentId,
      findSale: (call, id) => findSale(cielo, call, id),
    },
  };
}
