import { type CaseKind, EXAMPLE_TIME } from '../cases/kind.ts';

/** `at` is the time of the first refusal. */
export interface TurnedAway {
  at: string;
}

export const SHOP_TURNED_AWAY: CaseKind<TurnedAway> = {
  name: 'shop-turned-away',
  gravity: 'urgent',
  audience: 'payments',
  words: ({ say, time }, _, { at }) => ({
    title: say("The shop's requests were turned away", 'Requisições da loja ficaram sem atendimento'),
    happened: say(
      `Too many of the shop's requests were waiting, so one or more got HTTP 503, the first at ${time(at)}. Those were not handled. A purchase among them is not paid until the shop sends it again.`,
      `Havia requisições demais da loja na fila, então uma ou mais receberam HTTP 503, a primeira em ${time(at)}. Elas não foram atendidas. Uma compra entre elas só é paga quando a loja a reenviar.`,
    ),
    toDo: say(
      'Check whether Postgres stopped answering, web or Postgres is short of CPU, or a session holds a lock. Then close this case. It opens again at the next refusal.',
      'Verifique se o Postgres parou de responder, se falta CPU a ele ou ao web, ou se alguma sessão mantém um bloqueio. Depois feche este caso. Ele reabre na próxima recusa.',
    ),
    page: '/payments',
  }),
  subjectInPortuguese: () => 'loja',
  runbook: {
    section: 'payments',
    english: {
      means: 'Too many requests were waiting, so some got 503. The shop must send those again',
      toDo: 'Check whether Postgres stopped answering, `web` or Postgres is short of CPU, or a Postgres session holds a lock',
      closes: 'by hand',
    },
    portuguese: [
      'Havia requisições demais da loja na fila, e algumas receberam 503 sem serem atendidas. Uma compra entre elas só é paga quando a loja a reenviar.',
      '**Equipe técnica:** verifique se o Postgres parou de responder, se falta CPU a ele ou ao `web`, ou se alguma sessão mantém um bloqueio. Depois clique em **Fechar caso**. Se as recusas continuarem, o caso reabre.',
    ],
  },
  examples: { subject: 'shop', details: [{ at: EXAMPLE_TIME }] },
};
