"""One round of the search: some draws for a target, of one op or, to fill a graph, of several."""

import gc
import itertools
import time
from typing import NamedTuple

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.prepared import PreparedProgram
from fuzzspec.execution.started import StartedTarget
from fuzzspec.identity.claims import Claims
from fuzzspec.model.case import Case
from fuzzspec.program.scope import Scope
from fuzzspec.search.calling import Caller
from fuzzspec.search.draws import Draw, drawn_programs, plain_programs
from fuzzspec.search.hits import SHARE
from fuzzspec.search.packs import MUST_RAISE, Member, can_be_packed, packs_of, run_pack
from fuzzspec.search.sorting import FITS_A_HANG, Numbered, RoundResult, Sorter
from fuzzspec.worker.deadline import Deadline, OutOfTime

OBJECTS_PER_COLLECTION = 50_000
MOST_WAITING = 1 << 17  # Elements of the cases that wait for their call, each with its reference.


class Round(NamedTuple):
    draws: list[Draw]
    seconds: float  # After these it starts no further program, but for the ops' plainest calls.
    per_program: float  # For a program's further cases, once the first has paid for the compile.
    avoid: frozenset[str] = frozenset()  # Ops of a hang that is still being looked into.
    # What earlier rounds have left for examining hits. None where the seed fixes the cases.
    to_examine: float | None = None


def search(
    started: StartedTarget, job: Job, round: Round, claims: Claims
) -> dict[str, RoundResult]:
    runner = CaseRunner(started, job)
    searcher = _Searcher(runner, round, claims)
    # A draw holds thousands of objects at once and hardly a cycle, so collecting it is wasted.
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        with runner:
            searcher.run()
    except OutOfTime:
        searcher.caller.note_cut_off()
    finally:
        gc.set_threshold(*thresholds)
    return {op: sorter.result for op, sorter in searcher.sorters.items()}


class _Searcher:
    def __init__(self, runner: CaseRunner, round: Round, claims: Claims) -> None:
        started, job = runner.started, runner.job
        self.started, self.job, self.round, self.claims = started, job, round, claims
        self.caller, self.soft = Caller(started, job, round.per_program), Deadline(round.seconds)
        self.sorters = {
            draw.op: Sorter(runner, claims, draw, round.to_examine is not None)
            for draw in reversed(round.draws)
        }
        self.members: list[Member] = []
        self.plain: list[Member] = []

    def run(self) -> None:
        began = time.monotonic()
        for at, draw in enumerate(self.round.draws):
            if not (at and draw.number and self.soft.passed):
                self._run_draw(draw)
        for pack in packs_of(self.plain):
            run_pack(self.caller, pack)
        for at, pack in enumerate(packs_of(self.members)):
            if not ((at or self.plain) and self.soft.passed):
                run_pack(self.caller, pack)
        earned, saved = (
            SHARE * (time.monotonic() - began) / len(self.sorters),
            self.round.to_examine,
        )
        for sorter in self.sorters.values():
            sorter.examine_hits(saved, earned)
            saved = None if saved is None else saved + sorter.result.to_examine

    def _run_draw(self, draw: Draw) -> None:
        started, sorter = self.started, self.sorters[draw.op]
        result, positions = sorter.result, itertools.count()
        waiting: list[Numbered] = []
        held = 0
        self.caller.met_a_gap = False
        for drawn in drawn_programs(started, self.job, draw, result.unchecked):
            numbered = list(zip(drawn.cases, positions, strict=False))
            if self.soft.passed and not drawn.plain and (result.calls or waiting or self.plain):
                break
            if not drawn.plain and any(x.op in self.round.avoid for x in drawn.program.case.steps):
                result.unchecked[FITS_A_HANG] += len(numbered)
            elif can_be_packed(drawn.program):
                self._pack(
                    self.plain if drawn.plain else self.members, draw, drawn.program, numbered
                )
            elif drawn.plain or started.target.specialisation != "nothing":
                self.caller.run_program(sorter, draw, drawn.program, numbered)
            else:
                for prepared, position in sorter.prepared(drawn.program, numbered):
                    waiting.append((prepared, position))
                    held += prepared.elements
                    if held > MOST_WAITING:
                        self._call(draw, waiting)
                        waiting, held = [], 0
            if drawn.plain and not result.digests and self.caller.met_a_gap:
                result.lacks = result.barren = True
                return
        self._call(draw, waiting)
        if next(positions) == 0:
            result.barren = True
            whole = started.scope(Scope(ops=(draw.op,))).of_op(draw.op)
            result.lacks = not plain_programs(started.target, whole, draw.op)

    def _call(self, draw: Draw, waiting: list[Numbered]) -> None:
        """The references cost more than the calls, so the time they took must not waste them."""
        self.caller.run(self.sorters[draw.op], draw, waiting, Deadline(self.round.seconds))

    def _pack(
        self,
        members: list[Member],
        draw: Draw,
        program: PreparedProgram,
        cases: list[tuple[Case, int]],
    ) -> None:
        sorter = self.sorters[draw.op]
        prepared = list(sorter.prepared(program, cases))
        answered = [pair for pair in prepared if pair[0].expectation.refusal is None]
        if prepared and (not answered or sorter.expects_an_error(answered[0][0])):
            self.caller.run_program(sorter, draw, program, [(x.case, at) for x, at in prepared])
        elif prepared:
            members.append(Member(sorter, draw, answered))
            if len(answered) < len(prepared):
                sorter.result.unchecked[MUST_RAISE] += len(prepared) - len(answered)
