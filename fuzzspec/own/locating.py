"""Source that gives a worker, and a repro, the user's kernel."""

import base64
import keyword
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions
from pathlib import Path
from types import MethodType
from typing import Any

import cloudpickle

from fuzzspec.errors import UsageError, shortened
from fuzzspec.ops.parts.contract import Kernel

FROM_A_FILE = """\
import importlib.util

if {module!r} not in sys.modules:
    spec = importlib.util.spec_from_file_location({module!r}, {path!r})
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    sys.modules.setdefault(spec.name.split(".")[0], sys.modules[spec.name])  # For pickle.
module = sys.modules[{module!r}]
"""
PICKLED = """\
import base64
import pickle

# No module has this kernel under a name, so here is a copy of it.
kernel = pickle.loads(base64.b64decode({data!r}))
"""


def located(kernel: object, folders: Iterable[Path]) -> Kernel:
    """A name's module is looked for in `folders` first."""
    if callable(kernel):
        return _of_an_object(kernel)
    module, _, attributes = (part.strip() for part in str(kernel).partition(":"))
    words = [*module.split("."), *attributes.split(".")]
    if not all(word.isidentifier() and not keyword.iskeyword(word) for word in words):
        raise UsageError(f'cannot read the kernel {shortened(kernel)}. Write "MODULE:FUNCTION".')
    found = (x for x in map(str, folders) if PathFinder.find_spec(words[0], [x]))
    first, dot, rest = attributes.partition(".")
    source = f"from {module} import {first} as kernel\n" + f"\nkernel = kernel.{rest}\n" * bool(dot)
    return Kernel(f"{module}:{attributes}", _with_path(list(found)[:1]) + source)


def _of_an_object(kernel: Callable[..., Any]) -> Kernel:
    name = getattr(kernel, "__qualname__", type(kernel).__name__)
    inner = kernel.func if isinstance(kernel, partial) else kernel
    # A method such as `MyFunction.apply` belongs to the user's class, and not to torch's.
    owner = inner.__self__ if isinstance(inner, MethodType) else inner
    module = sys.modules.get(getattr(owner, "__module__", None) or "")
    named: object = kernel
    attribute = ""
    if isinstance(kernel, MethodType):
        named, attribute = owner, f".{kernel.__name__}"
        name = getattr(owner, "__name__", type(owner).__name__) + attribute
    path, folders = getattr(module, "__file__", None), _users_folders()
    source = _with_path(folders)
    # A script would run again, and with it the very call that asks for this.
    if module and path and module.__name__ != "__main__":
        parts = module.__name__.split(".")
        if not _is_importable(parts, Path(path)):
            source = source or "import sys\n"
            source += FROM_A_FILE.format(module=module.__name__, path=path)
        else:
            source += f"import {module.__name__} as module\n"
        names = [key for key, x in vars(module).items() if x is named and key.isidentifier()]
        if names:
            return Kernel(name, f"{source}\nkernel = module.{names[0]}{attribute}\n")
    try:
        data = base64.b64encode(cloudpickle.dumps(kernel)).decode()
    except Exception as error:
        raise UsageError(
            f"the kernel {name} cannot be sent to a worker ({type(error).__name__}: {error})."
            " Define it at the top level of a module."
        ) from None
    return Kernel(name, source + PICKLED.format(data=data))


def _is_importable(parts: list[str], path: Path) -> bool:
    """pytest can load a test file under a name that no import would find."""
    top = PathFinder.find_spec(parts[0]) if all(map(str.isidentifier, parts)) else None
    places = [top.origin, *(top.submodule_search_locations or ())] if top else []
    found = any(x and path.is_relative_to(Path(x).absolute()) for x in places)
    return found or parts[0] in packages_distributions()  # An editable install has its own finder.


def _users_folders() -> list[str]:
    """The interpreter's own would break a worker in another one."""
    folders = dict.fromkeys(Path(folder).absolute() for folder in sys.path)
    prefixes = sys.prefix, sys.base_prefix
    return [str(x) for x in folders if x.is_dir() and not any(map(x.is_relative_to, prefixes))]


def _with_path(folders: list[str]) -> str:
    return f"import sys\n\nsys.path[:0] = {folders!r}\n" * bool(folders)
