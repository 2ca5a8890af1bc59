"""torch, eagerly and under torch.compile."""

import re
from collections.abc import Collection, Sequence

from fuzzspec.model.case import GRADIENT_BEFORE, PHASES, Case
from fuzzspec.model.dtypes import DTYPES, KIND, KIND_ORDER
from fuzzspec.model.step import Step
from fuzzspec.ops import OPS, SCANS
from fuzzspec.ops.parts.call import Call, Operand
from fuzzspec.program.editing import edited
from fuzzspec.targets.packing import suffix
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.spelling import Body, function_source
from fuzzspec.targets.torch_limits import COMPILE_LIMITS, GPU_LIMITS, LIMITS, multiplies_matrices
from fuzzspec.targets.torch_spelling import TorchSpelling

GPU_SETUP = """
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False"""
GPU_POISON = """\
def poison():
    # The caching allocator hands these blocks out again, from its small and its large pool.
    sizes = [1 << 17] * 16 + [1 << 22]
    blocks = [torch.full((size,), float("nan"), device="{device}") for size in sizes]
    del blocks
"""
# The first product loads cuBLAS.
GPU_WAKE = """
if not torch.cuda.is_available():
    raise RuntimeError("no CUDA device" if torch.version.cuda else "this torch has no CUDA support")
torch.ones(2, 2, device="cuda").matrix_power(2).cpu()
"""
# A compile starts CUDA where there is a device, and a process that has cannot be forked.
WITHOUT_CUDA = 'import os\n\nos.environ["CUDA_VISIBLE_DEVICES"] = ""\n'
COMPILE_SETUP = """
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths."""
COMPILE_PRELOAD = """
import gc, torch._dynamo, torch._inductor.compile_fx

gc.set_threshold(50_000)  # At the default, a tenth of tracing goes to the collector."""
# Through Inductor, so that a missing C++ compiler stops the target and is no finding.
COMPILE_PROBE = """
flagged = torch.compile(lambda x: x + torch.compiler.is_compiling())
if not flagged(torch.zeros(2, device="{device}")).all():
    raise RuntimeError("torch.compile is switched off here, and would run eagerly")
"""
# On a GPU, a graph's first call times each of its kernels with several block sizes.
COMPILER_FRAMES = r"convert_frame|compile_fx|aot_autograd\.py|codecache|autotune_to_one_config"
# For every backend, so that they share one environment. A CUDA build has it already.
TRITON = "triton; sys_platform == 'linux' and platform_machine == 'x86_64'"


class TorchTarget(TorchSpelling):
    module = package = "torch"
    backends = ("", "compile", "triton")
    has_gpu = True
    # torch documents uint16, uint32 and uint64 as having only basic support.
    dtypes = tuple(dtype for dtype in DTYPES if dtype not in ("uint16", "uint32", "uint64"))
    phases = PHASES
    strides = ("offset", "step", "zero")
    more_ops, numbers_first, writes_in_place = OPS.keys() - {"convolve", "nanmax"}, True, True
    last_write_wins = False
    half_accumulators: tuple[str, ...] = ("prod",)
    floats_for_integers = ("float32", "float32", "float32", "float32")
    tied_gradient = "even"
    limits = LIMITS
    # Each fresh worker would import the second, and SymPy with it, for its first gradient.
    preload = "import torch, torch.fx.experimental.symbolic_shapes"
    probe = "version = torch.__version__"
    poison = ""
    # A pool of compile processes takes longer to start than one small kernel takes to build.
    environment = {"TORCHINDUCTOR_COMPILE_THREADS": "1"}  # noqa: RUF012

    def __init__(self, spec: TargetSpec) -> None:
        super().__init__(spec)
        self.device = "cuda" if spec.gpu else ""
        self.imports = "import torch"
        self.compiled = bool(spec.backend)
        self.interprets_triton = not spec.gpu
        if spec.gpu:
            self.imports += "\n" + GPU_SETUP
            self.probe += "\ndevice = torch.cuda.get_device_name()"
            self.wake, self.limits = GPU_WAKE, (*LIMITS, *GPU_LIMITS)
            self.half_accumulators = ("prod", *SCANS)  # As `ScanUtils.cuh` has them.
            # Otherwise asking whether there is a device starts CUDA, as some imports do.
            self.environment = {**self.environment, "PYTORCH_NVML_BASED_CUDA_CHECK": "1"}
            self.poison, self.poison_interval = GPU_POISON.format(device=self.device), 1
            self.audit = (
                f"any(x.device.type != '{self.device}' for x in results) and 'left the device'"
            )
        if self.compiled:
            self.imports += COMPILE_SETUP
            self.preload += COMPILE_PRELOAD
            self.probe += COMPILE_PROBE.format(device=self.device or "cpu")
            if spec.gpu:  # Its slope is result / x, and Triton's division is approximate.
                self.rounded_gradients = ("copysign",)
            else:  # A process's first compile takes seconds more.
                self.preload = WITHOUT_CUDA + self.preload + COMPILE_PROBE.format(device="cpu")
            self.limits = (*self.limits, *COMPILE_LIMITS)
            self.outs = set()  # Dynamo turns `out=` into a copy, and traces few layouts of it.
            self.phases = ("forward", "backward")  # Adding to a gradient is left to eager code.
            self.specialisation, self.cases_per_program, self.compile_budget = "strides", 32, 40
            self.programs_per_graph = 24
            self.most_unknown_lengths = 4  # Simplifying more symbols takes Inductor minutes.
            self.compiler_frames = COMPILER_FRAMES

    def requirements(self, version: str) -> list[str]:
        # Inductor imports setuptools, which older releases do not ask for.
        tools = ["setuptools"] * (self.release < (2, 13))
        return [*super().requirements(version), *tools, TRITON]

    def has_gpu_build(self, installed: Collection[str], version: str) -> bool:
        return not version.endswith("+cpu")

    def siblings(self) -> list[str]:
        """Triton's interpreter is optional, and too slow to start for every finding."""
        return [backend for backend in super().siblings() if backend != "triton"]

    def restated(self, step: Step) -> Step:
        """An empty `dim` reduces every axis, by a rule in torch's source."""
        if step.op == "median":
            return edited(step, middle="lower")
        reduces = OPS[step.op].family == "reduction" and step.op not in ("all", "any")
        return edited(step, axis=None) if step.axis == () and reduces else step

    def may_flush(self, calls: Sequence[Call]) -> bool:
        """Triton's code has no subnormals, nor do oneDNN's products of bfloat16 matrices."""
        if self.device:
            return self.compiled
        return any(call.dtype == "bfloat16" and multiplies_matrices(call) for call in calls)

    def stores_products(self, call: Call, case: Case) -> bool:
        """These multiply and then sum: tensordot for one number, if an operand is strided."""
        if call.op.name in ("tensordot", "inner"):
            return case.size_of(call.shape) == 1
        return call.op.name == "vecdot"

    def calls_a_library(self, call: Call) -> bool:
        """What Inductor's C++ backend writes no code for."""
        return (
            multiplies_matrices(call)
            or call.op.family == "ordering"
            or call.op.name in ("cumsum", "cumprod", "median")
            or any(KIND[dtype] == "c" for dtype in (call.dtype, *call.dtypes))
        )

    def promoted(self, left: str, right: str) -> str:
        """The higher kind wins whatever its width, so int64 times float32 is float32."""
        low, high = sorted((left, right), key=lambda dtype: KIND_ORDER[KIND[dtype]])
        if KIND[low] in "biu" and KIND[high] in "fc":
            return high
        return super().promoted(left, right)

    def common_dtype(self, step: Step, operands: Sequence[Operand]) -> str:
        """A 0-d tensor counts only if it is of a higher kind than the others."""
        tensors = [operand for operand in operands if operand.scalar is None]
        sized = [x for x in tensors if x.shape or step.op in ("kron", "einsum")]
        if not sized or len(sized) == len(tensors):
            return super().common_dtype(step, operands)
        dtype = super().common_dtype(step, sized)
        other = super().common_dtype(step, [operand for operand in tensors if not operand.shape])
        if KIND_ORDER[KIND[other]] <= KIND_ORDER[KIND[dtype]]:
            return dtype
        if KIND[dtype] == "f":
            return "complex128" if dtype == "float64" else "complex64"
        return other

    def sum_dtype(self, step: Step, dtype: str) -> str:
        return "int64"

    def mean_dtype(self, step: Step, dtype: str) -> str:
        return dtype if step.op == "median" else "float32"

    def loader(self, dtype: str) -> str:
        moves = [f'"{self.device}"'] * bool(self.device) + ["torch.bfloat16"] * (
            dtype == "bfloat16"
        )
        return "torch.from_numpy({array})" + (f".to({', '.join(moves)})" if moves else "")

    def reader(self, dtypes: set[str]) -> str:
        if "bfloat16" not in dtypes:
            return "{tensor}.numpy(force=True)"
        widened = "{tensor}.float() if {tensor}.dtype == torch.bfloat16 else {tensor}"
        return f"({widened}).numpy(force=True)"

    def graph(self, body: Body) -> str:
        if not self.compiled:
            return ""
        lines = [
            'assert torch.compiler.is_compiling(), "fell back to eager"',
            *body.lines,
            f"return {', '.join(body.outputs)}",
        ]
        # The comment keeps programs that would each need a compile of their own apart.
        apart = body.described() + f", {body.phase}" * body.packed
        function = function_source("compute", body.inputs + body.sizes, lines)
        return f"@torch.compile({self.compile_arguments(body)})  # {apart}\n{function}"

    def compile_arguments(self, body: Body) -> str:
        return f"fullgraph=True, dynamic={not body.is_static}"

    def invocation(self, body: Body) -> list[str]:
        outputs = ", ".join(body.outputs)
        lines = body.lines
        if self.compiled:
            lines = [f"{outputs} = compute({', '.join(body.inputs + body.sizes)})"]
        if self.compiled and body.packed:  # One program's new sizes must not cost a compile of all.
            lines = ["with torch._dynamo.config.patch(cache_size_limit=1):", f"    {lines[0]}"]
            lines[:0] = [f"torch._dynamo.mark_static({x})" for x in _static_among_others(body)]
        if body.phase == "forward":
            return [*lines, f"return [{body.returned}]"]
        wanted = body.differentiated
        before = [f"{x} = {x}.detach().requires_grad_()" for x in wanted]
        if body.phase == "accumulate":
            before += [f"{x}.grad = torch.full_like({x}, {GRADIENT_BEFORE})" for x in wanted]
        backward = f"torch.autograd.backward([{outputs}], [{', '.join(body.cotangents)}])"
        gradients = ", ".join(f"{x}.grad" for x in wanted)
        return [*before, *lines, backward, f"return [{outputs}, {gradients}]"]

    def headline(self, error: str) -> str:
        lines = error.strip().splitlines()
        compiler = next((line for line in lines if " error: " in line), None)
        wrapped = re.search(
            r"got (\w+)\([\"'](.*)[\"']\)", error
        )  # From tracing with fake tensors.
        if wrapped:
            return f"{wrapped[1]}: {wrapped[2]}"
        if "CppCompileError" in lines[0] and compiler:
            return f"{lines[0]}: {compiler.partition(' error: ')[2]}"
        return super().headline(error)


def _static_among_others(body: Body) -> list[str]:
    """The inputs of programs with fixed lengths, in a graph that leaves lengths unknown."""
    fixed = [(at, x) for at, x in enumerate(body.programs) if x.is_static and not body.is_static]
    return [name + suffix(at) for at, program in fixed for name in program.inputs]
