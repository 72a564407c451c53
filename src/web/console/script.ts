/** Refreshes a live page in place, unless that would throw away what the operator is typing or reading. */
export const SCRIPT = `
const isInUse = () =>
  document.hidden ||
  String(getSelection()) !== '' ||
  document.querySelector('main details[open], main :is(input, button):focus') ||
  [...document.querySelectorAll('main input')].some((input) => input.value !== input.defaultValue);

async function refresh() {
  if (isInUse()) return;
  const url = new URL(location.pathname + location.search, location.origin);
  url.searchParams.delete('done');
  const answer = await fetch(url).catch(() => undefined);
  const fresh = answer?.ok && new DOMParser().parseFromString(await answer.text(), 'text/html');
  document.getElementById('stale').hidden = Boolean(fresh);
  if (!fresh || isInUse()) return;
  document.querySelector('main').replaceWith(fresh.querySelector('main'));
  document.title = fresh.title;
}

if (document.body.dataset.live) setInterval(refresh, 5000);
`;
