#pragma once

namespace tw::analysis {

/// The policy makes a browser refuse scripts and every request, whatever the page might come to hold.
inline constexpr const char* reportHead = R"(<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --page: #f3f4f7; --surface: #fff; --line: #d9dde4; --text: #1b2230; --muted: #5f6979;
  --accent: #1f63d6; --wash: #e2ecfd; --failure: #b45309; --teal: #0e9aa7; --violet: #b3509b; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #181b21; --surface: #21252d; --line: #383e4a; --text: #e6e9ef; --muted: #9ba4b4;
    --accent: #6ba5ff; --wash: #283853; --failure: #f5a742; --teal: #5fe0d0; --violet: #e79ad2; }
}
body { margin: 0 auto; padding: 24px; max-width: 1100px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 30px 0 10px; font-size: 18px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
.note, .legend, th, dt { color: var(--muted); font-weight: normal; }
.note, .legend { margin: 4px 0; font-size: 13px; }
.card, details, .tiles div { background: var(--surface); border: 1px solid var(--line); border-radius: 8px; }
.card { padding: 8px 14px; overflow-x: auto; }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; margin: 18px 0 6px; }
.tiles div { flex: 1 1 130px; padding: 10px 14px; }
dd { margin: 0; font-size: 21px; font-weight: 600; }
details { margin: 10px 0; padding: 10px 14px; }
summary { cursor: pointer; font-weight: 600; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 8px; text-align: left; vertical-align: top; border-top: 1px solid var(--line); }
th { border-top: none; }
th, code { white-space: nowrap; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.changed td { background: var(--wash); }
.figures { display: flex; flex-wrap: wrap; gap: 0 28px; scroll-margin-top: 50px; }
.card.figures { justify-content: center; }
figure { flex: 1 1 420px; max-width: 640px; margin: 14px 0 4px; break-inside: avoid; }
figcaption { font-weight: 600; margin-bottom: 4px; }
figure > svg { display: block; width: 100%; }
.legend span { display: inline-block; margin-right: 14px; }
.legend svg { width: 18px; height: 12px; margin-right: 4px; }
text { font-size: 11px; fill: var(--muted); }
path { fill: none; stroke: currentColor; }
.grid { color: var(--line); }
.accent { color: var(--accent); } .failure { color: var(--failure); } .teal { color: var(--teal); }
.violet { color: var(--violet); } .text { color: var(--text); } .muted { color: var(--muted); }
.dots { stroke-width: 4.5; stroke-linecap: round; opacity: .7; }
.rings, .crosses { stroke-width: 1.5; pointer-events: all; }
.line { stroke-width: 2; }
.dashed { stroke-dasharray: 5 3; }
.bars { fill: currentColor; stroke: none; }
.bars.muted { opacity: .45; }
@media print { body { background: none; } }
</style>
)";

} // namespace tw::analysis
