"""The reasons why there is no report. A broken machine is not one of them."""


class DoctorError(Exception):
    """The doctor gave no report."""


class UsageError(DoctorError, ValueError):
    """The doctor refused an option."""


class ProgramNotFoundError(DoctorError):
    """The program that belongs to this package is not installed."""
