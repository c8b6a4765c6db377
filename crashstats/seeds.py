"""Seeds derived from step names, so that adding a random step changes no other result."""

from hashlib import sha256


def step_seed(seed: int, *step: object) -> int:
    """Return the 31-bit seed of the named step, such as `step_seed(2018, "fold", 3)`."""
    name = "/".join(str(part) for part in (seed, *step))
    return int.from_bytes(sha256(name.encode()).digest()[:4]) >> 1
