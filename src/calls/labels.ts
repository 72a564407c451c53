import type { Name } from '../platform/history/labels.ts';

/** The causes in history that an order and a payment share, since both make the same kind of call. */
export const SHARED_CAUSES = {
  operator: ['By an operator', 'Por um operador'],
  'never-left': ['The call never left', 'A chamada não chegou a sair'],
  found: ['Found by asking', 'Encontrado por consulta'],
  'not-found': ['Proven absent by asking', 'Ausência comprovada por consulta'],
  'database-rewound': [
    'In doubt since the database went back',
    'Em dúvida desde que o banco de dados voltou',
  ],
} satisfies Record<string, Name>;
