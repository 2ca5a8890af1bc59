"""`python -m fuzzspec` in a fork of a process that has done its imports, which saves a second."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
from tempfile import NamedTemporaryFile

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", "fuzzspec.cli.fuzzing", "fuzzspec.cli.findings", "typer"])


def _become_the_command(arguments, folder, environment, outputs):
    for descriptor, name in enumerate(outputs, 1):
        os.dup2(os.open(name, os.O_WRONLY | os.O_APPEND), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    sys.argv[1:] = arguments
    try:
        runpy.run_module("fuzzspec", run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # A fork would skip them.


def run_forked(arguments, folder, environment, timeout):
    with NamedTemporaryFile("r") as out, NamedTemporaryFile("r") as err:
        given = arguments, folder, environment, (out.name, err.name)
        process = FORKS.Process(target=_become_the_command, args=given)
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, process.exitcode, out.read(), err.read())
