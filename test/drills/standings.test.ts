import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { textOf } from '../support/english.ts';
import { newCode, sharedFleet } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { wing as orders } from '../support/standings/orders.ts';
import { wing as payments } from '../support/standings/payments.ts';

// Walks every standing of an order and of a payment. Each file in support/standings exports a `wing`:
//
// - `path`: `orders` or `payments`, as in /console/orders and /v1/orders.
// - `names`: every standing, from the source. `options`: those of its fleet.
// - `read(fleet, key)`: the operator's view of one record, with `standing` and `version`.
// - `search(fleet, key)`: the words that find it in a list. By default its key.
// - `recipes`: `{ name, reach(fleet) }`, where `reach` makes a new record with that standing and gives its key. A recipe
//   may add `how`, to tell it from another of that name; `offers`, the actions that it expects; `idle`, the actions that the
//   API takes and that do nothing; and `leave(fleet)`, which ends a fault or a hold.
// - `outcomes`: for every action, a check that it did what it says. It gets `{ fleet, key, before, said }`.
// - `fields`: by action, what its form and its route need besides a reason.
const WINGS = [orders, payments];

const badgesIn = (html) =>
  [...html.matchAll(/data-standing="(.*?)"[^>]*>(.*?)</g)].map(([, name, label]) => ({ name, label }));

describe.each(WINGS)('$path', async (wing) => {
  const { path, names, recipes, outcomes, fields = {}, search = (_, key) => key } = wing;
  const takenByApi = new Set();
  const fleet = await sharedFleet(wing.options);

  const html = async (page) => (await fleet.request('GET', page)).text;
  const pageOf = (key) => `/console/${path}/${key}`;
  const act = (key, action) =>
    fleet.request('POST', `/v1/${path}/${key}/${action}`, {
      body: { reason: 'a test', ...fields[action] },
      headers: { 'idempotency-key': newCode() },
    });
  const buttonsIn = (text, key) =>
    new Set(
      [...text.matchAll(new RegExp(`formaction="${pageOf(key)}/([a-z-]+)"`, 'gi'))].map(([, name]) => name),
    );

  /** Makes a record of the recipe's standing, and gives it to `use`. */
  async function withRecord({ name, reach, leave }, use) {
    try {
      const key = await reach(fleet);
      const before = await wing.read(fleet, key);
      expect(before.standing.name).toBe(name);
      return await use(key, before);
    } finally {
      await leave?.(fleet);
    }
  }

  async function expectAgreement(key, { standing }) {
    const { name, label, truth, doubt, actions } = standing;
    const [badge, offered] = [{ name, label }, actions.map(({ action }) => action)];
    const query = `?q=${encodeURIComponent(await search(fleet, key))}`;

    const page = await html(pageOf(key));
    expect(badgesIn(page.match(/<h1[^]*?<\/h1>/)[0]), 'page').toEqual([badge]);
    expect(buttonsIn(page, key), 'page').toEqual(new Set(offered));
    const sentences = actions.flatMap((offer) => [offer.label, offer.warning, offer.confirmation]);
    for (const words of [truth, doubt, ...sentences].filter(Boolean)) expect(textOf(page)).toContain(words);

    const rows = (await html(`/console/${path}${query}`)).match(/<tr[^]*?<\/tr>/g);
    expect(badgesIn(rows.find((row) => row.includes(pageOf(key)))), 'list').toEqual([badge]);

    const { items } = await fleet.get(`/v1/${path}${query}`);
    expect(items.find((item) => (item.code ?? item.id) === key).standing, 'API list').toEqual(standing);

    const lines = parse(await html(`/v1/${path}.csv${query}`), { delimiter: ';', bom: true });
    expect(
      lines.find((cells) => cells.includes(key)),
      'CSV',
    ).toContain(label);

    for (const { id, kind } of await fleet.openCases(key)) {
      const card = await html(`/console/cases/${id}`);
      const buttons = buttonsIn(card, key);
      expect(badgesIn(card), kind).toEqual([badge]);
      if (buttons.size > 0) expect(buttons, kind).toEqual(new Set(offered));
    }
  }

  async function expectRefusals(key, before, idle = []) {
    const offered = before.standing.actions.map(({ action }) => action);
    for (const action of Object.keys(outcomes).filter((each) => !offered.includes(each))) {
      const { status, json } = await act(key, action);
      expect(status, action).toBe(idle.includes(action) ? 200 : 409);
      if (idle.includes(action)) expect(json.did, action).toMatch(/^Nothing/);
      expect((await wing.read(fleet, key)).version, action).toBe(before.version);
    }
  }

  async function press(key, { action, confirmation }) {
    const form = { ...fields[action], ...(confirmation && { confirmed: 'on' }) };
    const { status, headers, text } = await (
      await buttonOn(fleet, pageOf(key), `${pageOf(key)}/${action}`, form)
    )();
    expect(status, `${action}: ${textOf(text)}`).toBe(303);
    const page = await html(headers.get('location'));
    return textOf(page.match(/role="status"[^>]*>([^]*?)<\/div>/)[1]);
  }

  async function call(key, { action }) {
    const { status, json, text } = await act(key, action);
    expect(status, text).toBeLessThan(300);
    expect(json.standing.name).toBeOneOf(names);
    return json.did;
  }

  const expectOutcome = (recipe, offer, take) =>
    withRecord(recipe, async (key, before) => {
      const said = await take(key, offer);
      expect(said, offer.action).toMatch(/\w/);
      expect((await wing.read(fleet, key)).version, offer.action).toBeGreaterThan(before.version);
      await outcomes[offer.action]({ fleet, key, before, said });
    });

  test('every standing has a recipe', () => {
    expect(new Set(recipes.map(({ name }) => name))).toEqual(new Set(names));
  });

  for (const recipe of recipes) {
    const title = [recipe.name, recipe.how].filter(Boolean).join(', ');
    test(`${title}: reads the same everywhere, and takes just the actions that it offers`, async () => {
      const offers = await withRecord(recipe, async (key, before) => {
        await expectAgreement(key, before);
        await expectRefusals(key, before, recipe.idle);
        return before.standing.actions;
      });
      if (recipe.offers) expect(offers.map(({ action }) => action)).toEqual(recipe.offers);
      for (const offer of offers) {
        await expectOutcome(recipe, offer, press);
        // A route and its button share their code, so each route is called for one standing only.
        if (!takenByApi.has(offer.action)) await expectOutcome(recipe, offer, call);
        takenByApi.add(offer.action);
      }
    });
  }
});
