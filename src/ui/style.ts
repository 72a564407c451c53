export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dfe3e8; --text: #1b2430; --soft: #5b6675; --shade: #eef1f5;
  --link: #1558c0; --on-link: #fff; --good: #17703f; --warn: #8f5400; --bad: #b42318;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #12161c; --card: #1b212a; --line: #303947; --text: #e6eaf0; --soft: #9ba7b7; --shade: #242c38;
    --link: #7db1ff; --on-link: #0d1b30; --good: #62cf92; --warn: #f0b455; --bad: #ff8c82;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 Inter, system-ui, sans-serif; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
h1 { font-size: 1.5rem; margin: 0 0 1rem; display: flex; flex-wrap: wrap; gap: .25rem .75rem; align-items: center; }
h2 { font-size: 1rem; margin: 0 0 .75rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .35rem 0; }
h1, h3, p, dd, li, pre { overflow-wrap: anywhere; }
pre { margin: .5rem 0 0; padding: .75rem; background: var(--shade); border-radius: 6px; white-space: pre-wrap; font-size: .8rem; max-height: 28rem; overflow: auto; }
summary { cursor: pointer; color: var(--link); margin-top: .5rem; }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }

body > header { background: #14233c; }
body > header > *, main { max-width: 72rem; margin: 0 auto; padding: 0 1rem; }
body > header > * { display: flex; flex-wrap: wrap; align-items: center; }
body > header > div { gap: .5rem .75rem; padding-top: .6rem; }
body > header form { margin: 0; }
body > header form:first-of-type { flex: 0 1 22rem; }
body > header input { color: var(--text); }
body > header button { background: none; color: #c5d2e6; border-color: #55688a; padding-block: .2rem; }
body > header nav { padding-inline: .3rem; }
body > header a { color: #c5d2e6; padding: .6rem .7rem; border-bottom: 3px solid transparent; }
body > header a[aria-current] { color: #fff; border-color: #7db1ff; }
body > header b { color: #fff; font-size: 1.15rem; margin-right: 1rem; }
body > header span { color: #c5d2e6; margin-left: auto; font-size: .85rem; overflow-wrap: anywhere; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
body > header :focus-visible { outline-color: #fff; outline-offset: -2px; }
.skip { position: absolute; top: -3rem; left: .5rem; padding: .4rem .75rem; background: var(--card); border-radius: 6px; }
.skip:focus { top: .5rem; }
main { padding-block: 1.5rem 3rem; }

.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem; margin-bottom: 1rem; min-width: 0; }
.columns, .tiles { display: grid; gap: 0 1rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 24rem), 1fr)); }
.tiles { grid-template-columns: repeat(auto-fit, minmax(min(45%, 13rem), 1fr)); }
.tiles .card { display: flex; flex-direction: column; }
.tiles h3 { font-size: .85rem; font-weight: 500; color: var(--soft); }
.tiles strong { font-size: 1.35rem; font-weight: 600; color: var(--tone, inherit); }
.tiles form { margin-top: auto; padding-top: .5rem; }
meter, progress { width: 100%; }
.soft, .tiles p { color: var(--soft); font-size: .85rem; }
.empty { color: var(--soft); text-align: center; padding: 1.5rem 0; }

.good { --tone: var(--good); } .warn, .urgent { --tone: var(--warn); } .bad, .grave { --tone: var(--bad); }
.busy { --tone: var(--link); } .plain, .routine { --tone: var(--soft); }
.badge { color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent); border-radius: 1rem; padding: .1rem .6rem; font-size: .78rem; font-weight: 600; white-space: nowrap; }
.notice { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, var(--card)); border-radius: 8px; padding: .75rem 1rem; margin: 0 0 1rem; }
form .notice { padding: .4rem .75rem; margin: 0; font-size: .85rem; flex-basis: 100%; }
.notice a { text-decoration: underline; }
.mistake { color: var(--bad); font-size: .85rem; margin: 0; flex-basis: 100%; }
input[aria-invalid=true] { border-color: var(--bad); }
blockquote { margin: .5rem 0; padding: .5rem .75rem; background: var(--shade); border-radius: 6px; overflow-wrap: anywhere; }
.results { list-style: none; margin: .5rem 0 0; padding: 0; max-height: 20rem; overflow: auto; }
.results li { color: var(--tone); }
.choices { flex-basis: 100%; min-width: 0; }
.choices + .choices { border-top: 1px solid var(--line); padding-top: .75rem; }
p + .card { margin-top: 1rem; }
.case { border-left: 4px solid var(--tone); }
.case header { display: flex; flex-wrap: wrap; gap: .1rem .75rem; align-items: baseline; }
.case header time { margin-left: auto; }

form { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin-top: .6rem; }
input, select, button { font: inherit; font-size: .9rem; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: .4rem .75rem; max-width: 100%; }
input[type=text], input[type=search] { flex: 1 1 12rem; min-width: 0; }
button { cursor: pointer; font-weight: 500; border-color: var(--soft); }
button.primary { background: var(--link); border-color: var(--link); color: var(--on-link); }
button:hover { filter: brightness(.94); }
.filters, form:has(+ .tiles) { margin-bottom: 1rem; }
.confirmation { display: flex; gap: .5rem; align-items: baseline; flex-basis: 100%; }
.filters label { white-space: nowrap; font-size: .9rem; }
.tabs { display: flex; flex-wrap: wrap; gap: .4rem; margin: .75rem 0 1rem; }
.tabs a { border: 1px solid var(--line); background: var(--card); border-radius: 1rem; padding: .2rem .75rem; font-size: .85rem; color: inherit; }
.tabs a[aria-current] { background: var(--link); border-color: var(--link); color: var(--on-link); }
.tabs .vacant { color: var(--soft); background: none; }
.tabs small { opacity: .75; margin-left: .35rem; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th { text-align: left; color: var(--soft); font-weight: 500; font-size: .8rem; }
th, td { padding: .5rem .6rem; border-bottom: 1px solid var(--line); }
td { max-width: 24rem; overflow-wrap: break-word; }
tbody tr:last-child td { border: 0; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
dl { display: grid; grid-template-columns: auto 1fr; gap: .3rem 1rem; margin: 0; }
dt { color: var(--soft); } dd { margin: 0; min-width: 0; }
.timeline { list-style: none; margin: 0 0 0 .3rem; padding: 0; border-left: 2px solid var(--line); }
.timeline li { padding: 0 0 .7rem 1rem; position: relative; }
.timeline li::before { content: ''; position: absolute; left: -6px; top: .45rem; width: 10px; height: 10px; border-radius: 50%; background: var(--soft); }
.timeline p, .timeline summary { margin: 0; }
.timeline .timeline { margin-top: .5rem; }

.chart svg { display: block; width: 100%; height: 8rem; border-bottom: 1px solid var(--line); }
.chart .bar { fill: var(--link); } .chart .hours { fill: var(--shade); } .chart .outage { fill: var(--bad); opacity: .3; }
.axis { display: flex; color: var(--soft); font-size: .75rem; text-align: center; } .axis span { flex: 1 1 0; min-width: 0; }

.links { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin: .5rem 0; font-size: .9rem; }
.toolbar { display: flex; flex-wrap: wrap; gap: 0 1.5rem; justify-content: space-between; align-items: center; margin-bottom: 1rem; }
.toolbar form { margin: 0; }
.summary { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; align-items: center; margin-bottom: 1rem; }
.summary > a { color: inherit; font-weight: 600; } .summary .links { margin-left: auto; } .summary form { margin: 0; }
h2 .badge, .summary .badge { font-size: .85rem; margin-left: .35rem; }
.card h3.part { font-size: .9rem; margin: 1.25rem 0 .25rem; }
td form { margin: 0; } td form input[type=text] { flex-basis: 7rem; width: 7rem; }
.unseen { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; }
.printed { display: none; }

.columns:has(> .ledger) { column-gap: 2.5rem; }
.ledger { align-self: start; margin-bottom: .5rem; }
.ledger th, .ledger td { padding-block: .35rem; vertical-align: baseline; }
.ledger thead th:first-child { width: 100%; color: var(--text); font-weight: 600; font-size: .9rem; }
.ledger tbody th { color: inherit; font: inherit; }
.ledger small { display: block; color: var(--soft); font-size: .78rem; font-weight: 400; }
.ledger .total { font-weight: 600; background: var(--shade); border-top: 2px solid var(--soft); }
.ledger tbody tr:last-child th { border: 0; }

.calendar { display: grid; grid-template-columns: repeat(7, minmax(0, 1fr)); gap: 3px; list-style: none; margin: 0 0 .75rem; padding: 0; font-size: .8rem; }
.calendar > li { color: var(--soft); }
.calendar > li > * { display: block; height: 100%; padding: .2rem .4rem; border: 1px solid transparent; border-radius: 6px; }
.calendar > li > a { color: var(--text); border-color: var(--line); }
.calendar > li > a:hover { text-decoration: none; border-color: var(--link); }
.calendar > li > a:has(.bad) { border-color: var(--bad); background: color-mix(in srgb, var(--bad) 8%, var(--card)); }
.calendar .verdict { display: block; color: var(--tone); white-space: nowrap; }
.calendar .bad { font-weight: 700; }
.calendar .short { display: none; }
.legend { display: flex; flex-wrap: wrap; gap: .35rem 1.25rem; }
.mark { display: inline-block; width: 1.1em; font-weight: 700; font-style: normal; }

@media screen and (max-width: 40rem) {
  .calendar { gap: 2px; font-size: .72rem; }
  .calendar > li > * { padding: .15rem .1rem; }
  .calendar .short { display: inline; font-size: .62rem; }
  .calendar .long { position: absolute; clip-path: inset(50%); width: 1px; overflow: hidden; }
  .ledger, .ledger thead th:first-child { font-size: .8rem; } .ledger small { font-size: .7rem; }
  .ledger th, .ledger td { padding-inline: .25rem; }
  .summary { gap: .5rem 1rem; } .summary .links { margin-inline: 0 auto; } .summary > a { flex-basis: 100%; }
  .tiles strong { font-size: 1.05rem; overflow-wrap: anywhere; }
  body > header form:first-of-type { order: 1; flex-basis: 100%; }
  body > header nav { padding-inline: .55rem; }
  body > header a { padding: .35rem .45rem; font-size: .88rem; }
  .scroll thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; }
  .scroll :is(table, tbody, tr) { display: block; }
  .scroll tr { padding-block: .5rem; border-bottom: 1px solid var(--line); }
  .scroll tbody tr:last-child { border: 0; }
  .scroll td { display: block; position: relative; max-width: none; min-height: 1.6em; padding: .1rem 0 .1rem 38%; border: 0; text-align: left; white-space: normal; }
  .scroll td::before { content: attr(data-heading); float: left; width: 58%; margin-left: -61%; color: var(--soft); font-size: .8rem; }
  .scroll td::after { content: ''; display: block; clear: left; }
  .scroll td:empty { display: none; }
  dl { grid-template-columns: fit-content(34%) 1fr; column-gap: .75rem; font-size: .85rem; }
  h1 { font-size: 1.25rem; }
  .tabs .vacant { display: none; }
  .tiles input { padding-inline: .4rem; font-size: .85rem; }
  input[type=checkbox] { width: 1.2rem; height: 1.2rem; vertical-align: middle; flex: none; }
  .card { padding: .75rem; }
  .case header time { margin-left: 0; }
}

@media print {
  :root { color-scheme: light; --page: #fff; --link: var(--text); --line: #b9c0c9; font-size: 13px; }
  body { font-size: 1rem; }
  body > header, .skip, .toolbar, .links, .unprinted, form { display: none; }
  .printed { display: block; }
  main { max-width: none; padding: 0; }
  .card { border: 0; border-radius: 0; padding: 0; margin-bottom: 1.5rem; }
  .card > h2 { font-size: 1.15rem; padding-bottom: .25rem; border-bottom: 2px solid var(--text); }
  .badge, .notice { border: 1px solid var(--tone); }
  .scroll { overflow: visible; } .scroll table { font-size: .82rem; }
  th, td { padding: .3rem .4rem; }
  h2, h3 { break-after: avoid; }
  tr, .ledger, .calendar, .notice, .card + .card:last-of-type { break-inside: avoid; }
}
@page { margin: 15mm; }
`;
