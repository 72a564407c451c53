import { messages } from '../../platform/message.ts';

/** How Cielo showed one sale, or what it answered instead. */
export const CIELO = messages('cielo', {
  status: ['status {status}', 'status {status}'],
  statusWithAdvice: [
    'status {status}, return code {code}, advice code {advice}',
    'status {status}, código de retorno {code}, código de orientação {advice}',
  ],
  statusWithCode: ['status {status}, return code {code}', 'status {status}, código de retorno {code}'],
  onlyListed: ['listed', 'apenas listada'],
  tooOld: ['too old for a query', 'antiga demais para uma consulta'],
  noSaleInIt: ['HTTP {status} with no sale in it', 'HTTP {status}, sem nenhuma venda na resposta'],
  answeredWithCode: ['HTTP {status}, code {codes}', 'HTTP {status}, código {codes}'],
  answeredUnreadably: ['HTTP 200, but {problem}', 'HTTP 200, mas {problem}'],
  tooManySales: ['too many sales', 'há vendas demais'],
});
