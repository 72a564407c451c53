import { PAID } from '../../sandbox/pied/pied.ts';
import { newCode } from './fixtures.ts';

let count = 0;

/** A person who shares nothing with any other. `values` are what must not outlast an erasure. */
export function newPerson() {
  const tag = `${'bcdfghjklmnpqrstvwxz'[count % 20]}${'bcdfg'[Math.floor(count / 20)]}q`;
  const digits = String(100 + ++count);
  const person = {
    name: `Joãozito${tag} da Conceição${tag}`,
    cpf: `529.${digits}.247-25`,
    email: `titular.${tag}@example.org`,
    phone: `(19) 98${digits}-4321`,
    address: {
      CEP: `13${digits}-777`,
      patio: `Travessa Ipê${tag}`,
      number: '7',
      city: 'Campinas',
      state: 'SP',
    },
  };
  const { name, cpf, email, phone, address } = person;
  return {
    ...person,
    values: [`Joãozito${tag}`, `Conceição${tag}`, cpf, email, phone, address.patio, address.CEP],
    asCustomer: {
      name: `Kit de ${name}`,
      invoice: { razaoSocial: name, cpf, telephone: phone, email, address },
      freight: { type: 'CIF', price: 250.5, address },
    },
    asInstaller: { company: { companyName: name, cpf, address, mainContact: { cellphone: phone, email } } },
    asPayer: { customer: { name, taxId: cpf, email }, metadata: { ship: `${address.patio}, ${phone}` } },
  };
}

/** An order that is delivered and read back, so that nothing about it is unfinished. */
export async function endedOrder(fleet, fields, code = newCode()) {
  await fleet.pied.save(code, { ...PAID, ...fields });
  await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
  return code;
}

/** A payment that is confirmed, as the shop has heard. */
export async function endedPayment(fleet, fields, key) {
  const payment = (await fleet.submit('approved', fields, key)).json;
  await fleet.paymentReaches(payment, 'confirmed');
  await shopIsTold(fleet, payment);
  return payment;
}

export const shopIsTold = (fleet, { id }) =>
  fleet.until(
    async () => (await fleet.sql('select from outbox where topic = $1 and sent_at is null', id)).length === 0,
  );
