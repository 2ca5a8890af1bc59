"""How an input lies in memory."""

from hypothesis.strategies import DrawFn

from fuzzspec.model.case import PLAIN_LAYOUT, Layout, Stride
from fuzzspec.ops.parts.drawing import below, chance, pick, shuffled
from fuzzspec.program.scope import Scope


def draw_layout(draw: DrawFn, rank: int, scope: Scope) -> Layout:
    if not rank or not draw(chance(0.45)):
        return PLAIN_LAYOUT
    order: tuple[int, ...] = ()
    if rank > 1 and scope.permuted and draw(chance(0.55)):
        fortran = range(rank - 1, -1, -1)
        order = tuple(shuffled(draw, fortran) if draw(chance(0.5)) else fortran)
        if order == tuple(range(rank)):
            order = tuple(fortran)
    if not scope.strides or (order and not draw(chance(0.2))):
        return Layout(order)
    strides: list[Stride] = ["dense"] * rank
    for _ in range(pick(draw, (1, 1, 1, 2))):
        strides[draw(below(rank))] = pick(draw, scope.strides)
    return Layout(order, tuple(strides))


def draw_offset_layout(draw: DrawFn, rank: int) -> Layout:
    """A layout that leaves room for a second, overlapping view."""
    axis = draw(below(rank))
    return Layout((), tuple("offset" if at == axis else "dense" for at in range(rank)))
