"""A map over many items, on this machine's cores or on a Dask cluster."""

from saltree.parallel.workers import Failure, Scheduler, Workers, failure_report, listing

__all__ = ["Failure", "Scheduler", "Workers", "failure_report", "listing"]
