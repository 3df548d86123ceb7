"""Keyword arguments as the library's options. The library alone knows which there are, and checks their values."""

import numbers
import os
from collections.abc import Mapping

import numpy as np

from . import _native
from ._devices import Device
from ._errors import ArgumentError

# Names and values, as the command line would spell them.
Texts = tuple[tuple[str, str], ...]
# The options that take an array in place of a file.
_ARRAY_OPTIONS = frozenset({"record-masks", "probe-masks", "only", "except"})
# The package opens these itself, whatever they are given, since it needs their labels.
_GROUP_OPTIONS = frozenset({"record-groups", "probe-groups"})
_DEPENDENT_OPTIONS = frozenset({"group-score", "clusters"})


def _spell(keyword: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        answers = ("no", "yes") if keyword.endswith("header") else ("false", "true")
        return answers[bool(value)]
    if isinstance(value, (int, np.integer)):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Device):
        return str(value.index)
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return str(np.dtype(value).name)
    # A threshold that is worked out from a tensor is a tensor with no axes.
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        return _spell(keyword, value.item())
    if keyword == "device" and isinstance(value, (list, tuple)):
        return ",".join(_spell(keyword, each) for each in value)
    raise ArgumentError(f"{keyword} cannot be of the type {type(value).__name__}; give a number, a string or a path")


def split_options(options: Mapping[str, object]) -> tuple[Texts, dict[str, object]]:
    """The options that the library takes as text, and by name those that become objects. None means the default."""
    texts, objects = [], {}
    for keyword, value in options.items():
        if value is None:
            continue
        # A trailing underscore frees a name from Python's keywords, as in `except_`.
        name = keyword.rstrip("_").replace("_", "-")
        if name in _GROUP_OPTIONS or (name in _ARRAY_OPTIONS and not isinstance(value, (str, os.PathLike))):
            objects[name] = value
        else:
            texts.append((name, _spell(keyword, value)))
    return tuple(texts), objects


class Settings:
    """One set of options, in the forms that the library takes."""

    def __init__(self, texts: Texts) -> None:
        for name, value in texts:
            if "\0" in name + value:
                raise ArgumentError(f"the option {name!r} holds a NUL character")
        self.for_reading = _native.Options(texts)
        # A matcher refuses the options that say how to read probes, since it is given them ready to search.
        self.matching_texts = tuple(pair for pair in texts if not pair[0].startswith("probe-"))
        self.for_matching = _native.Options(self.matching_texts)

    def make_for_placing(self) -> _native.Options:
        """Leaves out the options that need others, which a search may yet bring."""
        return _native.Options(tuple(pair for pair in self.matching_texts if pair[0] not in _DEPENDENT_OPTIONS))
