"""A policy in ten lines: start the idle pair with the most weight per unit of time."""

import numpy as np

import umdr


class MostValueFirst(umdr.Policy):
    def decide(self, decision):
        value = np.where(decision.legal, decision["w / pt"], -np.inf)
        row, machine = np.unravel_index(value.argmax(), value.shape)
        return decision.jobs[row], machine


print(umdr.evaluate([MostValueFirst(), "atc"], umdr.generate(24, seed=1), "twt").sum(axis=1))
