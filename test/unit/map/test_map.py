"""What `ptopy map` says, as text and as a page."""

import re
from html.parser import HTMLParser

import pytest
from paths import EXAMPLES
from timed_kernels import EXP, LOAD, STORE, command, kernel, line_of, profiled

ABS = EXP.replace("texp", "tabs")  # quicker than its load


@pytest.fixture
def mapped(tmp_path, capsys):
    """The lines of the map of a text, with single spaces."""

    def run(text, *flags):
        (tmp_path / "k.mlir").write_text(text)
        assert command("map", tmp_path / "k.mlir", *flags) == 0
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def test_a_mixed_kernel_shows_scopes_copies_memory_and_fifos(mapped):
    text = (EXAMPLES / "matmul_relu.mlir").read_text()
    lines = mapped(text)
    product = next(n for n, line in enumerate(text.splitlines(), 1) if "pto.tmatmul" in line)
    for expected in (
        r"\d+ @multiply on cube",
        r"\d+ for %row, 4 trips",
        rf"{product} tmatmul M {4 * (21 + 2 * 4 * 4)}",
        r"gm MTE2 32 KiB MTE2 24 KiB",
        r"acc FIX 32 KiB ·",
        r"acc 8 KiB 128 KiB 6% █ %product \(8 KiB\)",
        r"\d+ @activate cube → vector 2 of 8 KiB through GM 0-1",
        r"cross-core 0-1 16",
        r"Busiest pipe: FIX of cube, busy for \d+% of the run",
    ):
        assert any(re.fullmatch(expected, line) for line in lines), expected


def three_rings(slots):
    """Each tile is loaded and then read by V, so each needs a ring from V back to MTE2."""
    steps = [(LOAD.replace("%a", f"%{t}"), EXP.replace("%a", f"%{t}").replace("%b", f"%{t}")) for t in "abc"]
    return kernel(*(line for step in steps for line in step), trips=8, slots=slots, tiles="abc")


def test_rings_show_their_bases_and_how_they_grow(mapped):
    lines = mapped(three_rings(2), "--ring-depths", "1,2,3")
    assert "@k V → MTE2 0-5 8 6 2@0 2@2 2@4" in lines
    assert "@k V → MTE2 8 3 6 9 (3 spill)" in lines


@pytest.mark.parametrize(("arch", "outcome"), [("a3", "no free event id"), ("a5", "spills to lock")])
def test_a_ring_with_no_room_is_located(mapped, arch, outcome):
    text = three_rings(3)
    lines = mapped(text, "--pto-arch", arch)
    spilled = line_of(text, LOAD.replace("%a", "%c"))
    assert any(line.endswith(f" 3@0 3@3 3 at line {spilled}") for line in lines)
    assert any(line.startswith(f"{spilled} pto.tload") and outcome in line for line in lines)


def test_the_advice_has_been_timed(mapped):
    text = kernel(LOAD, EXP, STORE, trips=8)
    before, after = profiled(text).cycles, profiled(text, optimize=True).cycles
    assert after < 0.7 * before
    assert mapped(text)[-1].startswith(f"Next step: Compile with --optimize. That takes {after:,} cycles")
    lines = mapped(text, "--optimize")
    assert f"Modelled time: {after:,} cycles" in lines
    assert any(line.startswith(f"Before --optimize: {before:,} cycles") for line in lines)
    assert any("slots for 2 tiles in vec" in line for line in lines)


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        (kernel(LOAD, EXP, STORE), "Next step: None of the changes"),
        (
            kernel(LOAD, EXP, STORE, trips=8).replace("16", "96"),
            "A loop keeps one slot for each tile: vec has no room",
        ),
        (kernel(LOAD.replace("%from", "%first"), ABS, trips=64, slots=6), "loads bytes again"),
        (kernel(LOAD, *[EXP] * 8, STORE, trips=32, slots=2), "Its work: pto.texp at line"),
        (
            kernel(LOAD, EXP, STORE, "pto.barrier <PIPE_ALL>", trips=8, slots=2),
            "Remove the full barrier at line",
        ),
        (kernel(LOAD, trips=0), "Next step: Give arguments"),
    ],
    ids=lambda value: value[:20] if "\n" not in value else "",
)
def test_the_findings_follow_from_the_run(mapped, text, finding):
    assert any(finding in line for line in mapped(text))


def test_scalars_that_are_not_given_are_owned_up_to(mapped):
    text = (EXAMPLES / "traced_exp.mlir").read_text()
    assert "This run: assumes %rows = 0 and leaves out 3 tile ops" in mapped(text)
    assert not any(line.startswith("This run") for line in mapped(text, "rows=32"))


def test_a_run_that_lacks_its_trips_gives_no_tuning_advice(mapped):
    text = (EXAMPLES / "traced_exp.mlir").read_text()
    text = text.replace("  scf.for", "  pto.texp ins(%loaded : !tile) outs(%result : !tile)\n  scf.for")
    assert mapped(text)[-1].startswith("Next step: Give arguments")


def test_a_kernel_that_cannot_run_is_still_mapped(mapped):
    text = kernel(LOAD, "func.call @elsewhere() : () -> ()") + "func.func private @elsewhere()\n"
    lines = mapped(text)
    assert any(line.startswith("Not timed:") and "has no body" in line for line in lines)
    assert any(line.startswith("vec 32 KiB 192 KiB") for line in lines)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ring-depths", "1,0"], "--ring-depths expects numbers"),
        (["--ring-depths", ""], "--ring-depths expects numbers"),
        (["cols=1"], "has no parameter %cols"),
        (["--html", EXAMPLES / "no folder/page.html"], "cannot write the output"),
    ],
)
def test_mistakes_are_errors(flags, message, capsys):
    assert command("map", EXAMPLES / "traced_exp.mlir", *flags) == 1
    assert message in capsys.readouterr().err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def boxes(self, style):
        return [each for _, each in self.tags if each.get("class", "").replace(" thin", "") == f"box {style}"]


def page_of(tmp_path, text):
    (tmp_path / "k.mlir").write_text(text)
    assert command("map", tmp_path / "k.mlir", "--html", tmp_path / "k.html") == 0
    return Page((tmp_path / "k.html").read_text(encoding="utf-8"))


def test_the_page_draws_each_op_and_each_access(tmp_path):
    page = page_of(tmp_path, kernel(LOAD, EXP, STORE, trips=4, slots=2))
    loads, writes = page.boxes("MTE2"), page.boxes("MTE2 writes")
    assert [box["x"] for box in loads] == [box["x"] for box in writes]
    heights = [box["y"] for box in writes]
    assert len(heights) == 4 and heights[:2] == heights[2:] and heights[0] != heights[1]


def test_names_stay_text_and_nothing_is_fetched(tmp_path, mapped):
    name = "</svg><img src=x>[red]&amp;"
    markers = [f'pto.trace_marker {kind} "{name}" {{lane = "{name}"}}' for kind in ("begin", "end")]
    text = kernel(markers[0], LOAD, markers[1], name=f'"{name}\\1b[2J"')
    page = page_of(tmp_path, text)
    assert sum(name in each for each in page.texts) >= 4
    assert not any(tag == "img" or {"src", "href"} & attributes.keys() for tag, attributes in page.tags)
    assert mapped(text)[0].startswith(f"@{name}?[2J ")


def test_a_fifo_that_holds_up_its_producer_gets_more_slots(mapped):
    text = (EXAMPLES / "matmul_relu.mlir").read_text()
    lines = mapped(text.replace("slot_num = 2", "slot_num = 1"))
    assert lines[-1].startswith("Next step: Double each FIFO's slot_num")
