"""Turns the library's and the validator's messages into short sentences for people."""

import re
from collections.abc import Mapping
from typing import Any

_LONGEST = 600
_PLACES = ("body", "query", "path", "header")


def sentence(text: str) -> str:
    """With a capital and a full stop. A first word that may be a file's name is left as it is."""
    # A file name or a JSON string can hold half a surrogate pair, which UTF-8 cannot.
    text = text.strip().encode(errors="replace").decode()
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]}…"
    text = re.sub(r"^([a-z_]+ must)", r"The value of \1", text)
    if re.match(r"(?!sidelight)[a-z]+[ ,]", text):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "…")) else f"{text}."


def without_force(text: str) -> str:
    """The library's closing advice to use `force` is for programs. The page has buttons in its place."""
    return re.sub(r";[^;]*\buse force\b[^;]*$", ".", text)


def field_of(fault: Mapping[str, Any]) -> str | None:
    """The field that a validator's fault is about."""
    names = [part for part in fault["loc"] if isinstance(part, str) and part not in _PLACES]
    return _as_field(names[-1]) if names else None


def explain(fault: Mapping[str, Any]) -> str:
    field = field_of(fault)
    match fault["type"]:
        case "extra_forbidden":
            return not_taken(field or "")
        case "missing" if field:
            return f"Give a value for {field}."
        case "value_error":
            return sentence(str(fault["ctx"]["error"]))
        case _ if not field:
            return "Send the values as one JSON object, with the header content-type: application/json."
        case "model_attributes_type":
            return f"Give each item of {field} as a JSON object, as in the examples at /docs."
    demand = re.search(r"should [^,]*(, '.*)?", fault["msg"])
    return f"The value of {field} {demand[0] if demand else 'cannot be used'}."


def not_taken(name: str, place: str = "") -> str:
    what = _as_field(name) or "one of the values that were sent"
    return f"This call does not take {what}{place}. Leave it out, or look up the right name at /docs."


def _as_field(name: str) -> str | None:
    """Anything unlike a field's name may be a secret or a photo in the wrong place, so it is not repeated."""
    return name if re.fullmatch(r"[A-Za-z_-]{1,32}", name) else None
