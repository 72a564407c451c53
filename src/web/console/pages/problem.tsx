import type { Problem } from '../../../platform/problem.ts';
import type { View, Visit } from '../page.ts';

export function problemView({ say, here }: Visit, { status, message }: Problem): View {
  const titles: Record<number, string> = {
    404: say('Not found', 'Não encontrado'),
    409: say('That cannot be done now', 'Isso não pode ser feito agora'),
    413: say('The file was refused', 'O arquivo foi recusado'),
    422: say('The file was refused', 'O arquivo foi recusado'),
  };
  const title = titles[status] ?? say('That did not work', 'Não deu certo');
  const body = (
    <>
      <h1>{title}</h1>
      <p class="notice bad" role="alert">
        {message}
      </p>
      <a href={here}>← {say('Back', 'Voltar')}</a>
    </>
  );
  return { title, section: 'none', body };
}
