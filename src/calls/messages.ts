import { messages } from '../platform/message.ts';

/** What came of a call to any outside system. */
export const CALL = messages('call', {
  answered: ['HTTP {status} {words}', 'HTTP {status} {words}'],
  noAnswer: ['no answer in time', 'sem resposta a tempo'],
  noConnection: ['could not connect in time', 'não foi possível conectar a tempo'],
  tooLate: ['too late to send', 'tarde demais para enviar'],
  paused: [
    'the ERP has asked Vigia to wait, and gets no call for up to {minutes} min more',
    'o ERP pediu ao Vigia que aguardasse, e não recebe chamadas por até mais {minutes} min',
  ],
  storeFull: ['the store has its {limit} keys already', 'o armazenamento já tem as suas {limit} chaves'],
  notJournaled: ['the journal in Redis did not take it', 'o diário no Redis não a registrou'],
  tooLarge: ['the answer is larger than {size} {unit}', 'a resposta tem mais de {size} {unit}'],
  html: ['it is an HTML page, not JSON', 'é uma página HTML, e não JSON'],
  notJson: ['it is not valid JSON', 'não é um JSON válido'],
  notUtf8: [
    'it is not UTF-8, and its Content-Type declares no other character set',
    'não está em UTF-8, e o cabeçalho não declara outra codificação',
  ],
  tooDeep: ['it is nested more than {levels} levels deep', 'tem mais de {levels} níveis de profundidade'],
  status: ['HTTP {status}', 'HTTP {status}'],
});
