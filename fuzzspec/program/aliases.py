"""Which values share memory, and so which inputs a step that writes in place changes."""

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case
from fuzzspec.ops import OPS


def written_inputs(case: Case) -> list[str]:
    """Raises Unchecked where frameworks differ on what a write reaches."""
    if not any(step.into for step in case.steps):
        return []
    inputs = case.named_inputs()
    owner: dict[str, str] = {}
    doubtful = {name for name, x in inputs.items() if x.overlaps or "zero" in x.layout.strides}
    doubtful.update(x.overlaps for x in case.inputs if x.overlaps)
    written = set()
    for name, step in case.named_steps().items():
        op = OPS[step.op]
        if step.into:
            owner[name] = owner.get(step.into, step.into)
            written.add(owner[name])
            if owner[name] in doubtful or op.aliases != "never":
                raise Unchecked("a write into memory that may be shared has no agreed effect")
        elif op.aliases != "never" and len(step.args) == 1:
            (source,) = step.names
            owner[name] = owner.get(source, source)
            if op.aliases != "always":
                doubtful.add(owner[name])
    return [name for name in inputs if name in written]
