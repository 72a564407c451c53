export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #dfe3e8; --text: #1b2430; --soft: #5b6675; --shade: #eef1f5;
  --link: #1558c0; --on-link: #fff; --good: #17703f; --warn: #8f5400; --bad: #b42318;
}
@media (prefers-color-scheme: dark) {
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
body > header nav, main { max-width: 72rem; margin: 0 auto; padding: 0 1rem; }
body > header nav { display: flex; flex-wrap: wrap; align-items: center; }
body > header a { color: #c5d2e6; padding: .8rem .7rem; border-bottom: 3px solid transparent; }
body > header a[aria-current] { color: #fff; border-color: #7db1ff; }
body > header b { color: #fff; font-size: 1.15rem; margin-right: 1rem; }
body > header span { color: #9fb0c9; margin-left: auto; font-size: .85rem; }
main { padding-block: 1.5rem 3rem; }

.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 1rem; margin-bottom: 1rem; min-width: 0; }
.columns, .tiles { display: grid; gap: 0 1rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 24rem), 1fr)); }
.tiles { grid-template-columns: repeat(auto-fit, minmax(min(45%, 13rem), 1fr)); }
.tiles .card { display: flex; flex-direction: column; }
.tiles h3 { font-size: .85rem; font-weight: 500; color: var(--soft); }
.tiles strong { font-size: 1.35rem; font-weight: 600; color: var(--tone, inherit); }
.tiles form { margin-top: auto; padding-top: .5rem; }
meter { width: 100%; }
.soft, .tiles p { color: var(--soft); font-size: .85rem; }
.empty { color: var(--soft); text-align: center; padding: 1.5rem 0; }

.good { --tone: var(--good); } .warn, .urgent { --tone: var(--warn); } .bad, .grave { --tone: var(--bad); }
.busy { --tone: var(--link); } .plain, .routine { --tone: var(--soft); }
.badge { color: var(--tone); background: color-mix(in srgb, var(--tone) 12%, transparent); border-radius: 1rem; padding: .1rem .6rem; font-size: .78rem; font-weight: 600; white-space: nowrap; }
.notice { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, var(--card)); border-radius: 8px; padding: .75rem 1rem; margin: 0 0 1rem; }
form .notice { padding: .4rem .75rem; margin: 0; font-size: .85rem; flex-basis: 100%; }
.case { border-left: 4px solid var(--tone); }
.case header { display: flex; flex-wrap: wrap; gap: .1rem .75rem; align-items: baseline; }
.case header time { margin-left: auto; }

form { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin-top: .6rem; }
input, button { font: inherit; font-size: .9rem; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: .4rem .75rem; max-width: 100%; }
input[type=text], input[type=search] { flex: 1 1 12rem; min-width: 0; }
button { cursor: pointer; font-weight: 500; border-color: var(--soft); }
button.primary { background: var(--link); border-color: var(--link); color: var(--on-link); }
button:hover { filter: brightness(.94); }
.tabs { display: flex; flex-wrap: wrap; gap: .4rem; margin: .75rem 0 1rem; }
.tabs a { border: 1px solid var(--line); background: var(--card); border-radius: 1rem; padding: .2rem .75rem; font-size: .85rem; color: inherit; }
.tabs a[aria-current] { background: var(--link); border-color: var(--link); color: var(--on-link); }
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
.timeline p { margin: 0; }

.chart svg { display: block; width: 100%; height: 8rem; border-bottom: 1px solid var(--line); }
.chart .bar { fill: var(--link); } .chart .hours { fill: var(--shade); } .chart .outage { fill: var(--bad); opacity: .3; }
.axis { display: flex; color: var(--soft); font-size: .75rem; text-align: center; } .axis span { flex: 1 1 0; min-width: 0; }

@media (max-width: 40rem) {
  .wide, body > header span { display: none; }
  body > header a { padding: .5rem .45rem; font-size: .88rem; }
  body > header b { flex-basis: 100%; padding: .5rem .45rem 0; }
  th, td { padding-inline: .35rem; }
  td { max-width: 9rem; }
  .card { padding: .75rem; }
  .case header time { margin-left: 0; }
}
`;
