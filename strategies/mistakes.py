"""Calls with one mistake in them, which NumPy refuses and a target should too."""

from hypothesis.strategies import DrawFn

from fuzzspec.model.lengths import Shape
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.ops.parts.drawing import pick
from fuzzspec.ops.parts.options import Lengths
from fuzzspec.ops.parts.shape_rules import Draft


def spoiled(draw: DrawFn, op: Op, draft: Draft) -> Draft:
    """A wrong option, or else two lengths that should agree and do not."""
    options, shapes, _ = draft
    ranks = tuple(map(len, shapes))
    wrong = [{name: x} for name, option in op.options.items() for x in option.mistakes(ranks)]
    if wrong and op.family == "reduction":  # For other ops no wrong option has an agreed error.
        return Draft(options | pick(draw, wrong), shapes)
    wiring = op.shapes.wiring(ranks, options)
    stated = [name for name in options if isinstance(op.options[name], Lengths)]
    other = wiring.given if stated else shapes[-1] if len(shapes) > 1 else ()
    shared = [name for name in shapes[0] if name != 1 and name in (other or ())] if shapes else []
    if not shared or wiring.regroups or op.family == "write":
        return draft
    name = pick(draw, shared)
    first, rest = pick(draw, ((2, 3), (3, 2), (1, 2), (2, 1), (0, 2)))

    def fixed(shape: Shape, length: int) -> Shape:
        return tuple(length if one == name else one for one in shape)

    options = options | {key: fixed(options[key], rest) for key in stated}
    return Draft(options, [fixed(shapes[0], first), *(fixed(shape, rest) for shape in shapes[1:])])
