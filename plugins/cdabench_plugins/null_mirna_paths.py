"""A control for side links that restate the labels."""

from numpy.random import Generator

from cdabench import Floats, Model, Size, TrainingView, hookimpl, incidence


class NullMirnaPaths(Model):
    """The number of miRNAs that are linked to both the circRNA and the disease.

    It uses no circRNA-disease link. Where a dataset's tables were cut from the same
    (circRNA, miRNA, disease) records, hiding a link leaves the other two sides of its triangle in
    view, and this count finds it. A model that reads miRNA links has to beat this control.
    """

    name = "null-mirna-paths"
    version = 1
    control = True
    inputs = ("mirnas",)

    def score(self, view: TrainingView, rng: Generator) -> Floats:
        mirnas = view.mirnas
        to_mirnas = incidence(mirnas.circrna_mirna, (view.shape[0], mirnas.count))
        to_diseases = incidence(mirnas.mirna_disease, (mirnas.count, view.shape[1]))
        paths: Floats = (to_mirnas @ to_diseases).toarray()
        return paths

    def memory(self, size: Size) -> int:
        # The sparse product can be full, at 16 bytes a pair, beside its dense copy.
        return 24 * size.circrnas * size.diseases


@hookimpl
def register_models() -> list[type[Model]]:
    return [NullMirnaPaths]
