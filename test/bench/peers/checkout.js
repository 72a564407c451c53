// The least that a checkout can do: insert a row, call Cielo, update the row. A lost answer is simply lost.
import { randomBytes } from 'node:crypto';
import express from 'express';
import pg from 'pg';
import { request as call } from 'undici';

const { env } = process;
const pool = new pg.Pool({ connectionString: env.DATABASE_URL });
await pool.query(
  'create table bare_payments (id text primary key, purchase_id text, amount_cents bigint, state text, tid text)',
);

express()
  .post('/v1/payments', express.json(), async ({ body }, response) => {
    const { purchaseId, amountCents, customer, card } = body;
    const id = randomBytes(10).toString('hex');
    await pool.query("insert into bare_payments values ($1, $2, $3, 'pending')", [
      id,
      purchaseId,
      amountCents,
    ]);
    const answer = await call(`${env.CIELO_API_URL}/1/sales`, {
      method: 'POST',
      headers: { MerchantId: env.CIELO_MERCHANT_ID, MerchantKey: env.CIELO_MERCHANT_KEY },
      body: JSON.stringify({
        MerchantOrderId: id,
        Customer: { Name: customer.name },
        Payment: {
          Amount: amountCents,
          Installments: 1,
          Capture: true,
          CreditCard: { CardToken: card.token, Brand: card.brand },
        },
      }),
    });
    const { Status, Tid } = (await answer.body.json()).Payment;
    const state = Status === 2 ? 'confirmed' : 'declined';
    await pool.query('update bare_payments set state = $2, tid = $3 where id = $1', [id, state, Tid]);
    response.json({ id, state });
  })
  .listen(env.PORT, '127.0.0.1', () => console.log('web is listening'));
