"""Seeds that depend on what a task is, never on when or where it runs."""

import hashlib


def derive_seed(seed: int, *names: str | int) -> int:
    """A 31-bit seed for the task that `names` identify."""
    digest = hashlib.sha256("\0".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:4], "big") >> 1
