"""Which op a call of torch is. One that only equals a few ops, as relu does, is none of them."""

import re
from typing import Any

from fuzzspec.ops import ARRAY_API_NAMES, OPS
from fuzzspec.recording import reading
from fuzzspec.recording.reading import SHARED, NoOp, Reader, Reading, gathered
from fuzzspec.recording.trace import SeenCall, Tensor
from fuzzspec.targets.torch_spelling import FUNCTIONS, PAD_MODES, TorchSpelling

SYNONYMS = {
    **{x: op for x, op in ARRAY_API_NAMES.items() if OPS[op].family == "elementwise"},
    **{function.name.rpartition(".")[2]: op for op, function in FUNCTIONS.items()},
    **dict.fromkeys(["mm", "bmm", "mv"], "matmul"),
    **dict.fromkeys(["truediv", "true_divide"], "divide"),
    "mul": "multiply",
    "sub": "subtract",
    "neg": "negative",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "absolute": "abs",
    "sgn": "sign",
    "fix": "trunc",
    "ger": "outer",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "movedim": "moveaxis",
    "lshift": "left_shift",
    "rshift": "right_shift",
    "contiguous": "copy",
}
KEYWORDS = {
    **{theirs: ours for ours, theirs in TorchSpelling.keyword_names.items()},
    **{
        x: ours.lower() for f in FUNCTIONS.values() for ours, x in f.keywords.items() if x != "dims"
    },
}
# These say where a tensor is, and not what it holds.
IGNORED = ("_stacklevel", "device", "requires_grad", "memory_format", "non_blocking")
CASTS = "to type type_as float double half bfloat16 long int short char byte bool".split()
_OPERATOR = re.compile(r"__(r(?!shift)|i(?!nvert))?([a-z]+)__")


def _with_ddof(op: str, results: tuple[int, ...] = (0,)) -> Reader:
    def read(_: SeenCall, x: Tensor, *args: Any, **keywords: Any) -> Reading:
        names = (
            ["unbiased"] if args and isinstance(args[0], bool) else ["axis", "unbiased", "keepdims"]
        )
        keywords |= dict(zip(names, args, strict=False))
        ddof = keywords.pop("ddof", int(keywords.pop("unbiased", True)))
        return Reading(op, [x], {**keywords, "ddof": ddof}, results=results)

    return read


def _extreme(op: str) -> Reader:
    def read(_: SeenCall, *args: Any, **keywords: Any) -> Reading:
        of_two = isinstance([*args, *keywords.values(), None][1], Tensor)
        return Reading(op + "imum" * of_two, args, keywords)

    return read


def _divided(_: SeenCall, x: Any, other: Any, rounding_mode: str | None = None) -> Reading:
    if rounding_mode == "trunc":
        raise NoOp('rounding_mode="trunc"')
    return Reading("floor_divide" if rounding_mode else "divide", [x, other])


def _padded(_: SeenCall, x: Tensor, pad: Any, mode: str = "constant", value: Any = None) -> Reading:
    pairs = [*zip(pad[::2], pad[1::2], strict=True), *[(0, 0)] * x.array.ndim][: x.array.ndim]
    modes = {theirs: ours for ours, theirs in PAD_MODES.items()}
    return Reading("pad", [x, pairs[::-1], modes.get(mode, mode), value or 0])


def _where(call: SeenCall, *args: Any, **keywords: Any) -> Reading:
    args = (*args, *keywords.values())
    return Reading("where", [args[1], args[0], args[2]] if call.via else args)


def _sorting(op: str) -> Reader:
    def read(
        _: SeenCall, x: Tensor, axis: int = -1, descending: bool = False, **rest: Any
    ) -> Reading:
        if descending:
            raise NoOp("descending=True")
        return Reading(op, [x, axis], rest)

    return read


def _searched(_: SeenCall, *args: Any, right: bool = False, side: str = "left") -> Reading:
    return Reading("searchsorted", args, {"side": "right" if right else side})


def _part(call: SeenCall, x: Tensor, axis: int, start: int, length: int | None = None) -> Reading:
    start %= max(x.array.shape[axis], 1)
    part = start if length is None else slice(start, start + length)
    return reading.got(call, x, (*[slice(None)] * (axis % x.array.ndim), part))


def _put(call: SeenCall, x: Tensor, indices: Any, values: Any, accumulate: bool = False) -> Reading:
    key = tuple(slice(None) if index is None else index for index in indices)
    found = reading.written("add_at" if accumulate else "setitem")(call, x, key, values)
    found.into = None  # Its name says whether it works in place.
    return found


def _unique(_: SeenCall, x: Tensor, sorted: bool = True, **more: Any) -> Reading:
    return Reading("unique", [x], {key: value for key, value in more.items() if value is not False})


def _normed(
    call: SeenCall, x: Tensor, p: Any = None, axis: Any = None, *rest: Any, **more: Any
) -> Reading:
    """But for `linalg.norm`, several axes are one long vector, where NumPy sees a matrix."""
    p, axes = more.pop("ord", p), x.array.ndim if axis is None else len(gathered([axis]))
    if call.name != "linalg_norm" and (axes != 1 or p == "fro"):
        if p not in (None, 2, "fro") or (axis is not None and axes > 2):
            raise NoOp("this order over several axes")
        p = None
    return reading.normed(call, x, p, axis, *rest, **more)


def _made(op: str) -> Reader:
    def read(call: SeenCall, *args: Any, **keywords: Any) -> Reading:
        if op == "arange":
            args = (*[0] * (len(args) == 1 and "stop" not in keywords), *args)
            keywords = {"step": 1} | keywords if len(args) < 3 else keywords
        return Reading(op, args, {**keywords, "dtype": reading.first_result(call).dtype})

    return read


READERS: dict[str, Reader] = {
    **SHARED,
    **dict.fromkeys(["view", "view_as", "reshape_as", "unflatten"], reading.reshaped),
    **dict.fromkeys(["expand", "expand_as"], reading.broadcast),
    **dict.fromkeys(["permute", "t"], reading.permuted),
    **dict.fromkeys(["transpose", "swapdims"], reading.swapped),
    **dict.fromkeys(["copy", "zero"], reading.filled),
    **dict.fromkeys(["narrow", "select"], _part),
    **dict.fromkeys(["div", "divide"], _divided),
    **dict.fromkeys(CASTS, reading.cast),
    **{op: _extreme(op) for op in ("max", "min")},
    **{op: _with_ddof(op) for op in ("var", "std")},
    **{op: _sorting(op) for op in ("sort", "argsort")},
    **{op: _made(op) for op in ("arange", "linspace", "eye", "full")},
    "var_mean": _with_ddof("moments", (1, 0)),
    "cat": SHARED["concatenate"],
    "repeat": reading.tiled,
    "clamp": reading.clipped,
    "clamp_min": reading.clipped,
    "clamp_max": lambda call, x, max: reading.clipped(call, x, max=max),
    **dict.fromkeys(["norm", "vector_norm"], _normed),
    "flip": lambda _, x, *axes, dims=(): Reading("flip", [x, gathered(axes) or dims]),
    "roll": lambda _, x, shift, dims=None: Reading("roll", [x, shift, dims]),
    "tensordot": lambda _, a, b, dims=2: Reading("tensordot", [a, b, dims]),
    "gather": lambda _, x, axis, index: Reading("take_along_axis", [x, index, axis]),
    "rsub": lambda _, x, other: Reading("subtract", [other, x]),
    "pad": _padded,
    "where": _where,
    "searchsorted": _searched,
    "index_put": _put,
    "unique": _unique,
}


def read(call: SeenCall) -> Reading:
    name, args, via = re.sub("^(linalg|special)_", "", call.name), list(call.args), call.via
    keywords = {KEYWORDS.get(k, k): x for k, x in call.keywords.items() if x is not None}
    keywords = {key: x for key, x in keywords.items() if key not in IGNORED}
    if "input" in keywords and not args:
        args.append(keywords.pop("input"))
    out, in_place = keywords.pop("out", None), name.endswith("_") and not name.endswith("__")
    name = name.removesuffix("_") if in_place else name
    if name not in READERS and (operator := _OPERATOR.fullmatch(name)):
        name, via, in_place = operator[2], "operator", operator[1] == "i"
        args = args[::-1] if operator[1] == "r" else args
    if name in READERS:
        found = READERS[name](call, *args, **keywords)
    else:
        found = Reading(SYNONYMS.get(name, name), args, keywords)
    found.into = args[0] if in_place else out or found.into
    via = "out" if out else via
    spelled = {"operator": TorchSpelling.operators, "method": TorchSpelling.methods}
    found.via = via if found.op in spelled.get(via, TorchSpelling.outs if out else ()) else None
    return found
