import { messages } from '../../platform/message.ts';

export const TRYTON = messages('tryton', {
  needsSettings: ['The Tryton connector needs {settings}', 'O conector do Tryton precisa de {settings}'],
  loginRefused: [
    'Tryton refused the login: check ERP_USER and ERP_PASSWORD',
    'O Tryton recusou o login: verifique ERP_USER e ERP_PASSWORD',
  ],
  loginBlocked: [
    'Tryton refused the login after too many attempts: check ERP_USER and ERP_PASSWORD',
    'O Tryton recusou o login após tentativas demais: verifique ERP_USER e ERP_PASSWORD',
  ],
  noDatabase: [
    'Tryton has no such database: check ERP_URL',
    'O Tryton não tem esse banco de dados: verifique ERP_URL',
  ],
  noCompany: ['ERP_USER has no current company in Tryton', 'ERP_USER não tem uma empresa atual no Tryton'],
  noCurrency: ['Tryton has no currency with the code BRL', 'O Tryton não tem uma moeda com o código BRL'],
  failed: ['Tryton answered HTTP {status}', 'O Tryton respondeu HTTP {status}'],
  crashed: ['Tryton answered with an error; see its log', 'O Tryton respondeu com um erro; veja o log dele'],
  notRpc: ["The answer is not Tryton's JSON-RPC", 'A resposta não é o JSON-RPC do Tryton'],
  wrongShape: ["Tryton's result has an unexpected shape", 'O resultado do Tryton tem um formato inesperado'],
  notOneSale: ["Tryton's result is not the id of one sale", 'O resultado do Tryton não é o id de uma venda'],
  noTotal: ['The order has no total', 'O pedido não tem valor total'],
  noItems: ['The order has no items', 'O pedido não tem itens'],
  noTaxId: ['The customer has no CPF or CNPJ', 'O cliente não tem CPF nem CNPJ'],
  customerInactive: [
    'The customer is inactive in Tryton: party {code}',
    'O cliente está inativo no Tryton: cadastro {code}',
  ],
  customerRefused: ['Tryton refused the customer: {words}', 'O Tryton recusou o cliente: {words}'],
  addressRefused: ['Tryton refused the address: {words}', 'O Tryton recusou o endereço: {words}'],
  customerHidden: [
    'Tryton created party {id}, and ERP_USER cannot find it',
    'O Tryton criou o cadastro {id}, e ERP_USER não consegue encontrá-lo',
  ],
});

/** What is wrong with one item of an order. */
export const TRYTON_ITEM = messages('tryton-item', {
  nameless: ['"An item" has no product code', 'Um item sem nome não tem código de produto'],
  noCode: ['"{name}" has no product code', '"{name}" não tem código de produto'],
  unknown: ['{sku} is not a product in Tryton', '{sku} não é um produto no Tryton'],
  inactive: ['{sku} is inactive in Tryton', '{sku} está inativo no Tryton'],
  shared: [
    '{sku} is the code of {count} products in Tryton',
    '{sku} é o código de {count} produtos no Tryton',
  ],
  notSalable: ['{sku} is not salable in Tryton', '{sku} não está à venda no Tryton'],
  noQuantity: ['{sku} has no quantity above zero', '{sku} não tem quantidade acima de zero'],
  tooPrecise: [
    '{sku} has the quantity {quantity}, and its unit in Tryton allows {digits} decimals',
    '{sku} tem a quantidade {quantity}, e a unidade dele no Tryton permite {digits} casas decimais',
  ],
});
