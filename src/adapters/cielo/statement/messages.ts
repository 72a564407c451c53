import { messages } from '../../../platform/message.ts';

/** Why one of Cielo's files cannot be read. */
export const STATEMENT = messages('cielo-file', {
  anotherMerchant: [
    'this is a file of merchant {given}, and CIELO_MERCHANT_NUMBER is {own}',
    'este arquivo é do estabelecimento {given}, e CIELO_MERCHANT_NUMBER é {own}',
  ],
  noHeader: [
    'the file is cut short: it starts with no header',
    'o arquivo está incompleto: começa sem o cabeçalho',
  ],
  noTrailer: [
    'the file is cut short: it ends with no trailer',
    'o arquivo está incompleto: termina sem o registro final',
  ],
  afterTrailer: [
    'the file goes on after its trailer; give one file at a time',
    'o arquivo continua depois do registro final; envie um arquivo de cada vez',
  ],
  longLine: ['the line is too long for a CIELO03 record', 'a linha é longa demais para um registro CIELO03'],
  anotherType: [
    'this is a {type} file, and only CIELO03 lists sales',
    'este é um arquivo {type}, e só o CIELO03 lista vendas',
  ],
  anotherLayout: [
    'the layout is "{layout}", and only 015 can be read',
    'o layout é "{layout}", e só o 015 pode ser lido',
  ],
  wrongPeriod: [
    "the header's period is not a range of dates",
    'o período do cabeçalho não é um intervalo de datas',
  ],
  shortRecord: ['the record is cut short', 'o registro está incompleto'],
  noTime: [
    'the record is cut short, or its date and time are not where the layout has them',
    'o registro está incompleto, ou a data e a hora não estão onde o layout prevê',
  ],
  notNumber: [
    '{field} at position {position} is not a number',
    '{field} na posição {position} não é um número',
  ],
  trailerDisagrees: [
    'the trailer states {stated} {unit}, and the file has {found}',
    'o registro final informa {stated} {unit}, e o arquivo tem {found}',
  ],
  unknownFormat: [
    'the file is neither a CIELO03 statement nor the portal\'s "Detalhado de vendas": no header was found',
    'o arquivo não é um extrato CIELO03 nem o "Detalhado de vendas" do portal: nenhum cabeçalho foi encontrado',
  ],
  summaryReport: [
    'this is the "Consolidado" report, which has no sales in it; export "Detalhado de vendas"',
    'este é o relatório "Consolidado", que não traz as vendas; exporte o "Detalhado de vendas"',
  ],
  payoutReport: [
    'this is the "Recebíveis" report, which lists payouts and not sales; export "Detalhado de vendas"',
    'este é o relatório "Recebíveis", que lista repasses e não vendas; exporte o "Detalhado de vendas"',
  ],
  noColumn: [
    'the header has no column "{column}"; add it to the export',
    'o cabeçalho não tem a coluna "{column}"; inclua-a na exportação',
  ],
  columnTwice: ['two columns are named "{column}"', 'duas colunas se chamam "{column}"'],
  openQuote: [
    'the file is cut short, or a quote is left open',
    'o arquivo está incompleto, ou há aspas sem fechar',
  ],
  shortLastRow: ['the file is cut short in its last row', 'o arquivo está cortado na última linha'],
  shortRow: ['the row is cut short, or has no status', 'a linha está incompleta, ou não tem status'],
  wideRow: [
    'the row has more cells than the header; an amount may hold the separator',
    'a linha tem mais células que o cabeçalho; um valor pode conter o separador',
  ],
  wrongAmount: ['"{cell}" {problem}', '"{cell}" {problem}'],
  negativeSale: ['an approved sale has a negative amount', 'uma venda aprovada tem valor negativo'],
});

/** The parts of a CIELO03 record that those messages name. */
export const RECORD = messages('cielo-record', {
  entryAmount: ["the entry's amount", 'o valor do lançamento'],
  saleAmount: ["the sale's amount", 'o valor da venda'],
  trailerCount: ["the trailer's count", 'a contagem do registro final'],
  trailerSum: ["the trailer's sum", 'a soma do registro final'],
  records: ['records', 'registros'],
  entries: ['entries', 'lançamentos'],
  cents: ['cents in all', 'centavos no total'],
});
