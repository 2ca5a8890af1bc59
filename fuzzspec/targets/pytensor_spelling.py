"""How PyTensor writes each op."""

from fuzzspec.model.wiring import normal_axes
from fuzzspec.targets.base import Target
from fuzzspec.targets.spelling import EVERY_OPERATOR, Function, Spelling

LACKS = """inner cross count_nonzero nansum nanmean nanmax fmod fmax fmin copysign nextafter ldexp
    hypot gcd lcm signbit left_shift right_shift""".split()
FUNCTIONS = {
    "multiply": Function("mul"),
    "subtract": Function("sub"),
    "negative": Function("neg"),
    "divide": Function("true_div"),
    "floor_divide": Function("floor_div"),
    "remainder": Function("mod"),
    "power": Function("pow"),
    "copy": Function("tensor_copy"),
    "equal": Function("eq"),
    "not_equal": Function("neq"),
    "less": Function("lt"),
    "less_equal": Function("le"),
    "greater": Function("gt"),
    "greater_equal": Function("ge"),
    "logical_and": Function("and_"),
    "logical_or": Function("or_"),
    "logical_xor": Function("xor"),
    "logical_not": Function("invert"),
    **{name: Function(f"special.{name}") for name in ("softmax", "log_softmax")},
    "astype": Function("cast"),
    "convolve": Function("signal.convolve1d"),
    "eye": Function("eye", N="n", M="m"),
}
METHODS = """dot sum mean var std prod max min argmax argmin cumsum cumprod all any take sqrt floor
    ceil trunc conj exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh
    tanh arcsinh arccosh arctanh repeat diagonal searchsorted""".split()


class PyTensorSpelling(Target):
    function_names = FUNCTIONS
    # Its == and != compare variables, and not their values.
    operators = {*EVERY_OPERATOR} - {"equal", "not_equal"}
    methods, indexings = METHODS, ("take",)
    broadcast_spellings = ("alloc", "second")

    def shape_source(self, lengths: str) -> str:
        return lengths.replace("max(", "pt.maximum(").replace("min(", "pt.minimum(")

    def spell(self, step: Spelling) -> str:
        # PyTensor gives a Python number a dtype of its own, which would take part in promotion.
        call = step.call
        step.args = [
            arg
            if x.scalar is None
            else f"np.{call.dtype if call.holds(x.scalar) else 'int16'}({arg})"
            for arg, x in zip(step.args, call.operands, strict=True)
        ]
        if step.args and step.is_number(0) and self.is_spelled(step, "operator"):
            step.args[0] = f"pt.constant({step.args[0]})"  # NumPy's own operator would come first.
        return super().spell(step)

    def spell_kron(self, step: Spelling) -> str:
        return self.function_call("slinalg.kron" if self.release < (2, 19) else "linalg.kron", step)

    def spell_reshape(self, step: Spelling) -> str:
        return f"{step.args[0]}.reshape({step.options['shape']})"

    def spell_flip(self, step: Spelling) -> str:
        axes = normal_axes(step.call.step.axis, step.call.ranks[0])
        if len(axes) == 1:
            return f"{step.args[0]}[{':, ' * axes[0]}::-1]"
        return self.function_call("flip", step)

    def spell_take(self, step: Spelling) -> str:
        return self.function_call("take", step) if step.args[1:] else self.spell_getitem(step)

    def spell_nonzero(self, step: Spelling) -> str:
        return f"pt.nonzero({step.args[0]}, return_matrix=True)"

    def spell_broadcast(self, step: Spelling) -> str:
        (x,), shape, via = step.args, step.options["shape"], step.call.step.via
        if via == "alloc":
            return f"pt.alloc({x}, *{shape})"
        if via == "second":
            return f"pt.second(pt.zeros({shape}), {x})"
        return f"pt.broadcast_to({x}, {shape})"

    def spell_write(self, step: Spelling) -> str:
        name = "set_subtensor" if step.call.op.exact else "inc_subtensor"
        return f"pt.{name}({step.args[0]}[{step.index()}], {step.args[1]})"
