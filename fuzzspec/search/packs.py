"""Runs many programs as the outputs of one compiled graph, with a case of each in every call."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from statistics import fmean
from typing import Any

from fuzzspec.execution.outcome import share_of
from fuzzspec.execution.prepared import PreparedCase, PreparedProgram, request_for
from fuzzspec.model.case import PHASES
from fuzzspec.search.calling import AFTER_A_STALL, AFTER_ERRORS, Caller
from fuzzspec.search.draws import Draw
from fuzzspec.search.sorting import FED_BY_A_BUG, Numbered, Sorter
from fuzzspec.targets.packing import render_together
from fuzzspec.worker.deadline import Deadline
from fuzzspec.worker.replies import Raised, Reply, Returned, Stalled

STEPS_PER_PROGRAM = 3
MOST_UNANSWERED = 2  # Finding the program that raised takes several calls each time.
MUST_RAISE = (
    "not run, as NumPy refuses it, and its error would stop the other programs of the graph"
)


@dataclass(eq=False)
class Member:
    sorter: Sorter
    draw: Draw
    cases: list[Numbered]
    unanswered: int = 0

    @property
    def first(self) -> PreparedCase:
        return self.cases[0][0]


def can_be_packed(program: PreparedProgram) -> bool:
    """An error after the compile costs that of all, so none may be expected then."""
    target, calls = program.target, program.calls
    may_raise = [at for x, steps in program.covered if x.message and x.ops for at in steps]
    return (
        target.programs_per_graph > 1
        and all(call.wiring and not (call.is_ragged or call.op.own) for call in calls)
        and not any(target.calls_a_library(calls[at]) for at in may_raise)
    )


def packs_of(members: Sequence[Member]) -> Iterator[list[Member]]:
    """Of about equal size. One graph has one phase."""
    for phase in PHASES:
        group = sorted((x for x in members if x.first.case.phase == phase), key=_share_of_library)
        if group:
            ends = list(accumulate(max(len(x.first.case.steps), 2) for x in group))
            most = group[0].first.program.target.programs_per_graph * STEPS_PER_PROGRAM
            size = ends[-1] / math.ceil(ends[-1] / most)
            numbered = zip([(end - 1) // size for end in ends], group, strict=True)
            for _, pack in groupby(numbered, itemgetter(0)):
                yield [member for _, member in pack]


def _share_of_library(member: Member) -> float:
    """Each stretch of code between two library calls costs a run of the C++ compiler."""
    program = member.first.program
    return fmean(map(program.target.calls_a_library, program.calls))


def run_pack(caller: Caller, members: list[Member]) -> None:
    if len(members) == 1:
        (only,) = members
        cases = [(prepared.case, position) for prepared, position in only.cases]
        caller.run_program(only.sorter, only.draw, only.first.program, cases)
    elif caller.stalled:
        for member in members:
            member.sorter.result.unchecked[AFTER_A_STALL] += len(member.cases)
    else:
        _Pack(caller, members).run()


class _Pack:
    def __init__(self, caller: Caller, members: list[Member]) -> None:
        self.caller, self.members = caller, members
        self.started = caller.started
        self._code = lru_cache(maxsize=2)(self._render)

    def run(self) -> None:
        firsts = [member.first for member in self.members]
        reply = self._ask(firsts)
        if not isinstance(reply, Returned):
            self._split(reply)
            return
        self._record(firsts, reply, self.members)
        limit, turns = Deadline(self.caller.per_program), 1
        while not (limit.passed or self.caller.stalled) and (
            trying := self._with_cases_left(turns)
        ):
            self._try(trying, turns)
            turns += 1
        for member in self.members:
            ran = [position for _, position in member.cases[:turns]]
            self.started.history.append((member.draw, ran))

    def _with_cases_left(self, turn: int) -> list[Member]:
        for member in self.members:
            if member.unanswered >= MOST_UNANSWERED and member.cases[turn:]:
                member.sorter.result.unchecked[AFTER_ERRORS] += len(member.cases) - turn
                del member.cases[turn:]
        return [member for member in self.members if len(member.cases) > turn]

    def _try(self, trying: list[Member], turn: int) -> None:
        """The others repeat their first case, which is known to get an answer."""
        cases = [member.cases[turn * (member in trying)][0] for member in self.members]
        reply = self._ask(cases)
        if isinstance(reply, Returned):
            self._record(cases, reply, trying)
        elif trying[1:] and not isinstance(reply, Stalled):
            self._try(trying[: len(trying) // 2], turn)
            self._try(trying[len(trying) // 2 :], turn)
        else:
            self.caller.stalled = isinstance(reply, Stalled)
            trying[0].unanswered += 1
            self._record_for(trying[0], cases, reply)

    def _split(self, reply: Reply) -> None:
        """Parts get a graph each. If all then answer, it takes them together to fail."""
        if isinstance(reply, Stalled) and reply.compiling:
            for member in self.members:
                self._record_for(member, [x.first for x in self.members], reply)
            return
        rest, before, passed_over = list(self.members), self.caller.errors, self._passed_over()
        if isinstance(reply, Raised) and 0 <= reply.program < len(rest):
            run_pack(self.caller, [rest.pop(reply.program)])
        else:
            while rest[1:] and self.caller.errors == before:  # The rest would only fail again.
                half, rest = rest[: len(rest) // 2], rest[len(rest) // 2 :]
                run_pack(self.caller, half)
        run_pack(self.caller, rest)
        if self.caller.errors == before and self._passed_over() == passed_over:
            self._record_for(self.members[0], [x.first for x in self.members], reply)

    def _passed_over(self) -> int:
        """A program that is not run again, as it holds a listed bug, may be the one that failed."""
        return sum(member.sorter.result.unchecked[FED_BY_A_BUG] for member in self.members)

    def _record(self, cases: list[PreparedCase], reply: Returned, among: list[Member]) -> None:
        for member, share in zip(self.members, share_of(reply, cases), strict=True):
            if member in among:
                self._record_for(member, cases, share)

    def _record_for(self, member: Member, cases: list[PreparedCase], reply: Reply) -> None:
        at = self.members.index(member)
        self.caller.errors += not isinstance(reply, Returned)
        outcome = self.started.judge(cases[at], reply, self.caller.job)
        others = [*cases[:at], *cases[at + 1 :]] if outcome.failure else []
        member.sorter.record(outcome, tuple(prepared.case for prepared in others))

    def _ask(self, cases: list[PreparedCase]) -> Reply:
        code = self._code(tuple(prepared.program for prepared in cases))
        request = request_for(code, cases, [size for prepared in cases for size in prepared.sizes])
        return self.caller.ask(self.members[0].sorter, cases[0], request)

    def _render(self, programs: tuple[PreparedProgram, ...]) -> tuple[Any, ...]:
        return render_together([program.parts for program in programs], self.started.target)[:4]
