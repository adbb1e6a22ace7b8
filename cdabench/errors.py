"""The errors that cdabench raises on purpose."""


class CdabenchError(Exception):
    """Base of every deliberate error. The command line exits with ``exit_code``."""

    exit_code = 1


class InputError(CdabenchError):
    """A wrong call or a bad file."""

    exit_code = 2


class UnknownNameError(InputError):
    """No model, dataset, protocol or metric has this name."""


class DataError(InputError):
    """A data file cannot be fetched, read or trusted."""


class UnsupportedProtocolError(InputError):
    """The dataset lacks what the protocol splits by, or is too small for it."""


class ModelError(CdabenchError):
    """A model broke the contract of :class:`cdabench.Model`."""


class TrackingError(CdabenchError):
    """MLflow could not be reached or written."""
