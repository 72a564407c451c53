import type { Problem } from '../platform/http/problem.ts';
import type { Notice, View, Visit } from './page.ts';

export function problemView({ say, here }: Visit, { status, words }: Problem): View {
  const titles: Record<number, string> = {
    403: say('That is not open to you', 'Você não tem acesso a isso'),
    404: say('Not found', 'Não encontrado'),
    409: say('That cannot be done now', 'Isso não pode ser feito agora'),
    413: say('The file was refused', 'O arquivo foi recusado'),
    422: say('The file was refused', 'O arquivo foi recusado'),
  };
  const title = titles[status] ?? say('That did not work', 'Não deu certo');
  const isPassing = status >= 500;
  const body = (
    <>
      <h1>{title}</h1>
      <p class="notice bad" role="alert">
        {say(words.en, words.ptBR)}
      </p>
      {isPassing && <p>{say('This page tries again by itself.', 'Esta página tenta de novo sozinha.')}</p>}
      <a href={here}>← {say('Back', 'Voltar')}</a>
    </>
  );
  return { title, section: 'none', body, live: isPassing };
}

/** The database may have failed before the action's commit, or after it. */
export function notKnownIfDone({ say }: Visit): Notice {
  return {
    tone: 'bad',
    words: say(
      'Vigia cannot tell whether your action was recorded. Look at how things stand before you press again.',
      'O Vigia não sabe se a sua ação foi registrada. Veja a situação antes de apertar de novo.',
    ),
  };
}
