/** A browser without the browser: it keeps cookies, asks for pages, and follows no redirect. */
export function visitor(url, cookies = new Map()) {
  async function send(method, path, { form, headers } = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(new URL(path, url), {
      method,
      body: form && new URLSearchParams(form),
      headers: { accept: 'text/html', ...(cookie && { cookie }), ...headers },
      redirect: 'manual',
    });
    for (const [, name, value] of response.headers
      .getSetCookie()
      .map((line) => /^(.*?)=([^;]*)/.exec(line))) {
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    const { status, headers: answered } = response;
    return { status, headers: answered, to: answered.get('location'), text: await response.text() };
  }

  return {
    cookies,
    send,
    get: (path, headers) => send('GET', path, { headers }),
    post: (path, form = {}, headers = {}) => send('POST', path, { form, headers }),
    isIn: async () => (await send('GET', '/console/cases')).status === 200,
    /** The same cookies as they are now, at this or another web process. */
    copy: (otherUrl = url) => visitor(otherUrl, new Map(cookies)),
  };
}

export async function loggedIn(url, name, password = 'sandbox') {
  const person = visitor(url);
  const { status, text } = await person.post('/console/login', { name, password });
  if (status !== 303) throw new Error(`${name} was not let in: ${text}`);
  return person;
}

/** One more web process on a fleet's stores, as after a restart with other settings. Gives its URL. */
export async function anotherWeb({ onTestFinished }, fleet, env = {}) {
  const { url, stop } = await fleet.runWeb(env);
  onTestFinished(stop);
  return url;
}
