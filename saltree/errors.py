"""The errors that saltree raises for bad input. Each message names the cause."""


class SaltreeError(Exception):
    """The base of all of saltree's errors. Most of them are also a `ValueError`.

    Examples
    --------
    >>> import saltree
    >>> try:
    ...     saltree.cues.CenterPrior(radius=0)
    ... except saltree.errors.SaltreeError as error:
    ...     print(error)
    radius must be a finite number, above 0; got 0
    """


class ImageError(SaltreeError, ValueError):
    """A picture, mask, map or label image cannot be used."""


class HierarchyError(SaltreeError, ValueError):
    """A graph is not a hierarchy, or lacks what a step reads."""


class StructureError(HierarchyError):
    """A step needs another structure, such as a merge tree and not a pyramid."""


class LimitError(SaltreeError, ValueError):
    """A graph would be past a stated limit on working pixels, regions or edges."""


class CueError(SaltreeError, ValueError):
    """A cue, distance or merge cost gave something that cannot be used."""


class OptionError(SaltreeError, ValueError):
    """An option is unknown or out of range."""


class ConvergenceError(SaltreeError, RuntimeError):
    """An iterative solver did not reach its tolerance.

    Parameters
    ----------
    message : str
        What did not converge.
    residuals : list of float, optional
        The residual after each iteration. The attribute of this name keeps it.
    """

    def __init__(self, message: str, residuals: list[float] | None = None) -> None:
        super().__init__(message)
        self.residuals = residuals or []


class DatasetError(SaltreeError, ValueError):
    """Files are missing from a data set, or their names clash."""


class FormatError(SaltreeError, ValueError):
    """A file or array is damaged, too new, or not of the format expected."""


class BackboneError(OptionError):
    """The neural backbone, or a package that it needs, is not available."""


class ClusterError(OptionError):
    """A Dask cluster cannot be reached, or workers cannot run the job."""
