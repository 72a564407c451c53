import { message } from './message.ts';

/** The refusal of a whole file. */
export const FILE_REFUSAL = {
  atLine: message('Line {line:number}: {cause:message}.', 'Linha {line}: {cause}.'),
  whole: message('{cause:file}.', '{cause}.', { isCapitalized: true }),
  tooLarge: message(
    'The file is larger than the limit of {mib:number} MiB.',
    'O arquivo passa do limite de {mib} MiB.',
  ),
  unpacksTooLarge: message(
    'Unpacked, the file is larger than the limit of {mib:number} MiB.',
    'Descompactado, o arquivo passa do limite de {mib} MiB.',
  ),
  workbookTooLarge: message(
    'Unpacked, the file is larger than the limit of {mib:number} MiB; save it as CSV.',
    'Descompactado, o arquivo passa do limite de {mib} MiB; salve-o como CSV.',
  ),
  tooManyCells: message(
    'The workbook has too many cells; save it as CSV.',
    'A planilha tem células demais; salve-a como CSV.',
  ),
  neverRead: message(
    "No worker could finish reading the file. The scheduler's log has the cause.",
    'Nenhum processo conseguiu terminar de ler o arquivo. O log do scheduler tem a causa.',
  ),
};

/** Why a file cannot be read. */
export const FILE = {
  empty: message('the file is empty', 'o arquivo está vazio'),
  notText: message(
    'the file is {kind:fileKind}; export or save it as CSV',
    'o arquivo é {kind}; exporte ou salve como CSV',
  ),
  damaged: message(
    'the archive or workbook is damaged or cut short ({words})',
    'o ZIP ou a planilha está danificado ou incompleto ({words})',
  ),
  hasPassword: message('the archive has a password; unpack it first', 'o ZIP tem senha; descompacte-o antes'),
  openDocument: message(
    'the file is an OpenDocument workbook; save it as .xlsx or CSV',
    'o arquivo é uma planilha OpenDocument; salve como .xlsx ou CSV',
  ),
  tooManyFiles: message(
    'the archive holds more than {limit:number} files',
    'o ZIP tem mais de {limit} arquivos',
  ),
  emptyArchive: message('the archive is empty', 'o ZIP está vazio'),
  emptyWorkbook: message('the workbook is empty', 'a planilha está vazia'),
  severalFiles: message(
    'the archive holds {count:number} files that could be meant ({names}); give one at a time',
    'o ZIP tem {count} arquivos que poderiam ser o certo ({names}); envie um de cada vez',
  ),
  severalSheets: message(
    'the workbook holds {count:number} sheets that could be meant ({names}); give one at a time',
    'a planilha tem {count} abas que poderiam ser a certa ({names}); envie uma de cada vez',
  ),
  anotherMerchant: message(
    'this is a file of merchant {given:word}, and CIELO_MERCHANT_NUMBER is {own}',
    'este arquivo é do estabelecimento {given}, e CIELO_MERCHANT_NUMBER é {own}',
  ),

  // A CIELO03 file.
  noHeader: message(
    'the file is cut short: it starts with no header',
    'o arquivo está incompleto: começa sem o cabeçalho',
  ),
  noTrailer: message(
    'the file is cut short: it ends with no trailer',
    'o arquivo está incompleto: termina sem o registro final',
  ),
  afterTrailer: message(
    'the file goes on after its trailer; give one file at a time',
    'o arquivo continua depois do registro final; envie um arquivo de cada vez',
  ),
  longLine: message(
    'the line is too long for a CIELO03 record',
    'a linha é longa demais para um registro CIELO03',
  ),
  anotherType: message(
    'this is a {type} file, and only CIELO03 lists sales',
    'este é um arquivo {type}, e só o CIELO03 lista vendas',
  ),
  anotherLayout: message(
    'the layout is "{layout}", and only 015 can be read',
    'o layout é "{layout}", e só o 015 pode ser lido',
  ),
  wrongPeriod: message(
    "the header's period is not a range of dates",
    'o período do cabeçalho não é um intervalo de datas',
  ),
  shortRecord: message('the record is cut short', 'o registro está incompleto'),
  noTime: message(
    'the record is cut short, or its date and time are not where the layout has them',
    'o registro está incompleto, ou a data e a hora não estão onde o layout prevê',
  ),
  notNumber: message(
    '{field:recordField} at position {position:number} is not a number',
    '{field} na posição {position} não é um número',
  ),
  trailerDisagrees: message(
    'the trailer states {stated:number} {unit:trailerUnit}, and the file has {found:number}',
    'o registro final informa {stated} {unit}, e o arquivo tem {found}',
  ),

  // The portal's export.
  unknownFormat: message(
    'the file is neither a CIELO03 statement nor the portal\'s "Detalhado de vendas": no header was found',
    'o arquivo não é um extrato CIELO03 nem o "Detalhado de vendas" do portal: nenhum cabeçalho foi encontrado',
  ),
  summaryReport: message(
    'this is the "Consolidado" report, which has no sales in it; export "Detalhado de vendas"',
    'este é o relatório "Consolidado", que não traz as vendas; exporte o "Detalhado de vendas"',
  ),
  payoutReport: message(
    'this is the "Recebíveis" report, which lists payouts and not sales; export "Detalhado de vendas"',
    'este é o relatório "Recebíveis", que lista repasses e não vendas; exporte o "Detalhado de vendas"',
  ),
  noColumn: message(
    'the header has no column "{column}"; add it to the export',
    'o cabeçalho não tem a coluna "{column}"; inclua-a na exportação',
  ),
  columnTwice: message('two columns are named "{column}"', 'duas colunas se chamam "{column}"'),
  openQuote: message(
    'the file is cut short, or a quote is left open',
    'o arquivo está incompleto, ou há aspas sem fechar',
  ),
  shortLastRow: message('the file is cut short in its last row', 'o arquivo está cortado na última linha'),
  shortRow: message('the row is cut short, or has no status', 'a linha está incompleta, ou não tem status'),
  wideRow: message(
    'the row has more cells than the header; an amount may hold the separator',
    'a linha tem mais células que o cabeçalho; um valor pode conter o separador',
  ),
  wrongAmount: message('"{cell}" {problem:amount}', '"{cell}" {problem}'),
  // Only release 0.1.0 refuses a file for this.
  unknownStatus: message(
    'the status "{status}" is none of Aprovada, Não aprovada and Cancelada',
    'o status "{status}" não é Aprovada, Não aprovada nem Cancelada',
  ),
  negativeSale: message('an approved sale has a negative amount', 'uma venda aprovada tem valor negativo'),

  // A list of order codes.
  notList: message(
    'the file is not a list or a CSV: a quote is left open, or a line is too long',
    'o arquivo não é uma lista nem um CSV: há aspas sem fechar, ou uma linha longa demais',
  ),
  joinedRows: message('a stray quote has joined two rows', 'aspas soltas juntaram duas linhas'),
  noCodes: message('the file holds no order codes', 'o arquivo não tem códigos de pedido'),
  roundedCode: message(
    'the spreadsheet rounded a code to {cell}; format the column as text and export it again',
    'a planilha arredondou um código para {cell}; formate a coluna como texto e exporte de novo',
  ),
  notCode: message('"{cell}" is not an order code', '"{cell}" não é um código de pedido'),
  strayCode: message('a code stands outside the column of codes', 'há um código fora da coluna de códigos'),
  noSuchColumn: message(
    'no column named "{column}" holds order codes',
    'nenhuma coluna chamada "{column}" tem códigos de pedido',
  ),
  noPlainColumn: message(
    'no column plainly holds order codes; name it with --column',
    'nenhuma coluna tem claramente códigos de pedido; indique-a com --column',
  ),
  rivalColumns: message(
    '"{first}" and "{second}" could each hold the order codes; name one with --column',
    'tanto "{first}" quanto "{second}" podem ter os códigos de pedido; indique uma com --column',
  ),
};

export const FILE_KIND = {
  pdf: message('a PDF', 'um PDF'),
  nestedArchive: message('an archive inside an archive', 'um ZIP dentro de outro'),
  oldWorkbook: message(
    'an old Excel workbook, or one with a password',
    'uma planilha antiga do Excel, ou uma com senha',
  ),
  gzip: message('a gzip archive', 'um gzip'),
};

export const RECORD_FIELD = {
  entryAmount: message("the entry's amount", 'o valor do lançamento'),
  saleAmount: message("the sale's amount", 'o valor da venda'),
  trailerCount: message("the trailer's count", 'a contagem do registro final'),
  trailerSum: message("the trailer's sum", 'a soma do registro final'),
};

export const TRAILER_UNIT = {
  records: message('records', 'registros'),
  entries: message('entries', 'lançamentos'),
  cents: message('cents in all', 'centavos no total'),
};

export const AMOUNT = {
  ambiguous: message(
    'could be read as thousands or as decimals; save amounts with two decimals',
    'pode ser lido como milhares ou como decimais; salve os valores com duas casas decimais',
  ),
  notReais: message('is not an amount in reais', 'não é um valor em reais'),
};
