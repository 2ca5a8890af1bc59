"""Which values share memory, and so which inputs a step that writes in place changes."""

from collections.abc import Sequence

from fuzzspec.errors import Unchecked
from fuzzspec.model.case import Case
from fuzzspec.ops.parts.call import Call

NO_AGREED_EFFECT = "a write into memory that may be shared has no agreed effect"


def written_inputs(case: Case, calls: Sequence[Call], views: bool = True) -> list[str]:
    """Raises Unchecked where frameworks differ on what a write reaches.

    Without `views`, even a slice or a transpose may be a copy.
    """
    if not any(step.into for step in case.steps):
        return []
    inputs, memory = case.named_inputs(), _Sharing(views)
    memory.doubtful = {n for n, x in inputs.items() if x.overlaps or "zero" in x.layout.strides}
    memory.doubtful.update(x.overlaps for x in case.inputs if x.overlaps)
    for call in calls:
        memory.follow(call)
    if not memory.stale.isdisjoint(case.returns):
        raise Unchecked(NO_AGREED_EFFECT)
    return [name for name in inputs if name in memory.written]


class _Sharing:
    def __init__(self, views: bool) -> None:
        self.views = views
        self.owners: dict[str, str] = {}
        self.same: dict[str, str] = {}  # The result of a write is the very value that it wrote to.
        self.doubtful: set[str] = set()  # A view on some targets, and a copy on others.
        self.stale: set[str] = set()  # Those of them whose source has since been written to.
        self.written: set[str] = set()

    def follow(self, call: Call) -> None:
        step, (name, *_) = call.step, call.names
        if not self.stale.isdisjoint(step.names):
            raise Unchecked(NO_AGREED_EFFECT)
        if step.into:
            self._write(call, step.into)
            self.owners[name], self.same[name] = self._owner(step.into), self._value(step.into)
        elif call.aliases != "never":
            source = step.names[0]
            self.owners[name] = self._owner(source)
            if call.aliases != "always" or not self.views or source in self.doubtful:
                self.doubtful.add(name)

    def _write(self, call: Call, into: str) -> None:
        """A kernel may read an element after it has written another, so little may overlap."""
        owner, family = self._owner(into), call.op.family
        shared = [at for at, arg in enumerate(call.step.args) if self._owner(arg) == owner]
        in_step = family == "elementwise" or (shared == [0] and call.step.via != "out")
        whole = all(self._value(call.step.args[at]) == self._value(into) for at in shared)
        safe = not shared or (whole and in_step and call.aliases == "never")
        if not safe or into in self.doubtful or call.op.final:
            raise Unchecked(NO_AGREED_EFFECT)
        self.written.add(owner)
        self.stale.update(name for name in self.doubtful if self._owner(name) == owner)

    def _owner(self, name: object) -> str:
        return self.owners.get(str(name), str(name))

    def _value(self, name: object) -> str:
        return self.same.get(str(name), str(name))
