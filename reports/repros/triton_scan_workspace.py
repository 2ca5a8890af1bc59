# cumprod on torch:triton: raises InductorError: AttributeError: 'WorkspaceArg' object has no
# attribute 'name'
# Only when more than 8192 elements are reduced at a time.
# Other backends: torch passes; torch:compile passes.
# Seen with torch 2.16.0+cu132 and NumPy 2.4.6. fuzzspec finding torch-triton-cumprod-ffa11f.

import numpy as np

# The case is at the end of this file. All before `compute` stands in for a GPU: it has
# torch.compile write its GPU code, and runs that in Triton's interpreter.
import os

os.environ["TRITON_INTERPRET"] = "1"

import math

import triton.language as tl
from triton.language.extra import libdevice
from triton.language.extra.cuda import libdevice as cuda_libdevice
from triton.runtime import interpreter


def block_of(values, dtype):
    kind = dtype if values.shape == (1,) else tl.block_type(dtype, list(values.shape))
    return tl.tensor(interpreter.TensorHandle(values, dtype), kind)


def through_numpy(name):
    def call(*args, **_):
        if name not in shims:
            raise NotImplementedError(f"libdevice.{name}")
        x, *more = [interpreter.interpreter_semantic.to_tensor(x) for x in args]
        first = x.handle.data.astype(x.handle.data.dtype if name == "nextafter" else float)
        values = shims[name](first, *(y.handle.data for y in more))
        if values.dtype == bool:
            return block_of(values, tl.int1)
        return block_of(values.astype(x.handle.data.dtype), x.dtype)

    return call


def as_on_a_gpu(argument):
    if not isinstance(argument, float):
        return interpreter.plain_cvt(argument)
    return block_of(np.array([argument], "f"), tl.float32)


# The interpreter leaves a float argument a Python number, and has no libdevice.
vars(interpreter).setdefault("plain_cvt", interpreter._implicit_cvt)
interpreter._implicit_cvt = as_on_a_gpu
shims = {"rsqrt": lambda x: 1 / np.sqrt(x), "pow": np.power, "nearbyint": np.rint}
shims.update(fast_expf=np.exp, fast_logf=np.log, mul_rn=np.multiply)
shims.update((name, np.vectorize(getattr(math, name), "d")) for name in ("erf", "erfc"))
for name in "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh".split():
    shims[name] = getattr(np, name)
for name in "floor ceil trunc rint fmod hypot copysign nextafter ldexp isnan isinf signbit".split():
    shims[name] = getattr(np, name)
for name in "sin cos tan tan2 sinh cosh tanh".split():
    shims["a" + name] = getattr(np, "arc" + name)
for library in (libdevice, cuda_libdevice):
    for name, function in list(vars(library).items()):
        if getattr(function, "__module__", "") == library.__name__:
            setattr(library, name, through_numpy(name))

import torch
import torch._dynamo
import torch._inductor.config

torch.fx.experimental._config.use_duck_shape = False  # Equal lengths share no symbol.
torch._inductor.config.fx_graph_cache = False  # It may hold a graph made for other lengths.

import ast
import sys
import traceback
from types import SimpleNamespace
from unittest.mock import patch

import triton
from torch._inductor import config, graph, lowering
from torch._inductor.runtime import hints, triton_helpers, triton_heuristics
from torch.utils import _triton

blocks, launches, memory, rubbish = {}, [], [], []


def block_size(self, name, first_choice, arguments):
    axis = name.removesuffix("BLOCK").lower()
    if (length := arguments.get(axis + "numel")) is None:
        return first_choice
    size = blocks.get("reduced" if axis[0] == "r" else "outer") or first_choice
    whole = triton.next_power_of_2(max(length, 1))
    size = min(max(size, whole // 4), whole * 4 if length > 1 else 1)  # Each block takes time.
    size = max(size, self.inductor_meta.get(f"min_{axis[0]}block", 1))
    return min(size, hints.TRITON_MAX_BLOCK[axis.upper()])


def as_declared(argument, kind):
    dtypes = {"i32": (np.int32, tl.int32), "i64": (np.int64, tl.int64), "fp64": (float, tl.float64)}
    stored, dtype = dtypes.get(kind, (None, None))
    return block_of(np.array([argument], stored), dtype) if stored else argument


def launch(self, *args, stream, **_):
    named = dict(zip(self.triton_meta["signature"], args))
    sizes = {name: block_size(self, name, x, named) for name, x in self.configs[0].kwargs.items()}
    args, grid = self._interpret_args_grid(args, triton.Config(sizes))
    if math.prod(grid) > 256:
        raise interpreter.InterpreterError("not supported in interpreter: so many blocks")
    args = list(map(as_declared, args, self.triton_meta["signature"].values()))
    storages = [x.untyped_storage() for x in args if torch.is_tensor(x)]
    memory[:] = [(x.data_ptr(), x.data_ptr() + x.nbytes()) for x in storages]
    launches.append(sizes)
    try:
        self.fn[grid](*args, **sizes)
    except interpreter.InterpreterError as error:
        while error.__cause__:
            error = error.__cause__
        # Only a kernel's own errors, and those of the front end, would come on a GPU too.
        raiser = [*traceback.walk_tb(error.__traceback__)][-1][0].f_globals.get("__name__", "")
        on_a_gpu = raiser.startswith(("torch.", "triton.language")) or type(error) is AssertionError
        if on_a_gpu and not isinstance(error, NotImplementedError):
            raise error from None
        raise interpreter.InterpreterError(f"not supported in interpreter: {error!r}") from None


def require_inside(pointers, mask):
    inside = [(start <= pointers.data) & (pointers.data < end) for start, end in memory]
    assert np.any([~mask.data, *inside], 0).all(), "an access outside the kernel's tensors"


def load(pointers, mask, other, *args, **kwargs):
    require_inside(pointers, mask)
    loaded = Builder.create_masked_load(builder, pointers, mask, other, *args, **kwargs)
    if rubbish and other is None:  # A GPU leaves these lanes undefined.
        loaded.data[~mask.data] = np.nan if loaded.data.dtype.kind == "f" else 99
    return loaded


def store(pointers, values, mask, *args):
    require_inside(pointers, mask)
    return Builder.create_masked_store(builder, pointers, values, mask, *args)


def reduce_as_a_tree(self, tensors):
    arrays = [np.moveaxis(x.handle.data, self.axis, 0) for x in tensors]
    while half := len(arrays[0]) // 2:
        halves = (slice(half), slice(half, None))
        both = (block_of(x[at], like.dtype) for at in halves for x, like in zip(arrays, tensors))
        joined = self.combine_fn(*both)
        arrays = [x.handle.data for x in (joined if tensors[1:] else [joined])]
    arrays = [np.moveaxis(x, 0, self.axis) if self.keep_dims else x[0] for x in arrays]
    return [self.to_tensor(x, like.dtype) for x, like in zip(arrays, tensors)]


def scan_in_steps(self, tensors):
    arrays, step = [np.moveaxis(x.handle.data.copy(), self.axis, 0) for x in tensors], 1
    while step < len(arrays[0]):
        sides = (np.arange(len(arrays[0])) - step, slice(None))
        both = (block_of(x[at], like.dtype) for at in sides for x, like in zip(arrays, tensors))
        joined = self.combine_fn(*both)
        for x, new in zip(arrays, joined if tensors[1:] else [joined]):
            x[step:] = new.handle.data[step:]
        step *= 2
    return [block_of(np.moveaxis(x, 0, self.axis).copy(), y.dtype) for x, y in zip(arrays, tensors)]


def negated(self, node):
    node = self.generic_visit(node)
    is_not = isinstance(node.op, ast.Not)
    return ast.Compare(node.operand, [ast.Eq()], [ast.Constant(0)]) if is_not else node


def truth(x):
    is_block, asker = x.handle.data.size > 1, sys._getframe(1).f_globals.get("__name__", "")
    if is_block and not asker.startswith("triton."):
        raise NotImplementedError("the truth of a block")
    asks_if_given = asker == "triton.language.semantic"  # As of a load's default, which may be 0.
    return is_block or asks_if_given or bool(x.handle.data.item())


# Once and for all, as the interpreter would patch the language again for each call of a helper.
interpreter._patch_lang(SimpleNamespace(__globals__={"tl": tl, "core": tl.core}))
# It takes any block for true, so that `not` and `and` would silently give wrong values.
interpreter.ASTTransformer.visit_UnaryOp, tl.tensor.__bool__ = negated, truth
Builder, builder = interpreter.InterpreterBuilder, interpreter.interpreter_builder
builder.options = interpreter.InterpreterOptions(debug=True, sanitize_overflow=False)
config.cpu_backend = "triton"
config.triton.min_split_scan_rblock = 1  # It sizes a scan's scratch memory.
config.cpp.use_two_step_variance_threshold = config.unroll_reductions_threshold  # As on a GPU.
a_gpu = hints.DeviceProperties("cpu", None, multi_processor_count=132, cc="")
as_on_a_gpu = patch.object(lowering, "is_gpu", lambda _: True)  # Which has no atomic add of bool.
for owner, name, replacement in [
    (_triton, "triton_hash_with_backend", lambda: "interpreter"),
    (triton_helpers, "set_driver_to_cpu", lambda: None),
    (hints.DeviceProperties, "create", lambda device: a_gpu),  # It decides how to split a sum.
    (graph.GraphLowering, "is_unspec_arg", lambda *_: False),  # On a GPU, 0-d is in memory too.
    (lowering, "index_put_impl_", as_on_a_gpu(lowering.index_put_impl_)),
    (triton_heuristics.CachingAutotuner, "precompile", lambda *args, **kwargs: None),
    (triton_heuristics.CachingAutotuner, "run", launch),
    (interpreter, "_patch_lang", lambda _: SimpleNamespace(restore=lambda: None)),
    (builder, "create_masked_load", load),
    (builder, "create_masked_store", store),
    # The interpreter's own take one element at a time.
    (interpreter.ReduceOps, "generic_reduce", reduce_as_a_tree),
    (interpreter.ScanOps, "generic_scan", scan_in_steps),
]:
    patch.object(owner, name, replacement).start()


@torch.compile(fullgraph=True, dynamic=False)  # float32[8193]
def compute(a):
    assert torch.compiler.is_compiling(), "fell back to eager"
    out = torch.cumprod(a.flatten(), dim=0)
    return out


def run(a, d_out):
    blocks.update(outer=0, reduced=0)
    launches.clear()
    a = a.detach().requires_grad_()
    out = compute(a)
    torch.autograd.backward([out], [d_out])
    return [out, a.grad]


i = np.arange(0, 8193)
a = (i % 101 + 1).astype("float32")
d_out = np.resize([2, -3, 5, 1, -4, 3, 6, -1, 4, -2, -5], (8193,)).astype("float32")
inputs = [torch.from_numpy(x) for x in (a, d_out)]
print([x.numpy(force=True) for x in run(*inputs)])
