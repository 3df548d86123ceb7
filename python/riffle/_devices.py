"""The OpenCL devices that can run Riffle."""

from dataclasses import dataclass, field

from . import _native


@dataclass(frozen=True)
class Device:
    """A device, which the option `device` takes as it is or by its index."""

    index: int
    name: str
    type: str  # "gpu", "cpu" or "other"
    is_default: bool
    memory_bytes: int
    platform: str
    version: str = field(repr=False)
    driver: str = field(repr=False)
    shares_host_memory: bool = field(repr=False)
    compute_units: int = field(repr=False)
    largest_buffer_bytes: int = field(repr=False)
    # What the options `transfer`, `readback`, `update` and `kernel` can be here, besides "auto".
    transfers: tuple[str, ...] = field(repr=False)
    readbacks: tuple[str, ...] = field(repr=False)
    updates: tuple[str, ...] = field(repr=False)
    kernels: tuple[str, ...] = field(repr=False)


def devices() -> list[Device]:
    """Lists the devices, as `riffle devices` does. Raises `Error` where there is none."""
    return [Device(**facts) for facts in _native.list_devices()]
