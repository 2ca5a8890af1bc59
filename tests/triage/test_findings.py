"""One finding for each cause, in its smallest form, and the same on any seed."""

import pytest
import tomlkit
from helpers import OFF_BY_ONE

from fuzzspec.execution.symptoms import symptom_of
from fuzzspec.identity.needs import needed_traits
from fuzzspec.model.case import Case, Input
from fuzzspec.ops import OPS
from fuzzspec.store.cases import case_text

THREE_FAULTS = """
def sum(a, **options):
    out = np.sum(a, **options)
    wrong = not a.flags.c_contiguous or options.get("keepdims") or max(a.shape, default=0) > 64
    return out + np.ones_like(out) if wrong else out
"""


@pytest.mark.slow
def test_faults_in_one_op_are_told_apart_with_the_same_ids_on_any_seed(project):
    project.kernels(THREE_FAULTS)
    seen = []
    for seed in (2, 3):
        project.fuzz(more=f"--out {seed}", seed=seed)
        findings = project.findings(out=str(seed))
        seen.append({finding["id"]: finding["explanation"][0] for finding in findings})
    assert seen[0].keys() == seen[1].keys()
    assert sorted(seen[0].values()) == [
        "Only when keepdims is on.",
        "Only when more than 64 elements are reduced at a time.",
        "Only when the operand is not contiguous.",
    ]


def test_jobs_change_neither_cases_nor_ids(project):
    project.kernels(OFF_BY_ONE)
    reports = []
    for jobs in (1, 2):
        project.env["PYTHONHASHSEED"] = str(jobs)
        project.fuzz(more=f"--op dot --jobs {jobs} --out {jobs}")
        report = project.report(str(jobs))
        targets = [target | {"seconds": None} for target in report["targets"]]
        reports.append((report["coverage"], targets, [f["id"] for f in report["findings"]]))
    assert reports[0] == reports[1]
    assert len(reports[0][2]) == 1


def test_the_step_that_first_goes_wrong_is_blamed(project):
    project.kernels("def reshape(a, shape):\n    return np.reshape(a, shape, order='F')")
    project.fuzz("dot", "--op max --op add")
    (finding,) = project.findings()
    assert (finding["op"], finding["steps"]) == ("reshape", ["reshape"])


def test_a_slice_that_only_leaves_a_layout_is_shrunk_away(project):
    project.kernels("""
        def cumsum(a, **options):
            return np.cumsum(a[::-1] if a.ndim == 1 and a.strides[0] < 0 else a, **options)
    """)
    steps = OPS["getitem"].step("a", index="::-2"), OPS["cumsum"].step(["t1"])
    project.write("case.json", case_text(Case((Input((4,), "float32"),), steps)))
    shrunk = project.fuzzspec("shrink case.json --target module:kernels").stdout
    assert "reversed" in shrunk and "getitem" not in shrunk


def test_ops_that_share_a_fault_share_a_finding(project):
    project.kernels("""
        def var(a, ddof=0, **options):
            return np.var(a, **options)
        def std(a, ddof=0, **options):
            return np.std(a, **options)
    """)
    project.fuzz("std", "--op var --op moments")
    (finding,) = project.findings()
    assert (finding["op"], finding["inputs"][0]["shape"]) == ("var", [2])
    assert "The same with std, moments." in finding["explanation"]
    assert "ddof" not in finding["nearest_passing"]


def test_an_answer_where_numpy_refuses(project):
    project.kernels("""
        def sum(a, axis=None, **options):
            return np.sum(a, axis=tuple(set(axis)) if isinstance(axis, tuple) else axis, **options)
    """)
    project.fuzz(more="--max-examples 8000")
    (finding,) = project.findings()
    assert (finding["kind"], finding["expected_shape"]) == ("accepted", None)
    assert project.repro_status(finding) == 1
    project.kernels("")
    assert project.repro_status(finding) == 0


def test_a_mismatch_that_never_comes_back_is_listed(project):
    project.kernels("""
        def sum(a, **options):
            out = np.sum(a, **options)
            if out.size and out.dtype == np.int64 and not os.path.exists("happened"):
                open("happened", "w").close()
                return out + 1
            return out
    """)
    assert project.fuzz().returncode == 0
    assert [finding["status"] for finding in project.report()["findings"]] == ["unconfirmed"]


def test_a_tolerance_switches_to_plain_allclose(project):
    project.kernels("""
        def sum(a, **options):
            out = np.sum(a, **options)
            return out * out.dtype.type(1.001) if out.dtype.kind == "f" and a.size < 4 else out
    """)
    assert project.fuzz(more="--rtol 0.01 --atol 1e300").returncode == 0
    assert project.fuzz(more="--max-findings 1").returncode == 1


def test_needed_traits_are_the_fewest_that_separate():
    own = ["strided", "second strided", "long", "float"]
    failing = [["strided", "second strided", "float"]]
    passing = [["long", "float"], ["strided", "long", "float"]]
    assert needed_traits(own, failing, passing) == ["second strided"]


def test_an_error_is_known_by_its_words_and_not_its_particulars():
    one = "TypeError: Cannot convert Scalar(float64, shape=()) to int8 at 0x7f. Try Mul.0"
    other = "TypeError: Cannot convert Vector(bool, shape=(?,)) to float32 at 0x11. Try Add.0"
    assert symptom_of(one) == symptom_of(other) != symptom_of("TypeError: Cannot cast Scalar()")
    assert symptom_of(f"No key task-{'1a' * 16}") == symptom_of(f"No key task-{'b2' * 16}")


def test_a_confirmed_failure_stays_a_finding_though_later_processes_pass(project):
    project.kernels("""
        def sum(a, **options):
            os.makedirs(f"processes/{os.getpid()}", exist_ok=True)
            return np.sum(a, **options) + (1 if len(os.listdir("processes")) <= 2 else 0)
    """)
    assert project.fuzz(more="--max-examples 1").returncode == 1
    (finding,) = project.findings()
    assert (finding["shrunk"], len(list(project.path.rglob("corpus/*/*")))) == (False, 1)


@pytest.mark.slow
def test_a_fault_of_a_vector_path_is_one_finding_with_one_repeated_element(project):
    project.kernels("""
        def hypot(a, b):
            out = np.hypot(a, b)
            if out.nbytes < 64:
                return out
            with np.errstate(all="ignore"):
                overflows = np.isinf(np.divide(a, b)) & np.isfinite(a) & np.not_equal(b, 0)
            return np.where(overflows, np.nan, out)
    """)
    project.fuzz("hypot", "--max-examples 3000")
    (finding,) = project.findings()
    assert {len(operand["shape"]) for operand in finding["inputs"]} <= {0, 1}
    assert (finding["expected_shape"], "(all " in finding["call"]) in (([8], True), ([16], True))
    assert "np.full(" in finding["script"]
    assert project.repro_status(finding) == 1


def test_a_failure_that_needs_an_integer_to_wrap_ends_in_small_numbers(project):
    project.kernels("""
        def abs(a):
            return np.maximum(np.abs(a), 0) if a.dtype.kind == "i" else np.abs(a)
    """)
    project.fuzz("abs", "--dtype int8")
    (finding,) = project.findings()
    assert finding["inputs"][0]["dtype"] == "int8"


@pytest.mark.slow
def test_a_wrong_dtype_is_not_found_again_as_a_wrong_value_in_a_buffer(project):
    project.kernels("""
        def sqrt(a):
            return np.sqrt(a).astype(a.dtype)
    """)
    project.fuzz("sqrt", "--max-examples 6000 --dtype int64")
    assert [finding["kind"] for finding in project.findings()] == ["dtype"]


def test_a_view_that_moves_an_axis_of_length_1_shrinks_to_a_transposed_input(project):
    project.kernels("""
        def sum(a, **options):
            return np.sum(a, **options) + (a.ndim == 2 and a.strides[0] < a.strides[1])
    """)
    steps = (OPS["transpose"].step("a"), OPS["sum"].step(["t1"]))
    project.write("case.json", case_text(Case((Input((1, 2), "float32"),), steps)))
    project.fuzzspec("shrink case.json --target module:kernels")
    (finding,) = project.findings(out="reports/latest/shrunk")
    assert finding["steps"] == ["sum"]


def test_stale_state_is_one_finding_whichever_calls_leave_it(project):
    project.kernels("""
        seen = set()

        def sum(a, **options):
            stale = a.ndim in (2, 3) and 5 - a.ndim in seen
            seen.add(a.ndim)
            return np.sum(a, **options) + np.array(stale, a.dtype)
    """)
    project.fuzz(more="--max-examples 300")
    (finding,) = [x for x in project.findings() if "earlier" in x["case"]]
    assert len(finding["conditions"]) == 2


@pytest.mark.parametrize(("spoiling_rank", "new"), [(3, False), (2, True)])
def test_a_crash_is_known_if_the_earlier_call_that_it_needs_is(project, spoiling_rank, new):
    project.kernels(f"""
        ranks = set()

        def sum(a, **options):
            ranks.add(a.ndim)
            if (a.ndim == 3 and a.dtype == "int32") or (a.ndim == 1 and {spoiling_rank} in ranks):
                os.abort()
            return np.sum(a, **options)
    """)
    case = case_text(Case((Input((1, 1, 1), "int32"),), (OPS["sum"].step("a"),)))
    way = {"ops": ["sum"], "phase": "forward", "symptom": "crash", "needs": ["rank >= 3"]}
    entry = {"id": "listed", "target": "module:kernels", "reason": "r", "kind": "crash"}
    entry |= {"summary": "", "conditions": [way | {"looks": ["any"]}], "case": case}
    project.write("known.toml", tomlkit.dumps({"format": 1, "finding": [entry]}))
    project.fuzz(more="--max-examples 150 --known known.toml")
    assert bool(project.findings()) == new


@pytest.mark.slow
def test_a_nan_that_a_copy_lets_through_is_one_finding_wherever_it_lies(project):
    project.kernels("""
        def tril(a, k=0):
            return np.where(np.isfinite(a), np.tril(a, k), a)
    """)
    project.fuzz("tril", "--max-examples 3000")
    assert len(project.findings()) == 1


def test_an_operand_that_a_step_gives_away_is_one_finding_whatever_writes_to_it(project):
    project.kernels("""
        given = [None]

        def real(a):
            given[0] = np.real(a)
            return given[0]

        def overwriting(function):
            def kernel(a, **options):
                result = function(a, **options)
                if a is given[0] and a.flags.writeable:
                    result = np.copy(result)
                    a[...] = 77
                return result
            return kernel

        exp, sort = map(overwriting, (np.exp, np.sort))
    """)
    for op in ("exp", "sort"):
        case = Case((Input((2,), "float32"),), (OPS["real"].step("a"), OPS[op].step(["t1"])))
        project.write(f"reports/latest/corpus/module-kernels/{op}.json", case_text(case))
    project.fuzz("exp", "--op sort --max-examples 1")
    (finding,) = [x for x in project.findings() if x["kind"] == "mutation"]
    assert {op for way in finding["conditions"] for op in way["ops"]} == {"exp", "sort"}
