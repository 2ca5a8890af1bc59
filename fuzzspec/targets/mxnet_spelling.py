"""How MXNet writes each op."""

from fuzzspec.errors import Unchecked
from fuzzspec.model.wiring import normal_axes
from fuzzspec.ops import OPS
from fuzzspec.targets.base import Target
from fuzzspec.targets.spelling import EVERY_OPERATOR, Function, Spelling

FUNCTIONS = {
    **{name: Function(f".mx.npx.{name}") for name in ("softmax", "log_softmax")},
    **{name: Function(f"bitwise_{name}") for name in ("left_shift", "right_shift")},
}
METHODS = """dot sum mean var std prod max min argmax argmin cumsum all any round squeeze repeat
    copy sort argsort""".split()
OUTS = {
    *(name for name, op in OPS.items() if op.family == "elementwise"),
    *"dot matmul sum prod mean var std max min cumsum concatenate stack".split(),
} - {"astype", "where", "nan_to_num"}
ONLY_FUNCTIONS_OF_SYMBOLS = (
    "abs all any copy matmul invert bitwise_and bitwise_or bitwise_xor".split()
)
# A kernel is written with `mx.np`, under whatever name, and release 1 has another for symbols.
WITH_SYMBOLS = """\
from unittest.mock import patch
twins, scope = {id(mx.np): F.np, id(mx.npx): F.npx}, getattr(kernel, "__globals__", {})
names = {name: twins[id(value)] for name, value in scope.items() if id(value) in twins}
with patch.dict(scope, names), patch.multiple(mx, np=F.np, npx=F.npx):"""


class MXNetSpelling(Target):
    hybrid = False
    function_names = FUNCTIONS
    operators, methods, indexings, outs = EVERY_OPERATOR, METHODS, ("take",), OUTS
    broadcast_spellings = ("like",)

    @property
    def symbolic(self) -> bool:
        """Release 1 traces a block with symbols, through a namespace that it passes in."""
        return self.hybrid and self.release < (2, 0)

    def spellings(self, op: str) -> list[str]:
        return [] if self.symbolic and op in ONLY_FUNCTIONS_OF_SYMBOLS else super().spellings(op)

    def spell(self, step: Spelling) -> str:
        source = super().spell(step)
        if self.symbolic:
            return source.replace("mx.np", "F.np").replace("mx.nd.", "F.")
        return source

    def spell_kernel(self, step: Spelling) -> str:
        call = super().spell_kernel(step)
        if not self.symbolic:
            return call
        return f"{WITH_SYMBOLS}\n    result = {call}\nresult"

    def constant(self, array: str, dtype: str) -> str:
        if self.hybrid:
            raise Unchecked("a hybridized block takes no array that is made inside it")
        return f'mx.np.array({array}, dtype="{dtype}", ctx=ctx)'

    def spell_moments(self, step: Spelling) -> str:
        axis, rank = step.call.step.axis, step.call.ranks[0]
        axes = f", axes={normal_axes(axis, rank)}"
        moments = f"mx.nd.moments({step.args[0]}.as_nd_ndarray(){axes}{step.keywords('axis')})"
        # The older interface has no 0-d results, and gives shape (1,) in their place.
        suffix = ".as_np_ndarray()" + ".reshape(())" * (not step.call.shape)
        mean, var = step.result.split(", ")
        return f"{step.result} = {moments}\n{mean}{suffix}, {var}{suffix}"

    def spell_reshape(self, step: Spelling) -> str:
        return f"{step.args[0]}.reshape({step.options['shape']})"

    def spell_astype(self, step: Spelling) -> str:
        return f"{step.args[0]}.astype({step.options['dtype']})"

    def spell_ldexp(self, step: Spelling) -> str:
        step.args[1] += f'.astype("{step.call.dtype}")'  # Its exponent is a float too.
        return self.function_call("ldexp", step)

    def spell_take(self, step: Spelling) -> str:
        return self.function_call("take", step) if step.args[1:] else self.spell_getitem(step)

    def spell_nonzero(self, step: Spelling) -> str:
        return f"mx.np.stack({self.function_call('nonzero', step)})"

    def spell_constant(self, step: Spelling) -> str:
        return self.function_call(step.call.op.name, step)[:-1] + ", ctx=ctx)"

    def spell_broadcast(self, step: Spelling) -> str:
        (x,), shape = step.args, step.options["shape"]
        if step.call.step.via != "like":
            return f"mx.np.broadcast_to({x}, {shape})"
        like = f'mx.np.zeros({shape}, "{step.call.dtype}", ctx=ctx).as_nd_ndarray()'
        return f"mx.nd.broadcast_like({x}.as_nd_ndarray(), {like}).as_np_ndarray()"

    def copy(self, tensor: str) -> str:
        return f"{tensor}.copy()"
