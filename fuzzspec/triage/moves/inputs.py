"""Plainer or other layouts, dtypes and values."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from msgspec.structs import replace

from fuzzspec.execution.prepared import PreparedCase
from fuzzspec.model.arrays import range_fits
from fuzzspec.model.case import COUNTING, PLAIN_LAYOUT, STRIDES, Case, Layout, Number, Recipe
from fuzzspec.model.dtypes import DTYPES, INEXACT, KIND, extremes, rounded_to
from fuzzspec.model.recipes import RECIPES, flat_values, literals_of, parsed_literals
from fuzzspec.program.calls import steering_values
from fuzzspec.program.editing import with_input, with_inputs, with_step
from fuzzspec.triage.moves.elements import repeats_one_element

FEW_VALUES = 16
NARROWEST = ("bool", "int8", "uint8")
MOST_SPECIALS = 4096
OTHER_VALUES = [Recipe(name, 1) for name in ("distinct", "negative", "positive", "floats", "ties")]
_NAMES = list(RECIPES)
_WHOLE = [Recipe(name) for name in _NAMES[: _NAMES.index("whole")]]
_SPECIAL = [
    Recipe("counting", 0, ((position, special),))
    for special in ("zero", "nan", "inf", "-inf", "high", "low", "-zero")
    for position in (0, -1, 1)
]
# Every seed ends at the first of these that shows the failure, and so at the same case.
PLAIN_VALUES = [*_WHOLE, *_SPECIAL, *(Recipe(name) for name in _NAMES[len(_WHOLE) :])]


def plainer_layouts(case: Case) -> Iterator[Case]:
    owners = {operand.overlaps for operand in case.inputs}
    for at, (name, operand) in enumerate(case.named_inputs().items()):
        order, strides = operand.layout.order, operand.layout.strides
        if operand.layout == PLAIN_LAYOUT or name in owners:
            continue
        yield with_input(case, at, layout=PLAIN_LAYOUT)
        fortran = tuple(reversed(range(len(operand.shape))))
        if len(fortran) > 1 and operand.layout != Layout(fortran):
            yield with_input(case, at, layout=Layout(fortran))
        if order and strides:
            yield with_input(case, at, layout=Layout(order))
            yield with_input(case, at, layout=Layout((), strides))
        marked = [axis for axis, stride in enumerate(strides) if stride != "dense"]
        for axis in marked if len(marked) > 1 else ():
            fewer = (*strides[:axis], "dense", *strides[axis + 1 :])
            yield with_input(case, at, layout=Layout(order, fewer))
        if len(marked) == 1 and strides[marked[0]] != "step":
            stepped = Layout(order, tuple("dense" if s == "dense" else "step" for s in strides))
            yield with_input(case, at, layout=stepped)
        shape = case.concrete(operand.shape)
        if len(marked) == 1 and shape[marked[0]] < max(shape):  # Then the short axis can go.
            longest = shape.index(max(shape))
            moved = (strides[marked[0]] if i == longest else "dense" for i in range(len(shape)))
            yield with_input(case, at, layout=Layout(order, tuple(moved)))


def plainer_cotangents(case: Case) -> Iterator[Case]:
    if given := case.cotangent:
        yield replace(case, cotangent=None)
        for layout in takewhile(given.layout.__ne__, ("dense", "transposed")):
            yield replace(case, cotangent=replace(given, layout=layout))
        for recipe in PLAIN_VALUES[: min(_plainness(given.values), len(_WHOLE))]:
            yield replace(case, cotangent=replace(given, values=recipe))


def other_layouts(case: Case) -> Iterator[Case]:
    if given := case.cotangent:
        yield from (replace(case, cotangent=replace(given, layout=x)) for x in ("step", "zero"))
    for at, operand in enumerate(case.inputs):
        shape = case.concrete(operand.shape)
        if max(shape, default=0) < 2 or any(x.overlaps for x in case.inputs):
            continue
        if len(shape) > 1:
            yield with_input(case, at, layout=Layout(tuple(reversed(range(len(shape))))))
        longest = shape.index(max(shape))
        for stride in STRIDES:
            strides = tuple(stride if axis == longest else "dense" for axis in range(len(shape)))
            yield with_input(case, at, layout=Layout((), strides))


def dtypes_in(case: Case) -> list[str]:
    """Of the inputs and constants that steps compute with."""
    steering = steering_values(case)
    dtypes = [x.dtype for name, x in case.named_inputs().items() if name not in steering]
    return list(dict.fromkeys(dtypes + [step.dtype for step in case.steps if not step.args]))


def with_dtype(case: Case, old: str, new: str) -> Case:
    """Every such input and constant of one dtype in another."""
    steering = steering_values(case)
    for at, (name, operand) in enumerate(case.named_inputs().items()):
        if operand.dtype == old and name not in steering:
            values = operand.values
            if not isinstance(values, Recipe):
                array = parsed_literals(values, old)
                values = literals_of(rounded_to(array if KIND[new] == "c" else array.real, new))
            case = with_input(case, at, dtype=new, values=values)
            if operand.within and not range_fits(case.inputs[at], case):
                case = with_input(case, at, within=None, made=None)
    for at, step in enumerate(case.steps):
        if not step.args and step.dtype == old:
            case = with_step(case, at, dtype=new)
    return case


def plainer_dtypes(case: Case, among: Sequence[str] = DTYPES) -> Iterator[Case]:
    present = dtypes_in(case)
    for old in present:
        yield from (with_dtype(case, old, new) for new in present if new != old)
    for old in present:
        for new in DTYPES[: DTYPES.index(old)]:
            if new in among:
                yield with_dtype(case, old, new)
    for at, step in enumerate(case.steps):
        if step.dtype and step.args:
            earlier = DTYPES[: DTYPES.index(step.dtype)]
            yield from (with_step(case, at, dtype=new) for new in earlier if new in among)


def with_smaller_integers(prepared: PreparedCase) -> Iterator[Case]:
    """A large number may be needed only because its dtype is wide, as for a sum that wraps."""
    case = prepared.case
    large = {
        x.dtype
        for x, array in zip(case.inputs, prepared.inputs.values, strict=True)
        if KIND[x.dtype] in "iu" and np.abs(array.astype(float)).max(initial=0) > 255
    }
    for old in filter(large.__contains__, dtypes_in(case)):
        for new in NARROWEST:
            clipped, (low, high) = case, extremes(new)
            for at, x in enumerate(case.inputs):
                if x.dtype == old and not isinstance(x.values, Recipe):
                    values = tuple(min(max(int(value), low), high) for value in x.values)
                    clipped = with_input(clipped, at, values=values)
            yield with_dtype(clipped, old, new)


def _plainness(values: Recipe | tuple[Number, ...]) -> int:
    return PLAIN_VALUES.index(values) if values in PLAIN_VALUES else len(PLAIN_VALUES)


def unconfined(case: Case) -> Iterator[Case]:
    """Without a range that only kept a function finite, and without negative indices."""
    for at, operand in enumerate(case.inputs):
        if operand.made == "signed":
            yield with_input(case, at, made=None)
        elif operand.within and operand.dtype in INEXACT:
            yield with_input(case, at, within=None)


def plainer_values(prepared: PreparedCase) -> Iterator[Case]:
    case = prepared.case
    if repeats_one_element(prepared):
        yield from _plainer_elements(case)
        return
    if len(case.inputs) > 1:
        for recipe in PLAIN_VALUES[: min(_plainness(x.values) for x in case.inputs)]:
            yield with_inputs(case, values=recipe)
    for at, (operand, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
        values = operand.values
        if operand.overlaps:
            continue
        for recipe in PLAIN_VALUES[: _plainness(values)]:
            yield with_input(case, at, values=recipe)
        if values in PLAIN_VALUES:
            continue
        if isinstance(values, Recipe):
            for drop in range(len(values.specials)):
                fewer = values.specials[:drop] + values.specials[drop + 1 :]
                yield with_input(case, at, values=replace(values, specials=fewer))
            if values.specials and (values.name, values.seed) != (COUNTING.name, 0):
                yield with_input(case, at, values=replace(COUNTING, specials=values.specials))
        if FEW_VALUES // 4 < array.size <= MOST_SPECIALS and len(np.unique(array)) > 1:
            # One value may be all that a vector path needs, in every lane.
            for value in np.unique(array)[[0, -1]]:
                yield with_input(case, at, values=literals_of(np.full(array.size, value)))
        if array.size <= FEW_VALUES:
            for literals in _plainer_literals(literals_of(array), operand.dtype):
                yield with_input(case, at, values=literals)


def _plainer_elements(case: Case) -> Iterator[Case]:
    """Toward the values at which a 0-d input would end."""
    for at, operand in enumerate(case.inputs):
        own = literals_of(flat_values(operand.values, 1, operand.dtype))
        firsts = [literals_of(flat_values(recipe, 1, operand.dtype)) for recipe in PLAIN_VALUES]
        plainer = firsts[: firsts.index(own)] if own in firsts else firsts
        rounded = () if own in firsts else _plainer_literals(own, operand.dtype)
        yield from (with_input(case, at, values=x) for x in dict.fromkeys([*plainer, *rounded]))


def _plainer_literals(literals: tuple[Number, ...], dtype: str) -> Iterator[tuple[Number, ...]]:
    for at, number in enumerate(parsed_literals(literals, dtype)):
        options = [1] if number == 0 else [] if number == 1 else [1, 0]
        if dtype in INEXACT and np.isfinite(number) and number != np.round(number):
            options.append(np.round(number))
        for option in options:
            (plain,) = literals_of(rounded_to(np.array([option]), dtype))
            yield (*literals[:at], plain, *literals[at + 1 :])


def other_values(case: Case) -> Iterator[Case]:
    for recipe in OTHER_VALUES:
        yield with_inputs(case, values=recipe)


def other_finite_values(prepared: PreparedCase) -> Iterator[Case]:
    """Values that are not finite stay where they are."""
    for recipe in OTHER_VALUES:
        case = with_inputs(prepared.case, values=recipe)
        for at, (x, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
            if array.size <= MOST_SPECIALS and not x.overlaps and not np.isfinite(array).all():
                others = flat_values(recipe, array.size, x.dtype).reshape(array.shape)
                values = np.where(np.isfinite(array), others, array).astype(array.dtype)
                case = with_input(case, at, values=literals_of(values))
        yield case


def nudged(prepared: PreparedCase) -> Case:
    """With every value a little smaller, and so still huge, tiny, negative or tied."""
    case = prepared.case
    for at, (operand, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
        if (
            array.size <= MOST_SPECIALS
            and not (operand.overlaps or operand.within)
            and operand.dtype != "bool"
        ):
            smaller = array * (15 / 16) if operand.dtype in INEXACT else array - array // 16
            case = with_input(case, at, values=literals_of(np.asarray(smaller, array.dtype)))
    return case


def negated(prepared: PreparedCase) -> Iterator[Case]:
    """Each input in turn, which keeps the sizes that a failure may need."""
    case = prepared.case
    for at, (operand, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
        free = not (operand.overlaps or operand.within or operand.made)
        if free and array.size <= MOST_SPECIALS and KIND[operand.dtype] in "if" and array.all():
            yield with_input(case, at, values=literals_of(np.asarray(-array)))


def without_signs(prepared: PreparedCase) -> Case:
    """So that no terms cancel."""
    case = prepared.case
    for at, (operand, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
        if operand.dtype in INEXACT and not operand.overlaps:
            sizes = np.abs(array).astype(array.dtype)
            case = with_input(case, at, values=literals_of(sizes))
    return case


def other_specials(prepared: PreparedCase) -> Iterator[Case]:
    """Each other kind of non-finite value in the place of those that the case has."""
    case = prepared.case
    for at, (operand, array) in enumerate(zip(case.inputs, prepared.inputs.values, strict=True)):
        if array.size <= MOST_SPECIALS and not operand.overlaps and not np.isfinite(array).all():
            for special in (np.nan, np.inf, -np.inf):
                values = np.where(np.isfinite(array), array, special).astype(array.dtype)
                yield with_input(case, at, values=literals_of(values))
