"""Runs the files that `--ops` names. A job carries their text, for processes on other machines."""

import linecache
import sys
import threading
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from fuzzspec.errors import UsageError
from fuzzspec.model.plain_text import first_line
from fuzzspec.ops import OWN_OPS
from fuzzspec.ops.parts.declaration import Op
from fuzzspec.own import declaring
from fuzzspec.own.building import declared_op
from fuzzspec.own.reference import users_line


class OpsFile(NamedTuple):
    path: Path
    text: str


_loaded: dict[OpsFile, list[Op]] = {}
_loading = threading.Lock()


def load_ops(files: tuple[OpsFile, ...]) -> list[Op]:
    """Each file runs once in a process."""
    with _loading:
        for file in files:
            if file not in _loaded:
                _loaded[file] = _declared_in(file)
        ops = [op for file in files for op in _loaded[file]]
        names = [op.name for op in ops]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"The op {twice} is declared twice. Give each a name of its own.")
        OWN_OPS.update(zip(names, ops, strict=True))
    return ops


def _declared_in(file: OpsFile) -> list[Op]:
    module, declaring.latest[:] = _module_for(file), []
    try:
        exec(compile(file.text, str(file.path), "exec"), vars(module))
    except SyntaxError as error:
        line = f", line {error.lineno}" * bool(error.lineno)
        raise UsageError(f"{error.filename or file.path}{line}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        problem = f"{type(error).__name__}: {first_line(str(error))}"
        raise UsageError(f"Running {file.path}{users_line(error)} raises {problem}") from None
    # Those of a module that it imports count only if it has them under a name.
    named = filter(None, map(declaring.declaration_of, vars(module).values()))
    own = (x for x in declaring.latest if _is_made_in(x, module))
    if not (declarations := list(dict.fromkeys([*own, *named]))):
        raise UsageError(f"{file.path} declares no op. Put @fuzzspec.op(shapes=...) on a function.")
    folders = [file.path.parent, Path.cwd()]
    return [declared_op(getattr(x.reference, "__name__", ""), x, folders) for x in declarations]


def _is_made_in(declaration: declaring.Declaration, module: ModuleType) -> bool:
    home = sys.modules.get(getattr(declaration.reference, "__module__", ""))
    return home is module or home is None or home.__name__.startswith(("numpy", "scipy"))


def _module_for(file: OpsFile) -> ModuleType:
    """Under the name that `import` knows it by, if any, so that a worker finds its kernels."""
    name, path = file.path.stem, str(file.path)
    if str(file.path.parent) not in sys.path:
        sys.path.append(str(file.path.parent))
    found = PathFinder.find_spec(name)
    if name in sys.modules or not found or found.origin != path:
        name = f"fuzzspec_ops_{len(_loaded)}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = path
    linecache.cache[path] = len(file.text), None, file.text.splitlines(True), path
    return module
