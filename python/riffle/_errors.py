"""The exceptions and the warning, and the library's messages in Python's terms."""

import difflib
import keyword
import re

from . import _native


class Error(Exception):
    """Any failure of Riffle's."""

    __module__ = "riffle"


class ArgumentError(Error, ValueError):
    """An option, array or file is wrong, or could be read in two ways."""

    __module__ = "riffle"


class RiffleWarning(UserWarning):
    """Something that a search noticed and got past."""

    __module__ = "riffle"


# A flag, then the words that may be its value and the alternatives to that, as in "--metric l2, dot or cosine".
_WORD = r"-?\w+(?:[.+-]\w+)*"
_FLAG = re.compile(rf"(?<![^\s(])(?:--(?P<name>[a-z][a-z-]+)|-k\b)(?P<values> {_WORD}(?:(?:, | or ){_WORD})*)?")
_NUMBER = re.compile(r"-?\d[-+\d.e]*")
# After an option that takes any text, only these words are values, and others go on with the sentence.
_NAMED_VALUES = frozenset("none tab space comma semicolon files ids cpu gpu all".split())
_UNKNOWN_OPTION = re.compile(r"there is no option '(.*)'; choose from (.*)")
_COMMAND_LINE_OPTION = re.compile(r"the option (\S+) is only for the command line; .*")


def keyword_of(option: str) -> str:
    name = option.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def _is_value(option: str, word: str) -> bool:
    if _native.Options.accept(option, "any text"):
        return word in _NAMED_VALUES or bool(_NUMBER.fullmatch(word))
    return _native.Options.accept(option, word)


def _reword_flag(found: re.Match[str]) -> str:
    option = found["name"] or "k"
    if not _native.Options.accept(option, None):
        return found[0]
    if _native.Options.accept(option, "true") and not _native.Options.accept(option, "any text"):
        return f"{option}=True{found['values'] or ''}"
    # The list alternates between a joint and a word, after an empty start.
    parts = re.split(r"(^ |, | or )", found["values"] or "")
    for at in range(2, len(parts), 2):
        word = parts[at]
        if not _is_value(option, word):
            break
        parts[at] = word if _NUMBER.fullmatch(word) else f'"{word}"'
        parts[1] = "="
    return keyword_of(option) + "".join(parts)


def reword(message: str) -> str:
    """Turns "give --probe-type bits" into 'give probe_type="bits"', and so on."""
    if unknown := _UNKNOWN_OPTION.fullmatch(message):
        nearest = difflib.get_close_matches(unknown[1], unknown[2].split(", "), n=1, cutoff=0.75)
        advice = f"did you mean {keyword_of(nearest[0])}?" if nearest else "`riffle match --help` lists them"
        return f"there is no option {keyword_of(unknown[1])}; {advice}"
    if refused := _COMMAND_LINE_OPTION.fullmatch(message):
        return f"the option {keyword_of(refused[1])} is only for the command line"
    return _FLAG.sub(_reword_flag, message).replace("riffle_matcher_place", "riffle.Matcher")


def from_library(message: str, blames_argument: bool) -> Error:
    """The extension calls this for the exception that it raises."""
    return (ArgumentError if blames_argument else Error)(reword(message))
