"""The report's style sheet."""

STYLE = """
:root { --ink: #1f2730; --faint: #56616d; --rule: #dde2e7; --tint: #f4f6f8; --accent: #0072b2; }
* { box-sizing: border-box; }
body {
  max-width: 66rem; margin: 0 auto; padding: 2.5rem clamp(1rem, 4vw, 2rem);
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  color: var(--ink); background: white; overflow-wrap: anywhere;
}
h1 { margin: 0; font-size: clamp(1.5rem, 5vw, 2.1rem); line-height: 1.2; }
h2 { margin: 2.4rem 0 .8rem; padding-bottom: .3rem; font-size: 1.3rem;
     border-bottom: 1px solid var(--rule); }
h3 { margin: 1.5rem 0 .4rem; font-size: 1rem; }
p { max-width: 48rem; margin: .7rem 0; }
header p { margin: .2rem 0; color: var(--faint); }
.lead { font-size: 1.12rem; }
.faint, figcaption { color: var(--faint); font-size: .875rem; }
.caution { padding: .5rem .9rem; border-left: 4px solid #e69f00; background: #fff7e6; }
code, pre, dt, td.text { font-family: ui-monospace, Menlo, Consolas, monospace; }
code { font-size: .92em; }
p:empty { display: none; }
pre { padding: .8rem 1rem; border-radius: 6px; background: var(--tint); font-size: .875rem;
      white-space: pre-wrap; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .7rem;
         margin: 1.2rem 0; }
.tiles div { padding: .7rem .9rem; border-radius: 6px; background: var(--tint);
             color: var(--faint); font-size: .875rem; line-height: 1.35; }
.tiles b { display: block; color: var(--accent); font-size: 1.45rem; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr));
           gap: 0 2rem; }
figure { margin: .8rem 0; }
figcaption { max-width: 34rem; margin-top: .4rem; }
img { display: block; max-width: 100%; }
.scroll { overflow-x: auto; margin: .5rem 0; }
table { width: 100%; border-collapse: collapse; font-size: .875rem;
        font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; text-align: right; white-space: nowrap; background: white; }
th { border-bottom: 2px solid var(--rule); color: var(--faint); font-weight: 600; }
tbody tr:nth-child(even) td { background: var(--tint); }
.text { max-width: 24rem; overflow: hidden; text-align: left; text-overflow: ellipsis; }
dl { display: grid; grid-template-columns: fit-content(45%) 1fr; gap: .25rem 1.2rem;
     align-items: baseline; align-content: start; font-size: .875rem; }
dt { color: var(--faint); }
dd { margin: 0; }
details { margin: .8rem 0; }
summary { color: var(--accent); cursor: pointer; }
@media (max-width: 30rem) {
  dl { display: block; }
  dd { margin: 0 0 .5rem 1rem; }
}
@media print {
  body { padding: 0; }
  figure, tr, .tiles { break-inside: avoid; }
  h2, h3 { break-after: avoid; }
  table { font-size: .7rem; }
}
"""
