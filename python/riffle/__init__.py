"""Exact nearest-neighbour search on OpenCL devices.

with riffle.Matcher(gallery, metric="hamming") as matcher:
    scores, records = matcher.search(probes, k=10)
"""

from ._devices import Device, devices
from ._errors import ArgumentError, Error, RiffleWarning
from ._matcher import Matcher, Placement, SearchStats
from ._native import version as __version__
from ._results import Neighbours, Ranges

__all__ = [
    "ArgumentError",
    "Device",
    "Error",
    "Matcher",
    "Neighbours",
    "Placement",
    "Ranges",
    "RiffleWarning",
    "SearchStats",
    "__version__",
    "devices",
]
