"""MHDA, the multi-view heterogeneous dual-stream graph autoencoder."""

from cdabench import Model, hookimpl
from cdabench_plugins.mhda.model import Mhda


@hookimpl
def register_models() -> list[type[Model]]:
    return [Mhda]
