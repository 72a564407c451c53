import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Features } from '../ports/feature.ts';
import { link, type Notice, useVisit, type View, type Visit, VisitContext } from './page.ts';

const ICON = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="6" fill="#fff" stroke="#1558c0" stroke-width="4"/></svg>')}`;

/** All text and attributes are escaped here. No page writes raw HTML, or links to an address from outside. */
export function render(visit: Visit, view: View, features: Features): string {
  return `<!doctype html>${renderToString(<VisitContext.Provider value={visit}>{layout(visit, view, features)}</VisitContext.Provider>)}`;
}

function layout(visit: Visit, { title, section, body, live }: View, { menu, searchBoxes }: Features): VNode {
  const { say, locale, operator, may, shows, hasSession, notice, refused, here } = visit;
  const sections = menu
    .filter(({ role, wing }) => may(role ?? 'viewer') && shows(wing))
    .toSorted((a, b) => a.place - b.place);
  return (
    <html lang={locale}>
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · Vigia`}</title>
        <link rel="icon" href={ICON} />
        <link rel="stylesheet" href={link('/style.css')} />
        <script src={link('/script.js')} defer />
      </head>
      <body data-here={here} data-pressed={notice ? 'yes' : undefined} data-live={live ? 'yes' : undefined}>
        <a class="skip" href="#view">
          {say('Skip to the content', 'Ir para o conteúdo')}
        </a>
        <header>
          <div>
            <b>Vigia</b>
            {searchBoxes.map(({ page, hint }) => (
              <form action={link(page)}>
                <input
                  type="text"
                  name="q"
                  placeholder={hint(visit)}
                  aria-label={hint(visit)}
                  maxLength={100}
                  enterKeyHint="search"
                />
              </form>
            ))}
            <span id="operator">{operator}</span>
            {hasSession && (
              <form method="post" action={link('/logout')}>
                <button type="submit">{say('Log out', 'Sair')}</button>
              </form>
            )}
          </div>
          <nav id="menu">
            {sections.map(({ page, name }) => (
              <a href={link(page)} aria-current={page === section ? 'page' : undefined}>
                {say(...name)}
              </a>
            ))}
            <a href="/queues">{say('Queues', 'Filas')}</a>
          </nav>
        </header>
        <main>
          <p id="stale" class="notice bad" role="alert" hidden>
            {say(
              'Vigia is not answering, so this page is out of date.',
              'O Vigia não está respondendo, e esta página está desatualizada.',
            )}
          </p>
          <p id="logged-out" class="notice bad" role="alert" hidden>
            {say(
              'Your session has ended, so this page is out of date.',
              'A sua sessão terminou, e esta página está desatualizada.',
            )}{' '}
            <a href={here}>{say('Log in again', 'Entrar de novo')}</a>
          </p>
          <p id="other-operator" class="notice warn" role="alert" hidden>
            {say(
              `Someone else has logged in on this browser. From now on, what you do here is recorded under the name ${operator}.`,
              `Outra pessoa entrou neste navegador. Daqui em diante, o que você fizer aqui é registrado em nome de ${operator}.`,
            )}
          </p>
          {notice && <NoticeBox notice={notice} unrecorded={refused?.reason.trim()} />}
          {refused?.card}
          <div id="view">{body}</div>
        </main>
      </body>
    </html>
  );
}

function NoticeBox({
  notice: { tone, words, breakdown },
  unrecorded,
}: {
  notice: Notice;
  unrecorded: string | undefined;
}): VNode {
  const { say } = useVisit();
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {words}
      {unrecorded && (
        <p>
          {say('The reason that you typed:', 'O motivo que você escreveu:')} <q>{unrecorded}</q>
        </p>
      )}
      {breakdown && (
        <details open={breakdown.results.some(({ isDone }) => !isDone)}>
          <summary>{breakdown.title}</summary>
          <ul class="results">
            {breakdown.results.map((result) => (
              <li class={result.isDone ? 'good' : 'bad'}>
                <a href={link(result.page)}>{result.name}</a> {result.words}
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
