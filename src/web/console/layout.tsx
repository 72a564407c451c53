import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { link, type View, type Visit, VisitContext } from './page.ts';

const ICON = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="6" fill="#fff" stroke="#1558c0" stroke-width="4"/></svg>')}`;

/** All text and attributes are escaped here. No page writes raw HTML, or links to an address from outside. */
export function render(visit: Visit, view: View): string {
  return `<!doctype html>${renderToString(<VisitContext.Provider value={visit}>{layout(visit, view)}</VisitContext.Provider>)}`;
}

function layout({ say, locale, operator, query }: Visit, { title, section, body, live }: View): VNode {
  const sections = {
    '': say('Home', 'Início'),
    '/orders': say('Orders', 'Pedidos'),
    '/payments': say('Payments', 'Pagamentos'),
    '/statements': say('Statements', 'Extratos'),
    '/events': say('Events', 'Eventos'),
    '/cases': say('Cases', 'Casos'),
  };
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
      <body data-live={live ? 'yes' : undefined}>
        <header>
          <nav>
            <b>Vigia</b>
            {Object.entries(sections).map(([page, name]) => (
              <a href={link(page)} aria-current={page === section ? 'page' : undefined}>
                {name}
              </a>
            ))}
            <a href="/queues">{say('Queues', 'Filas')}</a>
            <span>{operator}</span>
          </nav>
        </header>
        <p id="stale" class="notice bad" role="alert" hidden>
          {say(
            'Vigia is not answering, so this page is out of date.',
            'O Vigia não está respondendo, e esta página está desatualizada.',
          )}
        </p>
        <main>
          {'done' in query && (
            <p class="notice good" role="status">
              {say('Done, and recorded under your name.', 'Feito, e registrado em seu nome.')}
            </p>
          )}
          {body}
        </main>
      </body>
    </html>
  );
}
