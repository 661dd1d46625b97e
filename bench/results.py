"""Writes a side-by-side run as JSON, a Markdown table and an SVG chart."""

import json
from html import escape
from pathlib import Path
from typing import Any

from compare import Row

HEADINGS = {"relay": "One relay", "conspiracy": "A conspiracy of three", "workflow": "A workflow of 20 steps"}

STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1c1d24 }
.heading { font-size: 15px; font-weight: 600 } .soft { fill: #5f616d } .ours { font-weight: 600 }
.paper { fill: #fff } .bar { fill: #b4b6c2 } .bar.ours { fill: #4a3fb5 }
@media (prefers-color-scheme: dark) {
  text { fill: #e9e8ee } .soft { fill: #a3a5b3 } .paper { fill: #14151a } .bar { fill: #565968 } .bar.ours { fill: #a79fff }
}
"""


def write(run: dict[str, Any], folder: Path) -> None:
    text = table(run)
    print(text)
    (folder / "compare.json").write_text(json.dumps(run, indent=2) + "\n")
    (folder / "compare.md").write_text(text)
    (folder / "compare.svg").write_text(chart(run))
    print(f"Wrote compare.json, compare.md and compare.svg in {folder}")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 or value == 0 else f"{value:.1f}"


def table(run: dict[str, Any]) -> str:
    lines = []
    for work in dict.fromkeys(row["work"] for row in run["rows"]):
        cells = [[HEADINGS[work], "Model calls", "Added time", f"Runs a second, {run['at_once']} at once", "Peak memory"]]
        for row in (row for row in run["rows"] if row["work"] == work):
            memory = "" if row["system"] == "floor" else f"{figure(row['peak_mb'])} MB"
            cells.append([row["title"], f"{row['calls']:.3g}", f"{figure(row['added_ms'])} ms", figure(row["per_second"]), memory])
        widths = [max(map(len, column)) for column in zip(*cells)]
        cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines += ["| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |" for row in cells]
        lines.append("")
    versions = "".join(f", {pin}" for pins in run["versions"].values() for pin in pins)
    return "\n".join([*lines, f"{run['machine']}{versions}.", ""])


def chart(run: dict[str, Any]) -> str:
    """Draws bars from zero on linear scales, one scale for each panel."""
    panels = [
        ("added_ms", "Added ms (less is better)"),
        ("per_second", f"Runs a second, {run['at_once']} at once"),
        ("peak_mb", "Peak MB (less is better)"),
    ]
    labels, panel, longest, step = 225, 220, 155, 24
    shapes, y = [], 30
    for work in dict.fromkeys(row["work"] for row in run["rows"]):
        rows: list[Row] = [row for row in run["rows"] if row["work"] == work and row["system"] != "floor"]
        shapes.append(f'<text class="heading" x="16" y="{y}">{HEADINGS[work]}</text>')
        shapes += [f'<text class="soft" x="{labels + i * panel}" y="{y}">{title}</text>' for i, (_, title) in enumerate(panels)]
        for row in rows:
            y += step
            ours = "ours" if row["system"] == "crows" else "peer"
            shapes.append(f'<text class="{ours}" x="16" y="{y}">{escape(row["title"])}</text>')
            for i, (key, _) in enumerate(panels):
                x, width = labels + i * panel, max(1, longest * row[key] / max(other[key] for other in rows))
                shapes.append(f'<rect class="bar {ours}" x="{x}" y="{y - 12}" width="{width:.1f}" height="15"/>')
                shapes.append(f'<text class="{ours}" x="{x + width + 6:.1f}" y="{y}">{figure(row[key])}</text>')
        y += 2 * step
    size = f"{labels + len(panels) * panel} {y - step}"
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" role="img">',
        "<title>Crows beside its peers: added time, runs a second and peak memory</title>",
        f"<style>{STYLE}</style>",
        '<rect class="paper" width="100%" height="100%" rx="10"/>',
        *shapes,
        "</svg>\n",
    ])
