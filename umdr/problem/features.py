"""What an instance can have beyond jobs and machines, as bits."""

SETUPS, DOWNTIME, PRECEDENCE, UNCERTAINTY = 1, 2, 4, 8

_NAMES = {SETUPS: "set-ups", DOWNTIME: "downtime", PRECEDENCE: "precedence", UNCERTAINTY: "uncertainty"}


def described(features: int) -> str:
    return " and ".join(name for bit, name in _NAMES.items() if features & bit)
