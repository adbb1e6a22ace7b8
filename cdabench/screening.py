"""The screen that an input must pass before a model gets it."""

from cdabench.dataset.dataset import Dataset
from cdabench.dataset.inputs import InputTable
from cdabench.dataset.leak_checks import Screening, screen


def screen_input(table: InputTable, dataset: Dataset) -> Screening:
    """Test an input against all links of a dataset."""
    return screen(table, dataset.links, dataset.shape)
