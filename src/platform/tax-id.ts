/** A CPF or a CNPJ with its punctuation. Anything else stays as it came. */
export function taxId(text: string | null | undefined): string {
  return (text ?? '')
    .replace(/^(\d{3})(\d{3})(\d{3})(\d{2})$/, '$1.$2.$3-$4')
    .replace(/^(\w{2})(\w{3})(\w{3})(\w{4})(\d{2})$/, '$1.$2.$3/$4-$5');
}
