"""The limit on how deeply JSON may be nested."""

import numpy as np

MAX_JSON_DEPTH = 100
TOO_DEEP = f"is nested more deeply than the limit of {MAX_JSON_DEPTH} levels"
NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def is_too_deep(json: bytes) -> bool:
    """Counts the brackets outside strings, so that no parser has to recurse."""
    marks = json.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_STRUCTURE).replace(b'""', b"")
    brackets = np.frombuffer(b"".join(marks.split(b'"')[::2]), np.uint8)
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return bool(steps.cumsum(dtype=np.int32).max(initial=0) > MAX_JSON_DEPTH)
