"""How an input lies in memory."""

from fuzzspec.model.case import PLAIN_LAYOUT, Layout, Stride
from fuzzspec.model.scope import Scope
from fuzzspec.strategies.chooser import Chooser


def draw_layout(choose: Chooser, rank: int, scope: Scope) -> Layout:
    if not rank or not choose.chance(0.45):
        return PLAIN_LAYOUT
    order: tuple[int, ...] = ()
    if rank > 1 and scope.permuted and choose.chance(0.55):
        fortran = range(rank - 1, -1, -1)
        order = tuple(choose.shuffled(fortran) if choose.chance(0.5) else fortran)
        if order == tuple(range(rank)):
            order = tuple(fortran)
    if not scope.strides or (order and not choose.chance(0.2)):
        return Layout(order)
    strides: list[Stride] = ["dense"] * rank
    for _ in range(choose.pick((1, 1, 1, 2))):
        strides[choose.below(rank)] = choose.pick(scope.strides)
    return Layout(order, tuple(strides))


def draw_offset_layout(choose: Chooser, rank: int) -> Layout:
    """A layout that leaves room for a second, overlapping view."""
    axis = choose.below(rank)
    return Layout((), tuple("offset" if at == axis else "dense" for at in range(rank)))
