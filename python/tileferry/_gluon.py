"""Gluon's layout objects, as the encodings that Triton prints for them."""

from typing import Any

# For each class: its encoding, and the encoding's key for each attribute.
ENCODINGS = {
    "BlockedLayout": (
        "blocked",
        {
            "size_per_thread": "sizePerThread",
            "threads_per_warp": "threadsPerWarp",
            "warps_per_cta": "warpsPerCTA",
            "order": "order",
        },
    ),
    "SliceLayout": ("slice", {"dim": "dim", "parent": "parent"}),
    "DistributedLinearLayout": (
        "linear",
        {"reg_bases": "register", "lane_bases": "lane", "warp_bases": "warp"},
    ),
    "DotOperandLayout": (
        "dot_op",
        {"operand_index": "opIdx", "parent": "parent", "k_width": "kWidth"},
    ),
    "NVMMADistributedLayout": (
        "nvidia_mma",
        {"warps_per_cta": "warpsPerCTA", "instr_shape": "instrShape"},
    ),
    "NVMMASharedLayout": (
        "nvmma_shared",
        {
            "swizzle_byte_width": "swizzlingByteWidth",
            "element_bitwidth": "elementBitWidth",
            "rank": "rank",
            "transposed": "transposed",
            "fp4_padded": "fp4Padded",
        },
    ),
    "SwizzledSharedLayout": (
        "swizzled_shared",
        {
            "vec": "vec",
            "per_phase": "perPhase",
            "max_phase": "maxPhase",
            "order": "order",
        },
    ),
    "PaddedSharedLayout": ("padded_shared", {"offset_bases": "offset"}),
    "SharedLinearLayout": ("shared_linear", {"offset_bases": "offset"}),
}
# These say how a layout spans a cluster, which tf-explain must see to refuse it.
CLUSTER_KEYS = {
    "cga_layout": "CGALayout",
    "block_bases": "block",
    "ctas_per_cga": "CTAsPerCGA",
}


def _unwrap(value: Any) -> Any:
    return value.value if type(value).__name__ == "constexpr" else value


def _field(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_field, value)) + "]"
    return encoding(value) or str(_unwrap(value)).lower()


def encoding(layout: Any) -> str | None:
    """None for any other object."""
    layout = _unwrap(layout)
    kind = type(layout)
    if ".gluon." not in kind.__module__ or kind.__name__ not in ENCODINGS:
        return None
    name, keys = ENCODINGS[kind.__name__]
    fields = {key: getattr(layout, attribute) for attribute, key in keys.items()}
    for attribute, key in CLUSTER_KEYS.items():
        if value := getattr(layout, attribute, None):
            fields[key] = value
    if hasattr(layout, "version"):
        fields["versionMajor"] = layout.version[0]
    paddings = [
        f"{interval}:+{pad}"
        for interval, pad in getattr(layout, "interval_padding_pairs", ())
    ]
    body = ", ".join(f"{key} = {_field(value)}" for key, value in fields.items())
    return f"#ttg.{name}<{_field(paddings) if paddings else ''}{{{body}}}>"
