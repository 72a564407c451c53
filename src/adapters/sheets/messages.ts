import { messages } from '../../platform/message.ts';

/** The refusal of a whole file. */
export const FILE_REFUSAL = messages('file-refusal', {
  atLine: ['Line {line}: {cause}.', 'Linha {line}: {cause}.'],
  whole: ['{Cause}.', '{Cause}.'],
  tooLarge: ['The file is larger than the limit of {mib} MiB.', 'O arquivo passa do limite de {mib} MiB.'],
  unpacksTooLarge: [
    'Unpacked, the file is larger than the limit of {mib} MiB.',
    'Descompactado, o arquivo passa do limite de {mib} MiB.',
  ],
  workbookTooLarge: [
    'Unpacked, the file is larger than the limit of {mib} MiB; save it as CSV.',
    'Descompactado, o arquivo passa do limite de {mib} MiB; salve-o como CSV.',
  ],
  tooManyCells: [
    'The workbook has too many cells; save it as CSV.',
    'A planilha tem células demais; salve-a como CSV.',
  ],
});

/** Why a file cannot be read. */
export const FILE = messages('file', {
  empty: ['the file is empty', 'o arquivo está vazio'],
  notText: ['the file is {kind}; export or save it as CSV', 'o arquivo é {kind}; exporte ou salve como CSV'],
  damaged: [
    'the archive or workbook is damaged or cut short ({words})',
    'o ZIP ou a planilha está danificado ou incompleto ({words})',
  ],
  hasPassword: ['the archive has a password; unpack it first', 'o ZIP tem senha; descompacte-o antes'],
  openDocument: [
    'the file is an OpenDocument workbook; save it as .xlsx or CSV',
    'o arquivo é uma planilha OpenDocument; salve como .xlsx ou CSV',
  ],
  tooManyFiles: ['the archive holds more than {limit} files', 'o ZIP tem mais de {limit} arquivos'],
  emptyArchive: ['the archive is empty', 'o ZIP está vazio'],
  emptyWorkbook: ['the workbook is empty', 'a planilha está vazia'],
  severalFiles: [
    'the archive holds {count} files that could be meant ({names}); give one at a time',
    'o ZIP tem {count} arquivos que poderiam ser o certo ({names}); envie um de cada vez',
  ],
  severalSheets: [
    'the workbook holds {count} sheets that could be meant ({names}); give one at a time',
    'a planilha tem {count} abas que poderiam ser a certa ({names}); envie uma de cada vez',
  ],
  notList: [
    'the file is not a list or a CSV: a quote is left open, or a line is too long',
    'o arquivo não é uma lista nem um CSV: há aspas sem fechar, ou uma linha longa demais',
  ],
  joinedRows: ['a stray quote has joined two rows', 'aspas soltas juntaram duas linhas'],
  noCodes: ['the file holds no order codes', 'o arquivo não tem códigos de pedido'],
  roundedCode: [
    'the spreadsheet rounded a code to {cell}; format the column as text and export it again',
    'a planilha arredondou um código para {cell}; formate a coluna como texto e exporte de novo',
  ],
  notCode: ['"{cell}" is not an order code', '"{cell}" não é um código de pedido'],
  strayCode: ['a code stands outside the column of codes', 'há um código fora da coluna de códigos'],
  noSuchColumn: [
    'no column named "{column}" holds order codes',
    'nenhuma coluna chamada "{column}" tem códigos de pedido',
  ],
  noPlainColumn: [
    'no column plainly holds order codes; give its heading (--column, in a command)',
    'nenhuma coluna tem claramente códigos de pedido; informe o título dela (--column, em um comando)',
  ],
  rivalColumns: [
    '"{first}" and "{second}" could each hold the order codes; give the heading of the right one (--column, in a command)',
    'tanto "{first}" quanto "{second}" podem ter os códigos de pedido; informe o título da coluna certa (--column, em um comando)',
  ],
  noSuchTotals: ['no column is named "{column}"', 'nenhuma coluna se chama "{column}"'],
  noTotals: [
    'no column plainly holds the totals; head it "Total", or give its heading (--total-column, in a command)',
    'nenhuma coluna tem claramente os totais; chame-a de "Total", ou informe o título dela (--total-column, em um comando)',
  ],
  rivalTotals: [
    '"{first}" and "{second}" could each hold the totals; give the heading of the right one (--total-column, in a command)',
    'tanto "{first}" quanto "{second}" podem ter os totais; informe o título da coluna certa (--total-column, em um comando)',
  ],
  noTotal: ['order {code} has no total', 'o pedido {code} está sem total'],
  badTotal: ['the total "{cell}" {problem}', 'o total "{cell}" {problem}'],
  widerThanHeader: [
    'the row has more cells than the header; put quotes around any value that holds the separator',
    'a linha tem mais células que o cabeçalho; ponha entre aspas os valores que contêm o separador',
  ],
  rowPerItem: [
    'most orders are on several rows, as in a list of items; export one row for each sale',
    'a maioria dos pedidos ocupa várias linhas, como em uma lista de itens; exporte uma linha por venda',
  ],
});

export const FILE_KIND = messages('file-kind', {
  pdf: ['a PDF', 'um PDF'],
  nestedArchive: ['an archive inside an archive', 'um ZIP dentro de outro'],
  oldWorkbook: [
    'an old Excel workbook, or one with a password',
    'uma planilha antiga do Excel, ou uma com senha',
  ],
  gzip: ['a gzip archive', 'um gzip'],
});

export const AMOUNT = messages('amount', {
  ambiguous: [
    'could be read as thousands or as decimals; save amounts with two decimals',
    'pode ser lido como milhares ou como decimais; salve os valores com duas casas decimais',
  ],
  notReais: ['is not an amount in reais', 'não é um valor em reais'],
});
