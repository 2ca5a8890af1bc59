"""What a claim covers, and the test of a hit."""

import numpy as np
import pytest
from helpers import ROOT, case_of
from msgspec.structs import replace

from fuzzspec.execution.case_runner import CaseRunner
from fuzzspec.execution.job import Job
from fuzzspec.execution.symptoms import look_of_values, symptom_of, without_numbers
from fuzzspec.identity.claims import Claim, Claims, Sighting, StepFacts, sighted, sighting_of
from fuzzspec.identity.ids import finding_id
from fuzzspec.identity.inherited import claim_of
from fuzzspec.identity.needs import overflow_alike
from fuzzspec.model.report import Conditions
from fuzzspec.ops import OPS, RELEASED_OPS
from fuzzspec.search.stored import CorpusCase, Stored
from fuzzspec.store.known import accept, load_known
from fuzzspec.store.reports import load_report
from fuzzspec.targets.spec import parse_spec
from fuzzspec.triage.examine import something_else

CASE = case_of("sum", np.ones(2))
WRONG = "wrong result"


def claims_of(op="sum", symptom=WRONG, needs=(), looks=()):
    way = Conditions((op,), "forward", symptom, needs, looks=looks)
    return Claims([Claim("listed", CASE, [way])])


def sighting(*steps, symptom=WRONG, look="far off", phase="forward"):
    facts = (StepFacts(op, frozenset(["float32"]), frozenset(traits)) for op, *traits in steps)
    return Sighting(symptom, look, phase, tuple(facts))


@pytest.mark.parametrize(
    ("right", "actual", "look"),
    [
        (2.0, 2.001, "slightly off"),
        (2.0, 3.0, "far off"),
        (2.0, 0.0, "zero"),
        (2.0, np.nan, "not finite"),
        (np.nan, np.inf, "far off"),
    ],
)
def test_wrong_values_have_a_look(right, actual, look):
    with np.errstate(all="ignore"):
        assert look_of_values(np.array([right]), np.array([actual])) == look


def test_a_slight_error_covers_no_gross_one():
    assert not claims_of(looks=("slightly off",)).covering(sighting(["sum"], look="zero"))
    assert claims_of(looks=("zero",)).covering(sighting(["sum"], look="slightly off"))


LISTED = Conditions(("sum",), "backward", WRONG, ("empty",), ("float32",), ("far off",))


@pytest.mark.parametrize(
    ("change", "covered"),
    [
        ({}, True),
        ({"ops": ("mean", "sum")}, True),
        ({"ops": ("mean",)}, False),
        ({"phase": "forward"}, True),
        ({"phase": "accumulate"}, False),
        ({"symptom": "crash"}, False),
        ({"needs": ("empty", "keepdims")}, False),
        ({"dtypes": ()}, True),
        ({"dtypes": ("float64",)}, False),
        ({"looks": ("zero",)}, False),
        ({"looks": ("any",)}, True),
    ],
)
def test_every_part_of_a_claim_has_to_fit(change, covered):
    way, seen = replace(LISTED, **change), sighting(["sum", "empty"], phase="backward")
    assert bool(Claims([Claim("listed", CASE, [way])]).covering(seen)) == covered
    assert seen.fits(way) == (covered or "looks" in change)


@pytest.mark.parametrize(
    ("seen", "covered"),
    [
        (sighting(["sum"], look="zero"), False),
        (sighting(["sum", "zero value"], look="zero"), True),
        (sighting(["sum", "zero value"], look="not finite"), False),
        (sighting(["flip"], ["sum"], look="zero"), False),
        (sighting(["flip"], ["sum"], look="zero", phase="backward"), True),
    ],
)
def test_gross_looks_count_as_one_where_an_operand_or_a_feeder_could_give_them(seen, covered):
    assert bool(claims_of(looks=("far off",)).covering(seen)) == covered


@pytest.mark.parametrize(
    ("listed", "seen", "covered"),
    [(WRONG, "crash", True), ("crash", "crash", True), ("crash", WRONG, False)],
)
def test_a_feeder_is_blamed_for_its_own_symptom_and_for_what_its_values_do(listed, seen, covered):
    match = claims_of("flip", listed).covering(sighting(["flip"], ["sum"], symptom=seen))
    assert (match is not None and match.at == 0) == covered


def updated(way, now, *, borrowed=False, **fields):
    known = replace(load_known(ROOT / "reports/known.toml")[0], conditions=[way], case=CASE)
    return claim_of(replace(known, **fields), now, borrowed=borrowed).ways[0]


def test_a_known_entry_follows_an_error_that_moved_but_no_other_look():
    error = Conditions(("sum",), "forward", "raises Error: x", looks=("in old",))
    now = sighting(["sum"], symptom=error.symptom, look="in new")
    assert updated(error, now).looks == ("in old", "in new")
    value = Conditions(("sum",), "forward", WRONG, looks=("zero",))
    assert updated(value, sighting(["sum"])).looks == ("zero",)
    assert updated(value, sighting(["sum"]), borrowed=True).looks == ("zero", "far off")


def test_an_entry_of_format_1_takes_the_look_and_the_op_of_its_case():
    value = Conditions(("sum",), "forward", WRONG)
    assert updated(value, sighting(["sum"])).looks == ("far off",)
    assert updated(value, sighting(["sum"]), needs_poison=True).looks == ()
    family = tuple(op for op in RELEASED_OPS if OPS[op].family == "reduction")
    error = Conditions(family, "forward", "raises Error: x")
    assert updated(error, sighting(["sum"], symptom=error.symptom)).ops == ("sum",)


def test_an_id_follows_the_backend_and_the_symptom_but_not_the_release():
    def named(target, **change):
        return finding_id(parse_spec(target), "sum", replace(LISTED, **change))

    assert named("torch") == named("torch@2.6.0") != named("torch", symptom="crash")
    assert named("torch")[-6:] != named("torch:compile")[-6:]


def test_a_crash_covers_only_its_own_signal():
    claims = claims_of(symptom="crash", looks=("SIGSEGV",))
    assert claims.covering(sighting(["sum"], symptom="crash", look="SIGSEGV"))
    assert not claims.covering(sighting(["sum"], symptom="crash", look="SIGFPE"))


def test_an_entry_for_a_chain_needs_the_one_step_to_feed_the_other():
    claims = claims_of(needs=("after flip",))
    assert claims.covering(sighting(["flip"], ["sum", "after flip"]))
    assert not claims.covering(sighting(["sum"], ["flip", "after sum"]))
    assert not claims.covering(sighting(["flip"], ["sum"], ["add", "after flip", "after sum"]))


@pytest.mark.parametrize(
    "name",
    [
        *("unsigned char", "signed char", "long unsigned int", "c10::Half", "c10::BFloat16"),
        *("c10::complex<float>", "c10::complex<c10::Half>", "ComplexDouble"),
    ],
)
def test_a_dtype_is_no_part_of_a_message_however_it_is_named(name):
    plain = symptom_of("RuntimeError: got long int != float")
    assert symptom_of(f"RuntimeError: got long int != {name}") == plain


def test_a_stored_symptom_loses_what_was_left_of_a_dtype():
    now = symptom_of("RuntimeError: got long int != signed char")
    assert without_numbers("raises RuntimeError: got _ _ != unsigned _") == now
    assert without_numbers("raises RuntimeError: got _ != c_::_<_>") == now


def test_words_that_only_resemble_a_dtype_stay_in_a_message():
    assert symptom_of("Error: no unsigned types") != symptom_of("Error: no signed types")


def test_numbers_are_no_part_of_a_message():
    texts = "1 byte at 0x7f", "3e+09 bytes at 0xa0", "-12.5 bytes at 0x1"
    assert len({symptom_of(f"RuntimeError: cannot read {text}") for text in texts}) == 1


def test_the_rank_of_a_printed_array_is_no_part_of_a_message():
    lines = (str(np.ones((2,) * rank)).splitlines()[0] for rank in (1, 2, 4))
    now = {symptom_of(f"TypeError: Inputs {line}") for line in lines}
    assert now == {without_numbers("raises TypeError: Inputs [[_")}


def test_two_causes_never_get_one_id():
    spec, way = parse_spec("torch"), Conditions(("max",), "forward", WRONG, ("~NaN",))
    first, other = finding_id(spec, "max", way), replace(way, needs=("~plus infinity",))
    assert finding_id(spec, "max", other) == first != finding_id(spec, "max", other, {first})


@pytest.mark.parametrize(
    ("wrong", "other_cause"), [("keepdims", False), ("keepdims or a.ndim > 1", True)]
)
def test_a_hit_that_fails_without_what_is_needed_is_something_else(
    start, project, monkeypatch, wrong, other_cause
):
    source = f"""
    from numpy import *
    def sum(a, keepdims=False, **options):
        return a.sum(keepdims=keepdims, **options) + bool({wrong})
    from builtins import bool
    """
    project.write(f"examined_{other_cause}.py", source)
    monkeypatch.chdir(project.path)
    started, claims = start(f"module:examined_{other_cause}"), claims_of(needs=("keepdims",))
    case = case_of("sum", np.ones((2, 2)), keepdims=True)
    with CaseRunner(started, Job(started.target.spec)) as runner:
        match = claims.covering(sighted(runner.run(case)[0]))
        assert (something_else(runner, claims, case, match) is not None) == other_cause


def test_an_edit_does_not_swap_one_mistake_for_another(start, project, monkeypatch):
    """The kernel takes an empty operand by mistake, and batches on purpose."""
    source = """
    import numpy as np
    from numpy import *
    def convolve(a, b, mode="full"):
        plain = a.ndim == b.ndim == 1 and a.size and b.size
        return np.convolve(a, b, mode) if plain else np.zeros(1)
    """
    project.write("batches.py", source)
    monkeypatch.chdir(project.path)
    started = start("module:batches")
    claims = claims_of("convolve", "accepted", ("~rank <= 1, operand 1",))
    case = case_of("convolve", np.ones(0), np.ones(2))
    with CaseRunner(started, Job(started.target.spec)) as runner:
        match = claims.covering(sighted(runner.run(case)[0]))
        assert something_else(runner, claims, case, match) is None


def test_accept_records_the_backends_on_which_the_case_failed(tmp_path):
    finding = load_report(ROOT / "tests/released/format1/red").findings[0]
    backends = {"pytensor:c": "fails too", "pytensor:jax": "passes", "pytensor:numba": "not run: x"}
    accept(tmp_path / "k.toml", [replace(finding, target="pytensor:py", backends=backends)], "x")
    names = ["pytensor:py", *backends]
    corpus = [CorpusCase(name, "", finding.case) for name in names]
    stored = Stored(load_known(tmp_path / "k.toml"), corpus)
    jobs = [Job(parse_spec(name)) for name in names]
    assert [len(stored.known_on(job)) for job in jobs] == [1, 1, 0, 0]
    assert [len(stored.corpus_for(job)) for job in jobs] == [0, 0, 1, 1]


@pytest.mark.parametrize(("length", "covered"), [(127, False), (128, True)])
def test_the_look_of_a_result_that_wraps_says_nothing(start, length, covered):
    started = start("module:numpy")
    with CaseRunner(started, Job(started.target.spec)) as runner:
        prepared = runner.prepare(case_of("sum", np.ones(length, "int32"), dtype="int8"))
    match = claims_of(looks=("far off",)).covering(sighting_of(prepared, WRONG, "zero"))
    assert bool(match) == covered


@pytest.mark.parametrize(
    ("needs", "dtypes", "alike"),
    [
        (("after negative", "huge value"), ("int8", "int32"), True),
        (("after negative", "huge value"), ("int32", "float32"), False),
        (("after negative", "huge value"), ("uint64",), False),
        (("after negative", "huge value"), (), False),
        (("after negative", "empty"), ("int32",), False),
        (("huge value",), ("int32",), False),
    ],
)
def test_an_integer_overflow_between_steps_has_one_cause_behind_any_feeder(needs, dtypes, alike):
    listed = Conditions(("sum",), "forward", WRONG, ("after multiply", "huge value"), ("int32",))
    assert overflow_alike(replace(listed, needs=needs, dtypes=dtypes), listed) == alike
