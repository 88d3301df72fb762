"""The memory report: one HTML page that needs nothing else.

A chart is drawn in steps and bytes, and the browser stretches it. Whatever has a `data-tip` shows
that text on hover.
"""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

from conversion import Op, pluralize
from dialects.bufferization.optimize.offsets import Request, assign_offsets
from dialects.bufferization.reports.explanations import Copy, explain_copies, summary_of
from dialects.bufferization.reports.lifetimes import Kind, Lifetime, MemoryMap, memory_maps
from dialects.bufferization.reports.sizes import in_units

_HEIGHT = 1000
"""Of a chart, in its own units. Browsers draw badly with numbers as large as bytes get."""

_KINDS: dict[Kind, str] = {
    "packed": "packed buffer",
    "pooled": "pooled buffer",
    "arena": "shared allocation",
    "workspace": "workspace",
    "heap": "heap buffer",
    "returned": "returned buffer",
    "stack": "stack buffer",
}


def _tag(name: str, *children: str, **attributes: object) -> str:
    """An element. Its attributes are escaped here; text among the children must have been."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(pairs)}>{''.join(children)}</{name}>"


def _text(name: str, text: str, **attributes: object) -> str:
    return _tag(name, escape(text), **attributes)


def _tip(heading: str, op: Op) -> str:
    at, (line, _) = op.origin.position, op.origin.excerpt()
    place = op.origin.in_frontend
    lines = [heading, f"{at.line}: {line.strip()}"] if at else [heading]
    return "\n".join([*lines, f"from {place.file}:{place.line}"] if place else lines)


def _offsets(buffers: Sequence[Lifetime]) -> dict[Lifetime, int]:
    """Packed buffers lie where the program puts them. Allocations are stacked, just to be seen."""
    whole = [buffer for buffer in buffers if buffer.arena is None]
    requests = [Request(buffer.size.bytes, buffer.first, buffer.last) for buffer in whole]
    offsets = dict(zip(whole, assign_offsets(requests), strict=True))
    return offsets | {b: offsets[b.arena] + b.offset for b in buffers if b.arena is not None}


class _Chart:
    def __init__(self, steps: int, top: int, unit: str) -> None:
        self.steps, self.top, self.unit = steps, max(top, 1), unit

    def y(self, size: int) -> float:
        return round(_HEIGHT * (1 - size / self.top), 2)

    def box(self, first: int, last: int, low: int, high: int, class_: str, tip: str) -> str:
        place = {"x": first, "width": last + 1 - first, "y": self.y(high)}
        height = round(self.y(low) - self.y(high), 2)
        return _tag("rect", **place, height=height, class_=class_, data_tip=tip)

    def curve(self, sizes: Sequence[int], class_: str) -> str:
        stairs = "".join(f"V{self.y(size)}h1" for size in sizes)
        return _tag("path", d=f"M0 {_HEIGHT}{stairs}V{_HEIGHT}", class_=class_)

    def framed(self, class_: str, *shapes: str) -> str:
        labels = (_text("span", in_units(size)) for size in (self.top, self.top // 2, 0))
        box = f"0 0 {self.steps} {_HEIGHT}"
        drawing = _tag("svg", *shapes, viewBox=box, preserveAspectRatio="none")
        axis = _tag("div", *labels, class_="axis", title=self.unit)
        return _tag("div", axis, drawing, class_=f"chart {class_}")


def _bars(map_: MemoryMap) -> str:
    offsets = _offsets(map_.buffers)
    top = max(offset + buffer.size.bytes for buffer, offset in offsets.items())
    chart, bars = _Chart(len(map_.steps), top, "offset"), []
    for buffer, offset in offsets.items():
        heading = f"{_KINDS[buffer.kind]} of {buffer.size}: {buffer.buffer.type}"
        heading += f", at offset {buffer.offset}" if buffer.kind == "packed" else ""
        class_ = buffer.kind + " dynamic" * (not buffer.size.is_exact)
        high, tip = offset + buffer.size.bytes, _tip(heading, buffer.op)
        bars.append(chart.box(buffer.first, buffer.last, offset, high, class_, tip))
    return chart.framed("bars", *bars)


def _curves(map_: MemoryMap) -> str:
    live, allocated = map_.live_bytes, map_.allocated_bytes
    chart = _Chart(len(map_.steps), max(*allocated, *live), "bytes")
    shapes = [chart.curve(allocated, "allocated"), chart.curve(live, "live")]
    peak = live.index(max(live))
    for step, op in enumerate(map_.steps):
        heading = f"{in_units(live[step])} live, {in_units(allocated[step])} allocated"
        class_, tip = "peak" if step == peak else "step", _tip(f"'{op.name}': {heading}", op)
        shapes.append(chart.box(step, step, 0, chart.top, class_, tip))
    return chart.framed("curves", *shapes)


def _copy_marks(map_: MemoryMap, copies: Sequence[Copy]) -> str:
    steps = {op: (step + 0.5) / len(map_.steps) for step, op in enumerate(map_.steps)}
    marks = (
        _text("b", "▼", style=f"left:{steps[copy.op]:.3%}", data_tip=copy.remark) for copy in copies
    )
    return _tag("div", *marks, class_="marks")


def _legend(map_: MemoryMap, has_copies: bool) -> Iterator[str]:
    kinds = {buffer.kind for buffer in map_.buffers}
    entries: dict[str, str] = {kind: name for kind, name in _KINDS.items() if kind in kinds}
    if not all(buffer.size.is_exact for buffer in map_.buffers):
        entries["dynamic"] = "dynamic size, with each ? counted as 1"
    if map_.buffers:
        entries |= {"live": "live bytes", "allocated": "allocated bytes", "peak": "peak"}
    for class_, name in entries.items():
        swatch = _tag("svg", _tag("rect", width="100%", height="100%", class_=class_))
        yield _tag("li", swatch, escape(name))
    if has_copies:
        yield _tag("li", _text("b", "▼"), "copy")


def _facts(map_: MemoryMap) -> Iterator[str]:
    holders = {buffer.arena for buffer in map_.buffers}
    buffers = sum(buffer not in holders for buffer in map_.buffers)
    workspaces = [buffer for buffer in map_.buffers if buffer.kind == "workspace"]
    allocations = sum(buffer.arena is None for buffer in map_.buffers) - len(workspaces)
    places = [
        pluralize(allocations, "allocation"),
        *(f"a workspace of {w.size}" for w in workspaces),
    ]
    yield f"{pluralize(buffers, 'buffer')} in {' and '.join(places)}"
    if map_.buffers:
        live, allocated = (in_units(max(b)) for b in (map_.live_bytes, map_.allocated_bytes))
        yield f"peak: {live} live, {allocated} allocated"


def _section(map_: MemoryMap) -> str:
    copies, drawing = explain_copies(map_.function), []
    if map_.buffers or copies:
        charts = [_bars(map_), _curves(map_)] if map_.buffers else []
        wide = _tag("div", _copy_marks(map_, copies), *charts, class_="wide")
        legend = _tag("ul", *_legend(map_, bool(copies)), class_="legend")
        drawing = [_tag("div", wide, class_="scroll"), legend]
    remarks = (
        _tag("details", _text("summary", first), _text("pre", rest))
        for first, _, rest in (str(copy.remark).partition("\n") for copy in copies)
    )
    heading = _text("h2", f"@{map_.function.symbol}")
    line = _text("p", " · ".join([*_facts(map_), summary_of(copies)]))
    return _tag("section", heading, line, *drawing, *remarks)


def memory_report(root: Op) -> str:
    """The page for a bufferized program."""
    position = root.origin.position
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    sections = "\n".join(map(_section, memory_maps(root)))
    title = f"Memory of {position.file}" if position else "Memory"
    return Template(template).substitute(title=escape(title), sections=sections)
