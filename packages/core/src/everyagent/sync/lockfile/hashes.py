"""The short hashes that the lockfile records in place of content."""

import hashlib
import re
from typing import Any

import msgspec


def digest(data: bytes) -> str:
    """Returns a hash that stays the same when git converts line ends, or stores the file in Git LFS."""
    if data.startswith(b"version https://git-lfs"):
        pointer = re.search(rb"\noid sha256:(\w{16})", data[:200])
        if pointer:
            return pointer[1].decode()
    if b"\r" in data and b"\0" not in data:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()[:16]


def digest_value(value: Any) -> str:
    """Returns the hash of a parsed value. The order of its keys makes no difference."""
    return digest(msgspec.json.encode(msgspec.to_builtins(value, str_keys=True), order="sorted"))
