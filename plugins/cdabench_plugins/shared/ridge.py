"""What the two forms of regularised least squares on GIP kernels have in common."""

from pydantic import Field

from cdabench import Model, Range


class GipRidge(Model):
    """The source and the parameter of ``gip-rls`` and ``rls-kron``."""

    citation = (
        "van Laarhoven, Nabuurs, Marchiori. Gaussian interaction profile kernels for predicting "
        "drug-target interaction. Bioinformatics 27(21):3036-3043, 2011. "
        "doi:10.1093/bioinformatics/btr500"
    )
    fidelity = "reconstructed"
    search_space = {"sigma": Range(0.01, 100.0, log=True)}

    sigma: float = Field(1.0, ge=1e-6)
    """The ridge penalty."""
