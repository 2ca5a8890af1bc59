"""What a failure needs: the traits that tell its failing neighbours from its passing ones."""

import re
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from fuzzspec.execution.symptoms import SLIGHTLY_OFF
from fuzzspec.identity.traits import RESULT_DTYPE
from fuzzspec.model.dtypes import INEXACT
from fuzzspec.model.report import Conditions

# These hold for a whole operand, where one row can be enough for a failure. They serve to explain
# a finding, but would leave its larger cases outside its conditions.
OF_A_WHOLE_OPERAND = {"~all negative", "~all positive", "~large mean", "~finite"}
# Each has bugs of its own, so a neighbour that brings one in may fail for another cause.
SPECIAL = {"empty", "~NaN", "~plus infinity", "~minus infinity", "huge value", "tiny value"}
# Whether rounding shows depends on the values in ways that these would only stand in for.
_OF_ORDINARY_VALUES = {
    *("zero value", "negative value", "~positive value"),
    *("~ties", "~fractions", "~particular values", "~half", "~small value"),
}
_OF_LENGTHS_OR_VALUES = re.compile(
    r"^~?(reduced|length|result|elements) [<>%i]| values?$|~value >|~not empty|~huge total|~wraps"
)
_OUT_OF_RANGE = {"far number", "huge quotient", "~huge exponential"}
_OF_REPETITION = re.compile(r"^~?(ties|large mean|huge total|all (negative|positive)|length >)")
_NEARLY_ALWAYS = re.compile(r"^~(not empty|no |static|contiguous|one dtype)| >=? 1$| <= ")


def may_be_a_need(trait: str, look: str) -> bool:
    """Conditions name dtypes in a list of their own."""
    stand_in = look == SLIGHTLY_OFF and trait in _OF_ORDINARY_VALUES
    return not (stand_in or trait.startswith(RESULT_DTYPE))


def of_one_element(traits: Iterable[str]) -> list[str]:
    """Without those that a failure has only since one element was repeated along one axis."""
    return [trait for trait in traits if not _OF_REPETITION.search(trait)]


def marked(needs: Iterable[str]) -> set[str]:
    """Those that are no ordinary state of affairs."""
    return {trait for trait in needs if not trait.startswith("~")}


def telling(needs: Collection[str]) -> set[str]:
    """The marked ones, of either operand. One kind of empty input stands for all."""
    of_either = {trait.partition(", operand ")[0] for trait in marked(needs)}
    return of_either | {"empty" for trait in needs if trait.startswith("~empty")}


def of_the_call(needs: Iterable[str]) -> set[str]:
    """Those that say nothing of lengths or values."""
    return {trait for trait in needs if not _OF_LENGTHS_OR_VALUES.search(trait)}


def loosened(way: Conditions, other: Conditions) -> Conditions:
    """Without its upper limits, if the two have a need in common.

    Such a limit often stands in for something that no trait names, and that a longer axis undid.
    """
    if all(_NEARLY_ALWAYS.search(trait) for trait in way.needs if trait in other.needs):
        return way
    return replace(way, needs=tuple(trait for trait in way.needs if " <= " not in trait))


def overflow_alike(way: Conditions, other: Conditions) -> bool:
    """Each needs some feeder, and an integer at its limit. A compiler spells many feeders alike."""

    def overflows_between_steps(x: Conditions) -> bool:
        fed = any(need.startswith(("after ", "fed by ")) for need in x.needs)
        return fed and "huge value" in x.needs and INEXACT.isdisjoint(x.dtypes)

    meet = not set(way.dtypes).isdisjoint(other.dtypes)
    return meet and overflows_between_steps(way) and overflows_between_steps(other)


def are_out_of_range_alike(way: Conditions, other: Conditions) -> bool:
    """Where the range ends depends on the dtype, so each dtype has a case of its own."""
    return not _OUT_OF_RANGE.isdisjoint(set(way.needs) & set(other.needs))


def need_a_nonfinite_value(way: Conditions, other: Conditions) -> bool:
    """In a copy, their other needs only tell where it has to lie."""
    return "not finite" in way.needs and "not finite" in other.needs


def needed_traits(
    own: Sequence[str], failing: Iterable[Iterable[str]], passing: Iterable[Iterable[str]]
) -> list[str]:
    """Few traits that every failing neighbour has, and of which each passing one lacks some."""
    common = set(own).intersection(*failing)
    lacking = [lacks for traits in passing if (lacks := common.difference(traits))]
    needs: list[str] = []
    for lacks in sorted(lacking, key=len):  # The nearest neighbours are the clearest evidence.
        if lacks.isdisjoint(needs):
            needs.append(next(trait for trait in own if trait in lacks))
    for trait in sorted(needs, key=own.index, reverse=True):
        others = set(needs) - {trait}
        if all(not lacks.isdisjoint(others) for lacks in lacking):
            needs.remove(trait)
    return sorted(needs, key=own.index)


def brings_special_input(neighbour: Collection[str], own: Collection[str]) -> bool:
    return any(trait in neighbour and trait not in own for trait in SPECIAL)


def shared_rule(
    failing: Iterable[Collection[str]], passing: Iterable[Collection[str]]
) -> set[str] | None:
    """What all the failing cases have in common, if no passing one has all of it."""
    first, *others = failing
    common = set(first).intersection(*others)
    return None if any(common.issubset(traits) for traits in passing) else common
