import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const IDIOMORPH = readFileSync(
  createRequire(import.meta.url).resolve('idiomorph/dist/idiomorph.min.js'),
  'utf8',
);

/** Refreshes a live page in place, and keeps what the operator is typing or has opened. Every form works without it. */
export const SCRIPT = `${IDIOMORPH};
const byId = (id) => document.getElementById(id);
// A field named id hides its form's own.
const idOf = (form) => form.getAttribute('id');
const { dataset } = document.body;
let pressedAt = 0;
let isRefreshing = false;

// A reload must neither press again nor ask for the notice.
if (dataset.pressed) history.replaceState(null, '', dataset.here);

const callbacks = {
  beforeAttributeUpdated: (name, element) =>
    !element.matches('input:not([type=hidden]), option, [data-kept]') && !(name === 'open' && element.matches('details')),
  beforeNodeMorphed: (node) => !node.matches?.('.changed'),
};

const formsWithReason = () => [...byId('view').querySelectorAll('form')].filter(({ elements }) => elements.reason);
const typedIn = () => formsWithReason().filter(({ elements }) => elements.reason.value !== '');

// An operator may have looked at the ERP since a form first showed, so a refresh never gives the same buttons
// a newer version. Nor does it give one to a form in which a reason is being typed.
const [firstShown, bound] = [new Map(), new Map()];
function bindForms() {
  for (const form of formsWithReason()) {
    const { reason, version, view } = form.elements;
    const buttons = [...form.querySelectorAll('[formaction]')].map(({ id }) => id).join();
    const latest = version?.value;
    if (!firstShown.has(buttons)) firstShown.set(buttons, { version: latest, at: view.value });
    if (reason.value === '' || !bound.has(idOf(form))) bound.set(idOf(form), firstShown.get(buttons));
    if (version) version.value = bound.get(idOf(form)).version ?? latest;
    if (form.dataset.gone || version?.value !== latest) void tellNews(form);
    else byId(idOf(form) + '/changed').hidden = true;
  }
}
bindForms();

async function load(address) {
  const options = { headers: { 'Vigia-Refresh': '1' }, signal: AbortSignal.timeout(15000) };
  const answer = await fetch(new URL(address, location.origin), options);
  return { status: answer.status, page: new DOMParser().parseFromString(await answer.text(), 'text/html') };
}

async function tellNews(form) {
  const query = new URLSearchParams({ since: bound.get(idOf(form)).at, gone: form.dataset.gone ?? '', case: form.elements.case?.value ?? '' });
  for (const button of form.querySelectorAll('[formaction]')) query.append('to', button.getAttribute('formaction'));
  const { page } = await load('/console/news?' + query).catch(() => ({}));
  const [news, box] = [page?.getElementById('news')?.textContent, byId(idOf(form) + '/changed')];
  if (!news || !box) return;
  if (box.textContent !== news) box.textContent = news;
  box.hidden = false;
}

// What is being typed stays: its card is copied into a view that has lost it, and it keeps the name that it was shown to.
function keepTyped(view) {
  const fresh = (id) => view.ownerDocument.getElementById(id);
  const parts = [...byId('view').children];
  for (const form of typedIn()) {
    if (!fresh(idOf(form))) {
      const above = parts.slice(0, parts.findIndex((part) => part.contains(form))).filter(({ id }) => !id || fresh(id));
      view.insertBefore((form.closest('.card') ?? form).cloneNode(true), view.children[above.length] ?? null);
      fresh(idOf(form)).dataset.gone = 'yes';
    }
    fresh(idOf(form)).elements.shownTo.value = form.elements.shownTo.value;
  }
}

function showOperator(page) {
  if (page.getElementById('operator').textContent === byId('operator').textContent) return;
  for (const id of ['operator', 'menu', 'other-operator']) byId(id).replaceWith(page.getElementById(id));
  byId('other-operator').hidden = false;
}

async function refresh() {
  const isLeaving = () => Date.now() - pressedAt < 30000;
  if (!dataset.live || document.hidden || isRefreshing || isLeaving()) return;
  isRefreshing = true;
  const { status, page } = await load(dataset.here).catch(() => ({}));
  isRefreshing = false;
  if (isLeaving()) return;
  const view = status < 500 && status !== 401 && page.getElementById('view');
  byId('logged-out').hidden = status !== 401;
  byId('stale').hidden = Boolean(view) || status === 401;
  if (!view) return;
  showOperator(page);
  keepTyped(view);
  Idiomorph.morph(byId('view'), view, { callbacks });
  bindForms();
  document.title = page.title;
  dataset.live = page.body.dataset.live ?? '';
}

setInterval(refresh, 5000);
document.addEventListener('visibilitychange', refresh);

// The second click of a double click could land on the next page, on Release where Hold was.
document.addEventListener('click', (event) => {
  if (event.detail > 1 && event.target.closest('button')) event.preventDefault();
});

document.addEventListener('submit', (event) => {
  const { method, elements: { reason } } = event.target;
  if (reason && event.submitter?.dataset.reason !== 'optional' && reason.value.trim() === '') {
    event.preventDefault();
    byId(idOf(event.target) + '/mistake').hidden = false;
    reason.ariaInvalid = 'true';
    reason.focus();
  } else if (method === 'post' && reason) pressedAt = Date.now();
});

document.addEventListener('input', ({ target: field }) => {
  if (field.name !== 'reason') return;
  if (field.value === '') return refresh();
  field.ariaInvalid = 'false';
  byId(idOf(field.form) + '/mistake')?.setAttribute('hidden', '');
});
`;
