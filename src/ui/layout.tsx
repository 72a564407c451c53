import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { orderPage } from '../cases/wording/orders.ts';
import { link, type Notice, useVisit, type View, type Visit, VisitContext } from './page.ts';

const ICON = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="6" fill="#fff" stroke="#1558c0" stroke-width="4"/></svg>')}`;

/** All text and attributes are escaped here. No page writes raw HTML, or links to an address from outside. */
export function render(visit: Visit, view: View): string {
  return `<!doctype html>${renderToString(<VisitContext.Provider value={visit}>{layout(visit, view)}</VisitContext.Provider>)}`;
}

function layout(visit: Visit, { title, section, body, live }: View): VNode {
  const { say, locale, operator, may, hasSession, notice, here } = visit;
  const sections = {
    '': say('Home', 'Início'),
    '/orders': say('Orders', 'Pedidos'),
    '/payments': say('Payments', 'Pagamentos'),
    '/statements': say('Statements', 'Extratos'),
    '/events': say('Events', 'Eventos'),
    '/cases': say('Cases', 'Casos'),
    '/audit': say('Audit', 'Auditoria'),
    ...(may('admin') && { '/privacy': say('Personal data', 'Dados pessoais') }),
  };
  const findAnything = say('Find an order or a payment', 'Achar um pedido ou pagamento');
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
            <form action={link('/search')}>
              <input
                type="text"
                name="q"
                placeholder={findAnything}
                aria-label={findAnything}
                maxLength={100}
                enterKeyHint="search"
              />
            </form>
            <span>{operator}</span>
            {hasSession && (
              <form method="post" action={link('/logout')}>
                <button type="submit">{say('Log out', 'Sair')}</button>
              </form>
            )}
          </div>
          <nav>
            {Object.entries(sections).map(([page, name]) => (
              <a href={link(page)} aria-current={page === section ? 'page' : undefined}>
                {name}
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
          {notice && <NoticeBox notice={notice} />}
          <div id="view">{body}</div>
        </main>
      </body>
    </html>
  );
}

function NoticeBox({ notice: { tone, words, results } }: { notice: Notice }): VNode {
  const { say } = useVisit();
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {words}
      {results && (
        <details open={results.some(({ isDone }) => !isDone)}>
          <summary>{say('The result for each order', 'O resultado de cada pedido')}</summary>
          <ul class="results">
            {results.map((result) => (
              <li class={result.isDone ? 'good' : 'bad'}>
                <a href={link(orderPage(result.code))}>{result.code}</a> {result.words}
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
