"""Score `fuzzspec shrink FILE.py` on real bugs of torch 2.13.0, each among ten lines of other ops.

    python wrapped_bugs.py [NAME ...]

A bug counts if a finding has its own ops, at most `most` steps, and a repro that fails.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = """
import torch

def program(x, w, bias, special):
    h = x @ w + bias
    h = torch.tanh(h) * 2
    h = h - h.mean(dim=0, keepdim=True)
    g = torch.softmax(h, dim=1)
    h = torch.where(g > 0.004, h, -h)
    h = torch.cat([h[:, 120:], h[:, :120]], dim=1)
    {bug}
    y = y.double().reshape(-1)
    z = torch.maximum(y, -y).cumsum(0)
    z = z[-1] + h.sum(dim=1)
    return z.unsqueeze(1) * g

torch.manual_seed(0)
special = torch.ones(300, 240, dtype=torch.{dtype})
{setup}
inputs = [torch.randn(300, 160), torch.randn(160, 240) / 12, torch.randn(240), special]
"""
EAGER, COMPILED = "torch", "torch:compile"


class Bug(NamedTuple):
    target: str
    ops: str
    most: int
    bug: str
    dtype: str = "float32"
    setup: str = ""


BUGS = {
    "kron_transposed": Bug(EAGER, "kron", 1, "y = torch.kron(h[0], h[:110, :100].clone().T)"),
    "fmod_large_quotient": Bug(
        EAGER, "fmod", 1, "y = torch.fmod(h + special, 0.5)", "float64", "special[211, 57] = 1e308"
    ),
    "clip_uint8_negative_bound": Bug(
        EAGER, "clip", 1, "y = ((h.abs() * 2).to(torch.uint8) + special).clamp(-1, 5)", "uint8"
    ),
    "min_int8": Bug(
        COMPILED, "min", 1, "y = ((h.abs() * 9).to(torch.int8) + 30 * special).amin(1)", "int8"
    ),
    "argmin_after_transpose": Bug(
        COMPILED, "argmin", 3, "y = (special.T + 2).argmin()", setup="special[211, 57] = -9"
    ),
    "moments_of_nothing": Bug(COMPILED, "moments", 1, "y = torch.var_mean(h[0, :0])[1]"),
    "floor_divide_rounds_up": Bug(
        COMPILED, "floor_divide", 2, "y = torch.floor_divide(special, special * 0.1) + h"
    ),
    "multiply_by_zero": Bug(
        COMPILED, "multiply", 1, "y = (h + special) * 0", setup="special[211, 57] = torch.inf"
    ),
    "abs_widens_small_integers": Bug(
        COMPILED, "abs astype", 2, "y = special.abs().int() + h", "int8", "special[211, 57] = -128"
    ),
    "expm1_cancels": Bug(COMPILED, "expm1", 1, "y = torch.expm1(g * 1e-8)"),
    "repeat_flip_reads_outside": Bug(
        COMPILED,
        "repeat flip",
        4,
        "y = special.T.flatten().repeat_interleave(2).flip(0)",
        setup="special = torch.randn(300, 240)",
    ),
    "copy_sees_later_update": Bug(
        COMPILED,
        "setitem add",
        3,
        "bias[:] = special[:]; special += 1; y = h + bias",
        setup="special = torch.randn(240)",
    ),
    "shift_overlaps": Bug(COMPILED, "setitem", 3, "bias[1:] = bias[:-1].clone(); y = h + bias"),
}


def shrunk(bug: Bug, folder: Path) -> tuple[bool, str]:
    (folder / "report.py").write_text(PROGRAM.format(**bug._asdict()))
    command = [sys.executable, "-m", "fuzzspec", "shrink", "report.py", "--target", bug.target]
    done = subprocess.run([*command, "--out", "out"], cwd=folder, capture_output=True, text=True)
    if done.returncode != 1:
        return False, f"exit status {done.returncode}: {done.stdout}{done.stderr}".strip()
    findings = json.loads((folder / "out/report.json").read_text())["findings"]
    for finding in findings:
        if set(bug.ops.split()) <= set(finding["steps"]) and len(finding["steps"]) <= bug.most:
            repro = [finding["python"], folder / "out" / finding["repro"]]
            elements = sum(math.prod(x["shape"]) for x in finding["inputs"])
            fails = subprocess.run(repro, capture_output=True).returncode != 0
            return fails, f"{', '.join(finding['steps'])} on {elements} elements"
    return False, "; ".join(finding["call"][:300] for finding in findings)


def main() -> int:
    names, counted = sys.argv[1:] or list(BUGS), 0
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            began = time.monotonic()
            counts, words = shrunk(BUGS[name], Path(folder))
        counted += counts
        print(
            f"{'ok  ' if counts else 'MISS'} {name}, {time.monotonic() - began:.0f} s: {words}",
            flush=True,
        )
    print(f"{counted} of {len(names)}")
    return counted < len(names)


if __name__ == "__main__":
    sys.exit(main())
