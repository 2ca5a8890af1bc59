"""From a declaration to an op."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fuzzspec.errors import UsageError
from fuzzspec.model.dtypes import INEXACT, KIND
from fuzzspec.ops import ARRAY_API_NAMES, OPS
from fuzzspec.ops.parts.checks import require
from fuzzspec.ops.parts.contract import KEYWORDS, Own
from fuzzspec.ops.parts.declaration import DtypeRule, Op, Result
from fuzzspec.ops.parts.patterns import PatternRule, Patterns
from fuzzspec.own import keywords
from fuzzspec.own.declaring import Declaration
from fuzzspec.own.probing import Prober
from fuzzspec.own.reference import Reference

# In a softmax or a gate, values that lie close together tell the most.
RECIPES = ("floats", "floats", "floats", "small", "tenths", "offset", "positive", "below_zero")


def listed_name(name: str) -> str:
    """That in reports and stored files, where it must not be taken for a built-in op's."""
    name = name.lower()
    return f"my_{name}" if name in OPS or name in ARRAY_API_NAMES else name


def declared_op(name: str, declaration: Declaration, folders: Sequence[Path]) -> Op:
    try:
        return _built(name, declaration, folders)
    except UsageError as error:
        named = str(error).startswith(f"The reference {name}")
        raise UsageError(str(error) if named else f"The op {name}: {error}") from None


def with_own_kernel(op: Op, given: Mapping[str, Any]) -> Op:
    """A built-in op, which the user's kernel computes."""
    if "f" not in op.kinds:
        given = {"dtypes": ["int32", "int64"], **given}
    own = Own(op.name, keywords.contract_from(given, None), keywords.kernels_from(given, ()))
    return replace(op, name=listed_name(op.name), own=own, kin="", final=True, signs_zeros=False)


def _built(name: str, declaration: Declaration, folders: Sequence[Path]) -> Op:
    function, given = declaration.reference, declaration.given
    require(name.isidentifier(), "it needs a name. Declare a function that `def` defines")
    patterns, reference = Patterns(given["shapes"]), Reference(name, function)
    options, contract = keywords.keywords_from(given), keywords.contract_from(given, patterns)
    operands = keywords.operands_from(function, given, patterns)
    prober = Prober(reference, patterns, operands, options, contract)
    conduct, dtypes = prober.learn()
    results, rule = _results(dtypes, prober.dtype), PatternRule(patterns, prober.sample)
    floats = [at for at, dtype in enumerate(dtypes) if KIND[dtype] == "f"]
    reached = [
        at for at, x in enumerate(operands) if not x.steering_dtype and at not in conduct.constants
    ]
    kernels, names = keywords.kernels_from(given, folders), tuple(x.name for x in results)
    own = Own(name, contract, kernels, rule, conduct, names)
    op = Op(
        listed_name(name),
        "own",
        reference,
        rule,
        operands,
        {KEYWORDS: options},
        results,
        _dtype_rule(dtypes, prober.dtype),
        differentiable=bool(floats and reached),
        fractions=True,
        final=True,
        recipes=RECIPES,
        own=own,
    )
    if not floats or len(floats) == len(results):
        return op

    def of_floats(*operands: Any, keywords: Any) -> tuple[Any, ...]:
        return tuple(map(reference(*operands, keywords=keywords).__getitem__, floats))

    part = replace(op, reference=of_floats, results=tuple(results[at] for at in floats))
    return replace(op, own=replace(own, for_gradients=part))


def _results(dtypes: Sequence[str], operand: str) -> tuple[Result, ...]:
    fixed = [
        x if x == "bool" or (operand in INEXACT and x not in INEXACT) else None for x in dtypes
    ]
    if len(dtypes) == 1:
        return (Result(dtype=fixed[0]),)
    return tuple(Result(f"out{at}", f"result {at}", dtype) for at, dtype in enumerate(fixed))


def _dtype_rule(dtypes: Sequence[str], operand: str) -> DtypeRule:
    """It matters only for integers."""
    if operand in INEXACT or dtypes[0] in (operand, "bool"):
        return "common"
    return "average" if dtypes[0] in INEXACT else "total"
