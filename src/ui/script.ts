import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const IDIOMORPH = readFileSync(
  createRequire(import.meta.url).resolve('idiomorph/dist/idiomorph.min.js'),
  'utf8',
);

/** Refreshes a live page in place, and keeps what the operator is typing or has opened. Every form works without it. */
export const SCRIPT = `${IDIOMORPH};
const byId = (id) => document.getElementById(id);
const { dataset } = document.body;
let pressedAt = 0;
let isRefreshing = false;

// A reload must neither press again nor ask for the notice.
if (dataset.pressed) history.replaceState(null, '', dataset.here);

const callbacks = {
  beforeAttributeUpdated: (name, element) =>
    !element.matches('input:not([type=hidden]), option, [data-kept]') && !(name === 'open' && element.matches('details')),
};

// An operator may have looked at the ERP since a form first showed, so a refresh never gives the same buttons
// a newer version. Nor does it give one to a form in which a reason is being typed.
const [firstShown, bound] = [new Map(), new Map()];
function bindForms() {
  for (const field of document.querySelectorAll('input[name=version]')) {
    const { form, value: latest } = field;
    const buttons = [...form.querySelectorAll('[formaction]')].map(({ id }) => id).join();
    if (!firstShown.has(buttons)) firstShown.set(buttons, latest);
    if (form.elements.reason.value === '' || !bound.has(form.id)) bound.set(form.id, firstShown.get(buttons));
    field.value = bound.get(form.id);
    byId(form.id + '/changed').hidden = field.value === latest;
  }
}
bindForms();

async function load() {
  const options = { headers: { 'Vigia-Refresh': '1' }, signal: AbortSignal.timeout(15000) };
  const answer = await fetch(new URL(dataset.here, location.origin), options);
  return { status: answer.status, page: new DOMParser().parseFromString(await answer.text(), 'text/html') };
}

async function refresh() {
  const isLeaving = () => Date.now() - pressedAt < 30000;
  if (!dataset.live || document.hidden || isRefreshing || isLeaving()) return;
  isRefreshing = true;
  const { status, page } = await load().catch(() => ({}));
  isRefreshing = false;
  if (isLeaving()) return;
  const view = status < 500 && status !== 401 && page.getElementById('view');
  byId('logged-out').hidden = status !== 401;
  byId('stale').hidden = Boolean(view) || status === 401;
  if (!view) return;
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
  const { id, method, elements: { reason } } = event.target;
  if (reason?.ariaRequired === 'true' && reason.value.trim() === '') {
    event.preventDefault();
    byId(id + '/mistake').hidden = false;
    reason.ariaInvalid = 'true';
    reason.focus();
  } else if (method === 'post' && reason) pressedAt = Date.now();
});

document.addEventListener('input', ({ target: field }) => {
  if (field.name !== 'reason') return;
  if (field.value === '') return refresh();
  field.ariaInvalid = 'false';
  byId(field.form.id + '/mistake')?.setAttribute('hidden', '');
});
`;
