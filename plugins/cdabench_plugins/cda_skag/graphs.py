"""CDA-SKAG's fused similarities."""

from cdabench import Axis, Floats
from cdabench_plugins.cda_skag.parameters import Parameters
from cdabench_plugins.shared.fusion import kernel_fusion


def fused_similarity(model: Parameters, axis: Axis) -> Floats:
    """Fuse the GIP kernel with the functional or semantic one, into a group x group matrix."""
    if model.fusion == "filling":
        return axis.group_similarity("integrated")
    own = axis.group_similarity("functional" if axis.name == "circrna" else "semantic")
    gip = axis.group_similarity("gip")
    if model.fusion == "linear":
        return (own + gip) / 2
    return kernel_fusion(
        own,
        gip,
        axis.group,
        k=model.neighbours,
        alpha=model.fusion_alpha,
        rounds=model.fusion_rounds,
    )
