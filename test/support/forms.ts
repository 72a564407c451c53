/** Loads a console page, and gives the function that presses one of its buttons as a browser would. */
export async function buttonOn(fleet, page, action, fields = {}) {
  const { text } = await fleet.request('GET', page);
  const form = text.match(/<form[^]*?<\/form>/g).find((html) => html.includes(`"${action}"`));
  const hidden = form
    .match(/<input[^>]*type="hidden"[^>]*>/g)
    .map((input) => [/name="(.*?)"/.exec(input)[1], /value="(.*?)"/.exec(input)?.[1] ?? '']);
  const body = new URLSearchParams([...hidden, ['reason', 'a test'], ...Object.entries(fields)]).toString();
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  return () => fleet.request('POST', action, { body, headers });
}
