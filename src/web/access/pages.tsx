import type { ComponentChildren, VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Settings } from '../../platform/config/settings.ts';
import { type Language, languageOf, type Text } from '../../platform/language.ts';
import { link } from '../../ui/page.ts';
import { BASIC_LOGIN } from './guard.ts';

// The pages for someone who has not been let in. They show nothing of the console but its style.

const STYLE = `
body > header nav { min-height: 3.2rem; }
body > header nav b { padding: 0; }
main.door { max-width: 26rem; padding-top: 3rem; }
.door form { display: grid; gap: .9rem; }
.door label { display: grid; gap: .2rem; }
.door input, .door button { font-size: 1rem; padding: .55rem .75rem; border-color: var(--soft); }
.door .sso { display: block; padding: .55rem; margin-bottom: 1.25rem; border: 1px solid; border-radius: 6px; text-align: center; font-weight: 500; }
`;

function page({ locale }: Language, title: string, body: ComponentChildren): string {
  return `<!doctype html>${renderToString(
    <html lang={locale}>
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Vigia`}</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href={link('/style.css')} />
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header>
          <nav>
            <b>Vigia</b>
          </nav>
        </header>
        <main class="door">
          <section class="card">
            <h1>{title}</h1>
            {body}
          </section>
        </main>
      </body>
    </html>,
  )}`;
}

function notice({ say }: Language, words: Text | undefined, isRefusal: boolean): VNode | undefined {
  return (
    words && (
      <p class={isRefusal ? 'notice bad' : 'notice plain'} role={isRefusal ? 'alert' : 'status'}>
        {say(words.en, words.ptBR)}
      </p>
    )
  );
}

function basicHint({ say }: Language): VNode {
  return (
    <p class="soft">
      {say('Meanwhile, the queues open with ', 'Enquanto isso, as filas abrem com ')}
      <a href={BASIC_LOGIN}>{say("the browser's own login", 'o login do próprio navegador')}</a>.
    </p>
  );
}

interface LoginView {
  /** Where to go afterwards. */
  back: string;
  name?: string;
  refusal?: Text;
  news?: Text | undefined;
  /** Whether the provider should ask who this is, even if it knows. */
  asksAnew?: boolean;
}

export function loginPage(settings: Settings, { back, name, refusal, news, asksAnew }: LoginView): string {
  const language = languageOf(settings);
  const { say } = language;
  const { signOn, operators } = settings.web;
  return page(
    language,
    say('Log in', 'Entrar'),
    <>
      {notice(language, refusal, true)}
      {notice(language, news, false)}
      {signOn && (
        <a class="sso" href={link('/login/sso', { back, anew: asksAnew ? '1' : null })}>
          {say('Use your company account', 'Usar a conta da empresa')}
        </a>
      )}
      {(operators.length > 0 || !signOn) && (
        <form method="post" action={link('/login')}>
          <input type="hidden" name="back" value={back} />
          <label>
            {say('Name', 'Usuário')}
            <input
              type="text"
              name="name"
              value={name}
              autocomplete="username"
              autocapitalize="none"
              required
              autofocus={!name && !signOn}
            />
          </label>
          <label>
            {say('Password', 'Senha')}
            <input
              type="password"
              name="password"
              autocomplete="current-password"
              required
              autofocus={Boolean(name)}
            />
          </label>
          <button type="submit" class="primary">
            {say('Log in', 'Entrar')}
          </button>
        </form>
      )}
    </>,
  );
}

/** For Bull Board, which can hold a link but no form. */
export function logoutPage(settings: Settings): string {
  const language = languageOf(settings);
  const title = language.say('Log out', 'Sair');
  return page(
    language,
    title,
    <form method="post" action={link('/logout')}>
      <button type="submit" class="primary" autofocus>
        {title}
      </button>
      <a href={link('')}>← {language.say('Back to the console', 'Voltar ao console')}</a>
    </form>,
  );
}

interface ProblemView {
  words: Text;
  back: string;
  /** Whether the page reloads itself until the database is back. */
  isWaiting: boolean;
  didNothing: boolean;
}

export function problemPage(settings: Settings, { words, back, isWaiting, didNothing }: ProblemView): string {
  const language = languageOf(settings);
  const { say } = language;
  return page(
    language,
    say('That did not work', 'Não deu certo'),
    <>
      {notice(language, words, true)}
      {didNothing && <p>{say('Nothing was done.', 'Nada foi feito.')}</p>}
      {isWaiting ? (
        <p>
          {say(
            'This page opens by itself when the database is back.',
            'Esta página abre sozinha quando o banco de dados voltar.',
          )}
        </p>
      ) : (
        <a href={back}>← {say('Back', 'Voltar')}</a>
      )}
      {isWaiting && settings.web.operators.length > 0 && basicHint(language)}
    </>,
  );
}
