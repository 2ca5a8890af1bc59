"""Keeps every case of a user's op, drawn, shrunk or stored, within what they declared."""

from collections.abc import Sequence

import numpy as np

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import INPUT_NAMES, Case
from fuzzspec.model.dtypes import INEXACT, Array, extremes
from fuzzspec.model.wiring import Malformed
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.domains import Between, Position

RAISES = "the reference raises for these operands"


def _require(holds: object, call: Call, what: str) -> None:
    if not holds:
        raise Unchecked(f"the declaration of {call.op.name} rules out its {what}")


def require_declared(case: Case, call: Call) -> None:
    """As far as lengths and values play no part."""
    if (own := call.op.own) is None:
        if case.cotangent:
            raise Unchecked("only an op of your own takes a cotangent from the case")
        return
    contract = own.contract
    _require(len(call.operands) in call.op.arities, call, "number of operands")
    if call.wiring is None:
        raise Unchecked(RAISES)
    dtypes = zip(call.operands, call.op.operands, strict=False)
    steered = all(x.dtype == (domain.steering_dtype or x.dtype) for x, domain in dtypes)
    _require(
        steered and len(call.dtypes) == 1 and call.dtypes <= {*contract.dtypes}, call, "dtypes"
    )
    ways: set[str] = {stride for x in case.inputs for stride in x.layout.strides}
    ways |= {"transposed" for x in case.inputs if x.layout.order}
    ways |= {case.cotangent.layout} if case.cotangent else set()
    _require(
        ways <= {"dense", *contract.strides, *["transposed"] * contract.permuted}, call, "layout"
    )
    if case.phase != "forward":
        constants = {call.step.args[at] for at in own.conduct.constants}
        _require(
            contract.gradients and constants.isdisjoint(case.differentiated()), call, "gradient"
        )
    if own.rule:
        leading = own.rule.patterns.leading_counts(contract.ranks)
        ranks = [tuple(map(len, own.rule.patterns.axes(count))) for count in leading]
        _require(call.ranks in ranks, call, "ranks")


def require_declared_values(case: Case, call: Call, inputs: Sequence[Array]) -> None:
    assert call.op.own
    contract, rule, conduct = call.op.own.contract, call.op.own.rule, call.op.own.conduct
    operands = [inputs[INPUT_NAMES.index(str(arg))] for arg in call.step.args]
    _require(contract.empty or all(x.size for x in operands), call, "empty operand")
    _require(not contract.finite or all(np.isfinite(x).all() for x in operands), call, "values")
    if rule is None:
        return
    try:
        lengths = rule.patterns.lengths_in([x.shape for x in operands])
    except Malformed:
        lengths = None
    allowed = lengths is not None and all(lengths[k] in x for k, x in contract.sizes.items())
    _require(allowed, call, "lengths")
    for x, declared, domain in zip(operands, call.operands, call.op.operands, strict=True):
        x = x.astype(float)
        if isinstance(domain, Between):
            _require(np.all((x >= domain.low) & (x <= domain.high)), call, "values")
        elif lengths and isinstance(domain, Position):
            _require(np.all((x >= 0) & (x < lengths[domain.axis])), call, "indices")
        elif declared.dtype in INEXACT and not (conduct.rounds_once and case.phase == "forward"):
            sizes = np.abs(x[np.isfinite(x)])
            if sizes.max(initial=0) > extremes(declared.dtype)[1] / 4:
                raise Unchecked("equal formulas overflow in different places")
