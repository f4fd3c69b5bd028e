"""tileferry.explain and its report."""

import html
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tileferry
from tileferry import _triton

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "test/Inputs"
LAUNCHES = [
    json.loads(line)
    for line in (INPUTS / "ptx/launches.jsonl").read_text().splitlines()
]
HALF_SECTORS = {
    "dtype": "f32",
    "src": "register (256,8):(8,1)",
    "dst": "global 2048:1",
    "via": "ld-st",
    "width": 16,
}


class Printed:
    """Stands for a CuTe object, of which only the print is read."""

    def __init__(self, text):
        self.text = text

    def __str__(self):
        return self.text


def aligned(shape, dtype):
    raw = np.zeros(np.prod(shape) * np.dtype(dtype).itemsize + 256, np.uint8)
    return raw[-raw.ctypes.data % 256 :][: raw.size - 256].view(dtype).reshape(shape)


def test_figures_are_attributes_and_keys():
    report = tileferry.explain(**HALF_SECTORS)
    (transfer,) = report.transfers
    assert (transfer.kind, transfer.width_bytes) == ("exact", 16)
    assert transfer.global_store.per_request == {"sectors": 32, "utilization": 0.5}
    assert report["totals"]["global_store"]["sectors"] == 512
    assert report == json.loads(report.json())
    with pytest.raises(
        AttributeError, match="no shared_load here, only .*global_store"
    ):
        _ = transfer.shared_load


def test_prints_and_draws_itself():
    report = tileferry.explain(**HALF_SECTORS)
    assert "50%" in repr(report)
    assert len(report.text(pictures=True)) > len(report.text())
    page = html.unescape(
        re.fullmatch('<iframe .*srcdoc="([^"]*)".*', report._repr_html_())[1]
    )
    assert page == report.html()
    assert "<svg" in page


def test_check_is_the_gate(tmp_path):
    report = tileferry.explain(**HALF_SECTORS)
    report.check(min_width=16, min_utilization=0.5, max_conflicts=1)
    with pytest.raises(AssertionError, match="50%"):
        report.check(min_utilization=2 / 3)
    (tmp_path / "old.json").write_text(report.json())
    with pytest.raises(AssertionError, match="baseline"):
        tileferry.explain(**HALF_SECTORS | {"width": 8}).check(
            baseline=tmp_path / "old.json"
        )
    with pytest.raises(tileferry.Error, match="missing.json"):
        report.check(baseline=tmp_path / "missing.json")
    with pytest.raises(TypeError, match="give a threshold"):
        report.check()


def test_check_refuses_an_empty_baseline_and_takes_excuses():
    report = tileferry.explain(ROOT / "test/Report/Inputs/loads.yaml")
    with pytest.raises(tileferry.Error, match="baseline is empty"):
        report.check(min_width=16, baseline="")
    with pytest.raises(AssertionError, match="pinned: "):
        report.check(max_conflicts=1, excuse="chosen")
    report.check(max_conflicts=1, excuse=["chosen", "pinned"])


def test_check_warns_of_what_an_old_baseline_cannot_judge():
    inputs = ROOT / "test/Report/Inputs"
    with pytest.warns(UserWarning, match="not compared"):
        tileferry.explain(inputs / "loads.yaml").check(
            baseline=inputs / "0.1.0" / "loads.json", waive="all"
        )


def test_check_fails_a_bound_unless_it_is_waived():
    report = tileferry.explain(dtype="f32", src="global 2048:1", dst="shared 2048:1")
    with pytest.raises(AssertionError):
        report.check(min_width=16)
    report.check(min_width=16, waive=["open-split", "choice"])


def test_takes_objects_as_sides():
    split = {
        "threads": Printed("((8,16),8):((128,1),16)"),
        "tiler": (16, 64),
        "via": "ld-st",
    }
    shared = ("shared", Printed("(16,64):(64,1)"))
    array = aligned((16, 256), np.float16)
    typed = tileferry.explain(
        dtype="f16", src="global (16,64):(256,1)", dst=shared, **split
    )
    assert (
        tileferry.explain(src=array[:, :64], dst=shared, **split).totals == typed.totals
    )
    assert (
        tileferry.explain(src=array[:, 2:66], dst=shared, **split)
        .transfers[0]
        .width_bytes
        == 8
    )
    sliced = array.reshape(16, 4, 64), "(_,1,_)"
    assert (
        tileferry.explain(src=sliced, dst=shared, dtype="f16", **split).totals
        == typed.totals
    )
    with pytest.raises(tileferry.Error, match="^src: .*extent"):
        tileferry.explain(src=array[:0], dst=shared)


def test_takes_masks_but_no_misaligned_elements():
    warp = "register (32,2):(1,32)"
    report = tileferry.explain(src=aligned([64], bool), dst=warp)
    assert report.transfers[0].width_bytes == 1
    packed_field = aligned([64], "f4,i2")["f0"]
    shifted = aligned([257], "u1")[1:].view("f4")
    for array in (packed_field, shifted):
        with pytest.raises(tileferry.Error, match="not aligned to their 4 B"):
            tileferry.explain(src=array, dst=warp)


def test_a_threshold_may_be_a_fraction_that_never_ends():
    report = tileferry.explain(
        dtype="f32",
        src="global 1 o 16:1",
        dst="register (16,1):(1,0)",
        via="ld-st",
        width=4,
    )
    report.check(min_width=4.0, min_utilization=2 / 3, max_conflicts=4 / 3)
    with pytest.raises(AssertionError, match="utilization"):
        report.check(min_utilization=0.666667)


def test_takes_what_the_cute_dsl_wraps():
    tensor = Printed("Tensor<0x00007f2a00000000@gmem o (2048):(1)>")
    tensor.element_type, tensor._assumed_align = type("Float32", (), {}), 8
    report = tileferry.explain(src="register (256,8):(8,1)", dst=tensor)
    assert report.transfers[0].worst.width_bytes == 8


def test_reads_a_manifest(tmp_path):
    (tmp_path / "k.json").write_text(json.dumps({"copies": [HALF_SECTORS] * 2}))
    report = tileferry.explain(tmp_path / "k.json", target="a100")
    assert (report.target, report.totals.global_store.sectors) == ("sm_80", 1024)


@pytest.mark.parametrize("form", [Path, str, Path.read_text, Path.read_bytes])
@pytest.mark.parametrize("launch", LAUNCHES, ids=lambda launch: launch["kernel"])
def test_ptx_equals_the_counters(launch, form):
    arguments = [
        aligned([1], "f4") if value == "ptr" else value for value in launch["args"]
    ]
    source = form(INPUTS / "ptx" / launch["file"])
    totals = tileferry.explain(
        source, grid=launch["grid"], block=launch["block"], args=arguments
    ).totals
    for side, counters in launch["totals"].items():
        # A report leaves out the kinds of traffic that a kernel does not have.
        counted = totals.get(side, dict.fromkeys(counters, 0))
        assert {name: counted[name] for name in counters} == counters


GATHER = """.version 8.0
.target sm_90
.address_size 64
.entry gather(.param .u64 rows, .param .u64 data) {
  .reg .b64 %a<4>; .reg .b32 %r<3>;
  ld.param.u64 %a0, [rows]; ld.param.u64 %a1, [data]; mov.u32 %r0, %tid.x;
  mad.wide.u32 %a2, %r0, 4, %a0; ld.global.u32 %r1, [%a2];
  mad.wide.u32 %a3, %r1, 4, %a1; st.global.u32 [%a3], %r0;
  ret;
}"""


def test_contents_decide_addresses():
    rows = aligned([33], "i4")[1:]
    rows[:] = 4 * np.arange(32)
    arguments = {"rows": tileferry.contents(rows), "data": aligned([128], "i4")}
    totals = tileferry.explain(GATHER, grid=1, block=32, args=arguments).totals
    assert (totals.kind, totals.global_load.sectors, totals.global_store.sectors) == (
        "exact",
        5,
        16,
    )
    with pytest.raises(ValueError, match="contiguous"):
        tileferry.contents(rows[::2])
    with pytest.raises(TypeError, match="of numbers"):
        tileferry.contents(rows.astype(object))
    with pytest.raises(tileferry.Error, match="no given buffer"):
        tileferry.explain(GATHER, grid=1, block=32, args="ptr$0,ptr")


@pytest.fixture
def triton_add():
    """As much of a CompiledKernel as is read. `pair` has a constant and a run-time entry."""
    names = ["x", "y", "BLOCK", "out", "n", "pair"]
    source = SimpleNamespace(
        fn=SimpleNamespace(arg_names=names), constants={(2,): 1024, (5, 0): 1}
    )
    files = {"t_add.ptx": INPUTS / "ptx/triton_add_odd.ptx"}
    return SimpleNamespace(name="t_add", src=source, metadata_group=files)


def test_takes_a_triton_launch_as_written(triton_add):
    x = aligned([1], "f4")
    rest = {"out": x, "n": 5001, "pair": (1, x, x)}

    def grid(meta):
        return (-(-meta["n"] // meta["BLOCK"]),)

    for arguments in ([x, x, 1024, *rest.values()], {"x": x, "y": x, **rest}):
        totals = tileferry.explain(triton_add, grid=grid, args=arguments).totals
        assert totals.global_load.sectors == 5008
    with pytest.raises(tileferry.Error, match="compiled for BLOCK=1024, not 512"):
        tileferry.explain(triton_add, grid=5, args=[x, x, 512, *rest.values()])
    with pytest.raises(tileferry.Error, match="args lacks out, n, pair of t_add"):
        tileferry.explain(triton_add, grid=5, args=[x, x])


def test_spreads_a_tensor_descriptor(triton_add):
    x = aligned([1], "f4")
    descriptor = SimpleNamespace(
        base=x, shape=[64, 32], strides=[32, 1], block_shape=[8, 8], padding="zero"
    )
    layout = [64, 32, 32, 1]
    for maps, expected in [([{}], ["?", *layout]), ([], [x, *layout, False, *layout])]:
        triton_add.metadata = SimpleNamespace(tensordesc_meta=maps)
        assert _triton.run_time_arguments(triton_add, {"x": descriptor}) == expected


def test_reports_have_repairs():
    layouts = tileferry.explain(**HALF_SECTORS)
    assert layouts.transfers[0].repairs[0].after.global_store.total.sectors == 256
    ptx = tileferry.explain(
        INPUTS / "ptx/transpose_tiled.ptx", grid=1, block=(32, 8), args="ptr,ptr,128"
    )
    assert any(transfer.get("repairs") for transfer in ptx.transfers)


def test_bad_input_names_its_cause():
    with pytest.raises(tileferry.Error, match="^dst: "):
        tileferry.explain(**HALF_SECTORS | {"dst": "global (4:"})
    with pytest.raises(tileferry.Error, match="^grid: "):
        tileferry.explain(GATHER, grid=(1, 2, 3, 4))
    with pytest.raises(tileferry.Error, match="cannot read missing.ptx"):
        tileferry.explain("missing.ptx", grid=1)
    with pytest.raises(TypeError, match="a copy takes no grid="):
        tileferry.explain(**HALF_SECTORS, grid=1)
    with pytest.raises(TypeError, match="not function"):
        tileferry.explain(aligned, grid=1)


def test_takes_gluons_layouts():
    def layout(kind, **fields):
        module = "triton.experimental.gluon.language._layouts"
        return type(kind, (SimpleNamespace,), {"__module__": module})(**fields)

    blocked = layout(
        "BlockedLayout",
        size_per_thread=[1, 1],
        threads_per_warp=[1, 32],
        warps_per_cta=[1, 4],
        order=[1, 0],
        cga_layout=[],
    )
    columns = {"dtype": "f32", "src": "global (16,128):(1,4096)", "target": "sm_100"}
    load = tileferry.explain(**columns, dst=blocked).transfers[0]
    assert (load.width_bytes, load.global_load.per_request.utilization) == (16, 0.5)
    row = layout("SliceLayout", dim=0, parent=blocked)
    report = tileferry.explain(dtype="f32", src="global 128:1", dst=row)
    assert report.transfers[0].width_bytes == 4
    blocked.cga_layout = [[0, 1]]
    with pytest.raises(tileferry.Error, match="spans a cluster"):
        tileferry.explain(**columns, dst=blocked)
