"""From the name of a target to its class, among ours and those that other packages add."""

from importlib.metadata import entry_points

from fuzzspec.errors import TargetMistake, UsageError, unknown_name
from fuzzspec.targets.base import Target
from fuzzspec.targets.jax import JaxTarget
from fuzzspec.targets.module import ModuleTarget
from fuzzspec.targets.mxnet import MXNetTarget
from fuzzspec.targets.pytensor import PyTensorTarget
from fuzzspec.targets.spec import TargetSpec
from fuzzspec.targets.torch import TorchTarget

BUILT_IN: dict[str, type[Target]] = {
    "torch": TorchTarget,
    "pytensor": PyTensorTarget,
    "mxnet": MXNetTarget,
    "jax": JaxTarget,
    "module": ModuleTarget,
}
DEFAULT_TARGETS = (
    *("torch", "pytensor:py", "pytensor", "mxnet", "jax"),
    *("torch:gpu", "pytensor:jax:gpu", "mxnet:gpu", "jax:gpu"),
)


def target_for(spec: TargetSpec) -> Target:
    kind = BUILT_IN.get(spec.name) or _plugin(spec.name)
    if kind is not ModuleTarget and spec.backend not in kind.backends:
        names = [f"{spec.name}:{backend}".rstrip(":") for backend in kind.backends]
        raise unknown_name("target", spec.text, names + [f"{spec.name}:gpu"] * kind.has_gpu)
    if spec.gpu and not kind.has_gpu:
        raise UsageError(f"{spec.text!r}: this target has no GPU backend.")
    return kind(spec)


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
