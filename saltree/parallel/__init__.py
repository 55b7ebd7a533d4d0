"""A map over many items, on this machine's cores or on a Dask cluster."""

from saltree.parallel.failures import Failure, failure_report
from saltree.parallel.workers import Scheduler, Workers

__all__ = ["Failure", "Scheduler", "Workers", "failure_report"]
