"""MATLAB files, in which papers ship similarities and sequences."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdabench.data.limits import check_limit
from cdabench.errors import DataError


def read_variable(path: Path) -> NDArray[Any]:
    """Return the only variable of a ``.mat`` file."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        check_limit("bytes", path.stat().st_size, path.name)
        content = loadmat(path, squeeze_me=True)
    except (OSError, ValueError, IndexError, NotImplementedError, MatReadError) as error:
        raise DataError(f"{path.name} cannot be read as a MATLAB file: {error}.") from None
    values = [value for name, value in content.items() if not name.startswith("__")]
    if len(values) != 1:
        raise DataError(f"{path.name} must hold one variable; it has {len(values)}.")
    return np.asarray(values[0])
