"""MXNet's NumPy interface, imperatively and as a hybridized block."""

from collections.abc import Collection

from fuzzspec.model.case import GRADIENT_BEFORE, PHASES, Layout
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS, SCANS
from fuzzspec.targets.mxnet_limits import HYBRID_LIMITS, LIMITS, MOST_AXES
from fuzzspec.targets.mxnet_spelling import MXNetSpelling
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import Body, function_source, indented

# MXNet switches OpenMP off in a forked process, and has no call to undo that. The switch is the
# first byte of this object. A build that hides the symbols stays on one thread, and says so.
WAKE = """
import contextlib, ctypes

threads = 1
with contextlib.suppress(AttributeError):
    get = mx.base._LIB._ZN5mxnet6engine6OpenMP3GetEv
    get.restype = ctypes.POINTER(ctypes.c_bool)
    get()[0] = True
    threads = mx.base._LIB._ZNK5mxnet6engine6OpenMP28GetRecommendedOMPThreadCountEb(get(), False)
if ctx.device_type == "gpu" and not mx.context.num_gpus():
    raise RuntimeError("MXNet finds no CUDA device")
mx.np.zeros(1, ctx=ctx).asnumpy()
"""
PROBE = """
version, device = mx.__version__, str(ctx)
gaps = ["parallel kernels, as MXNet has one thread"] * (threads < 2)
"""
# Some of these are there, but only pass their arguments on to NumPy.
LACKS = """vecdot convolve cumprod count_nonzero nansum nanmean nanmax logsumexp nextafter conj real
    imag exp2 signbit take_along_axis searchsorted add_at""".split()
NEW_IN_2 = """kron cross median floor_divide fmod fmax fmin gcd logaddexp logical_and logical_or
    logical_xor left_shift right_shift triu""".split()
POISON = """\
def poison():
    # Sorting leaves its input in the workspace that later operators share.
    mx.nd.sort(mx.nd.array(np.full(2048, 3e38), ctx=ctx)).wait_to_read()
"""


class MXNetTarget(MXNetSpelling):
    module, package = "mx.np", "mxnet"
    backends = ("", "hybrid")
    has_gpu = True
    dtypes = ("float32", "float64", "int32", "int64", "float16", "int8", "uint8", "bool")
    phases = PHASES
    strides, permuted = ("offset",), False  # Any other view is a copy.
    more_ops, numbers_first, writes_in_place, has_views = OPS, True, True, False
    whole_index = "()"  # A 0-d array takes no other.
    last_write_wins = False
    half_accumulators = (*SCANS, "mean", "var", "std", "moments")
    # Every reduction infers its dtype so, although cumsum's docstring promises int64.
    unwidened = ("sum", "prod", "trace", *SCANS)
    floats_for_integers = ("float16", "float16", "float32", "float32")
    tied_gradient = "whole"
    limits = LIMITS
    load = "mx.np.array({array}, dtype={array}.dtype, ctx=ctx)"
    read = "{tensor}.asnumpy()"
    preload = "import mxnet"
    probe, wake = PROBE, WAKE
    audit = "any(x.ctx != ctx for x in results) and 'left the device'"
    settle = "mx.npx.waitall()"
    poison, poison_interval = POISON, 4
    environment = {  # noqa: RUF012
        "MXNET_CPU_TEMP_COPY": "1",  # One workspace, so that the poison reaches every operator.
        "MXNET_GPU_TEMP_COPY": "1",
        "MXNET_CPU_MEM_POOL_TYPE": "Unpooled",
        "MXNET_USE_OPERATOR_TUNING": "0",  # Or timings decide which kernels go parallel.
        "MXNET_CUDA_ALLOW_TENSOR_CORE": "0",
        "NVIDIA_TF32_OVERRIDE": "0",
    }

    def __init__(self, spec: TargetSpec, device_index: int = 0) -> None:
        super().__init__(spec)
        context = f"mx.{'gpu' if spec.gpu else 'cpu'}({device_index})"
        self.imports = f"import mxnet as mx\n\nmx.npx.set_np()\nctx = {context}"
        self.hybrid = spec.backend == "hybrid"
        if self.hybrid:
            self.limits = (*LIMITS, *HYBRID_LIMITS)
            self.specialisation, self.needs_an_input = "shapes", True
            self.writes_in_place = False  # `_Symbol.__setitem__` raises NotImplementedError.
            self.audit = f"block._cached_op is None and 'ran unhybridized' or {self.audit}"

    def has_op(self, op: str) -> bool:
        return op not in LACKS and (self.release >= (2, 0) or op not in NEW_IN_2)

    def can_slice(self, layout: Layout) -> bool:
        """Only a slice of the first axis needs no kernel."""
        return len(layout.strides) <= MOST_AXES or "offset" not in layout.strides[1:]

    def own_version(self) -> str:
        return "1.9.1"

    def has_gpu_build(self, installed: Collection[str], version: str) -> bool:
        return False  # That is a package of another name.

    def requirements(self, version: str) -> list[str]:
        return [f"mxnet{'-cu112' * self.spec.gpu}=={version}", "numpy<1.24"]

    def promoted(self, left: str, right: str) -> str:
        """As in torch, an integer never widens a float."""
        if left.startswith("float") != right.startswith("float"):
            return left if left.startswith("float") else right
        return super().promoted(left, right)

    def mean_dtype(self, step: Step, dtype: str) -> str:
        return "float32"

    def graph(self, body: Body) -> str:
        if not self.hybrid:
            return ""
        name, first = ("hybrid_forward", ["self", "F"]) if self.symbolic else ("forward", ["self"])
        lines = [*body.lines, f"return {', '.join(body.outputs)}"]
        method = function_source(name, first + body.inputs, lines)
        # A block keeps the dtypes and shapes of its first call, so each set gets its own.
        return (
            f"class Block(mx.gluon.HybridBlock):  # {body.described()}\n"
            f"{indented(method.splitlines())}\n\n\nblock = Block()\nblock.hybridize()\n"
        )

    def invocation(self, body: Body) -> list[str]:
        outputs, lines = ", ".join(body.outputs), body.lines
        if self.hybrid:
            lines = [f"{outputs} = block({', '.join(body.inputs)})"]
        if body.phase == "forward":
            return [*lines, "mx.npx.waitall()", f"return [{body.returned}]"]
        request, held = (
            ("add", GRADIENT_BEFORE) if body.phase == "accumulate" else ("write", "np.nan")
        )
        before = [
            line
            for x in body.differentiated
            for line in (f'{x}.attach_grad("{request}")', f"{x}.grad[()] = {held}")
        ]
        return [
            *before,
            "with mx.autograd.record():",
            *indented(lines).splitlines(),
            f"mx.autograd.backward([{outputs}], [{', '.join(body.cotangents)}])",
            "mx.npx.waitall()",
            f"return [{outputs}, {', '.join(f'{x}.grad' for x in body.differentiated)}]",
        ]

    def headline(self, error: str) -> str:
        """MXNet puts a C++ stack first, and the cause after it."""
        lines = [line.strip() for line in error.strip().splitlines()]
        if "Traceback" not in lines[0]:
            return lines[0]
        causes = [line for line in lines[1:] if line and not line.startswith(("File ", "[bt]"))]
        return causes[0] if causes else lines[0]
