"""An einsum formula, as an option and as a wiring."""

import re
from collections.abc import Iterator

from hypothesis.strategies import DrawFn

from fuzzspec.model.limits import LONGEST_SUBSCRIPTS
from fuzzspec.model.wiring import LETTERS, Malformed, Wiring, one_each, spelled
from fuzzspec.ops.parts.call import Call
from fuzzspec.ops.parts.checks import require
from fuzzspec.ops.parts.drawing import Room, below, chance, pick, shuffled
from fuzzspec.ops.parts.options import Kept, Option, Ranks, Trait


class Subscripts(Option):
    stored, leads, names_axes = str, True, True

    def draw(self, draw: DrawFn, ranks: Ranks, room: Room) -> str:
        ellipsis = "..." * draw(chance(0.12))
        counts = [rank - draw(below(min(rank, 2) + 1)) if ellipsis else rank for rank in ranks]
        letters = LETTERS[: max(counts) + pick(draw, (0, 0, 1, 1, 2))]
        terms = []
        for count in counts:
            term = shuffled(draw, letters)[:count]
            if count > 1 and draw(chance(0.15)):  # A diagonal.
                one, other = shuffled(draw, range(count))[:2]
                term[one] = term[other]
            terms.append("".join(term))
        used = [letter for letter in letters if any(letter in term for term in terms)]
        kept = "".join(shuffled(draw, [letter for letter in used if draw(chance(0.55))]))
        output = "" if draw(chance(0.12)) else f"->{ellipsis}{kept}"
        return ",".join(ellipsis + term for term in terms) + output

    def check(self, op: str, name: str, value: str) -> None:
        most = LONGEST_SUBSCRIPTS
        require(len(value) <= most, f"the {name} are longer than {most}")
        wellformed = re.fullmatch(r"[A-Za-z.,]*(->[A-Za-z.]*)?", value)
        require(wellformed, f"{value!r} is no {op} formula")

    def plainer(self, value: str, call: Call) -> list[str]:
        return self.like(call)

    def like(self, call: Call) -> list[str]:
        return [call.wiring.subscripts] if call.wiring else []

    def with_axes(self, value: str, call: Call, kept: Kept) -> str:
        if call.wiring is None:
            return value
        pairs = zip(call.wiring.operands, kept.operands, strict=True)
        return _formula(call.wiring, [tuple(labels[at] for at in left) for labels, left in pairs])

    def without_operand(self, value: str, call: Call, dropped: int) -> str:
        assert call.wiring is not None
        terms = call.wiring.operands
        return _formula(call.wiring, [*terms[:dropped], *terms[dropped + 1 :]])

    def traits(self, name: str, value: str, call: Call) -> Iterator[Trait]:
        if call.wiring and any(len(set(labels)) < len(labels) for labels in call.wiring.operands):
            yield "diagonal", "a subscript repeats within an operand"
        if "..." in value:
            yield "ellipsis", "the subscripts have an ellipsis"


def _formula(wiring: Wiring, terms: list[tuple[int, ...]]) -> str:
    output = tuple(label for label in wiring.kept if any(label in term for term in terms))
    return f"{','.join(map(spelled, terms))}->{spelled(output)}"


def formula_wiring(ranks: Ranks, subscripts: str) -> Wiring:
    terms, arrow, output = subscripts.partition("->")
    written = terms.split(",")
    if len(written) != len(ranks):
        raise Malformed("the subscripts do not match the operands")
    spare = [letter for letter in LETTERS if letter not in subscripts]
    hidden = [
        rank - len(term.replace("...", "")) for term, rank in zip(written, ranks, strict=True)
    ]
    batch = "".join(spare[: max(*hidden, 0)])
    written = [
        term.replace("...", batch[len(batch) - count :])
        for term, count in zip(written, hidden, strict=True)
    ]
    if not arrow:
        once = [letter for letter in terms if letter.isalpha() and terms.count(letter) == 1]
        output = "..." + "".join(sorted(once))
    output, letters = output.replace("...", batch), "".join(written)
    if (
        tuple(map(len, written)) != ranks
        or not set(batch) <= set(output) <= set(letters) <= set(LETTERS)
        or len(set(output)) < len(output)
    ):
        raise Malformed("the subscripts do not match the operands")
    operands = tuple(tuple(map(LETTERS.index, term)) for term in written)
    result = one_each([LETTERS.index(letter) for letter in output])
    return Wiring(operands, result, frozenset(map(LETTERS.index, batch)))
