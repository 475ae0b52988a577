"""A bit for each constraint, by which kernels and observations know which ones an instance has."""

SETUPS, DOWNTIME, PRECEDENCE, UNCERTAINTY = 1, 2, 4, 8

_NAMES = {SETUPS: "set-ups", DOWNTIME: "downtime", PRECEDENCE: "precedence", UNCERTAINTY: "uncertainty"}


def described(features: int) -> str:
    """Such as "set-ups and downtime"."""
    return " and ".join(name for bit, name in _NAMES.items() if features & bit)
