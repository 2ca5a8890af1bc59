"""From the name of a target to its class, among ours and those that other packages add."""

import sys
from functools import cache
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from fuzzspec.errors import TargetMistake, UsageError, unknown_name
from fuzzspec.targets.array_api import ArrayAPITarget
from fuzzspec.targets.base import Target
from fuzzspec.targets.jax import JaxTarget
from fuzzspec.targets.module import ModuleTarget
from fuzzspec.targets.mxnet import MXNetTarget
from fuzzspec.targets.pytensor import PyTensorTarget
from fuzzspec.targets.spec import OF_A_MODULE, TargetSpec
from fuzzspec.targets.torch import TorchTarget
from fuzzspec.targets.torch_triton import TorchTritonTarget

BUILT_IN: dict[str, type[Target]] = {
    "torch": TorchTarget,
    "pytensor": PyTensorTarget,
    "mxnet": MXNetTarget,
    "jax": JaxTarget,
    "module": ModuleTarget,
    "array-api": ArrayAPITarget,
}
BACKENDS_APART: dict[tuple[str, str], type[Target]] = {("torch", "triton"): TorchTritonTarget}
DEFAULT_TARGETS = (
    *("torch", "pytensor:py", "pytensor", "mxnet", "jax"),
    *("torch:gpu", "pytensor:jax:gpu", "mxnet:gpu", "jax:gpu"),
)


def target_for(spec: TargetSpec) -> Target:
    kind = _from_file(spec) if spec.path else BUILT_IN.get(spec.name) or _plugin(spec.name)
    if spec.name not in OF_A_MODULE and spec.backend not in kind.backends:
        names = [f"{spec.name}:{backend}".rstrip(":") for backend in kind.backends]
        raise unknown_name("target", spec.text, names + [f"{spec.name}:gpu"] * kind.has_gpu)
    if spec.gpu and not kind.has_gpu:
        raise UsageError(f"{spec.text!r}: this target has no GPU backend.")
    return BACKENDS_APART.get((spec.name, spec.backend), kind)(spec)


def _from_file(spec: TargetSpec) -> type[Target]:
    name, names = spec.name.rpartition(":")[2], vars(_module_at(spec.path))
    classes = {k: x for k, x in names.items() if isinstance(x, type) and issubclass(x, Target)}
    own = [key for key, kind in classes.items() if not kind.__module__.startswith("fuzzspec.")]
    if name not in own:
        there = f"It has {', '.join(own)}." if own else "It has none."
        raise TargetMistake(
            f"{spec.path} has no subclass of fuzzspec.Target called {name}. {there}"
        )
    return classes[name]


@cache
def _module_at(path: str) -> ModuleType:
    found = spec_from_file_location(f"{Path(path).stem}_{len(sys.modules)}", path)
    assert found and found.loader
    module = sys.modules[found.name] = module_from_spec(found)
    sys.path += {str(Path(path).parent)} - {*sys.path}
    try:
        found.loader.exec_module(module)
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise TargetMistake(f"Cannot load a target from {path}: {problem}") from None
    return module


def _plugin(name: str) -> type[Target]:
    plugins = {entry.name.lower(): entry for entry in entry_points(group="fuzzspec.targets")}
    if name not in plugins:
        raise unknown_name("target", name, [*BUILT_IN, *plugins])
    try:
        kind = plugins[name].load()
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
    else:
        if isinstance(kind, type) and issubclass(kind, Target):
            return kind
        problem = "it is no subclass of fuzzspec.Target"
    raise TargetMistake(f"Cannot load the target {name} from {plugins[name].value}: {problem}.")
