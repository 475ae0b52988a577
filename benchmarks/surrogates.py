"""The studies of Hildebrandt and Branke's slides, on unrelated machines. Usage: surrogates.py [saving] [studies]

Rules are made of the thesis' primitives, from a random start. Quality is Twt over ATC's on 600 unseen instances.
"""

import numpy as np
from common import main

import umdr

UNSEEN = umdr.generate(600, seed=2)
ATC = umdr.evaluate("atc", UNSEEN).sum()
PLAIN = {"offspring": 1, "distinct": False}


def run(seed, evaluations, surrogate, population=100):
    train = umdr.generate(1200, 100 + seed)
    return umdr.evolve(train, "twt", seed, None, evaluations, "surrogate", population=population, surrogate=surrogate)


def quality(policies):
    return umdr.evaluate(policies, UNSEEN).sum(axis=1) / ATC


def saving():
    """what surrogate GP needs to reach plain GP's final quality, as medians of 10 seeds"""
    plain = [run(seed, 6000, PLAIN) for seed in range(10)]
    goal = np.median(quality([result.policy for result in plain]))
    spent = np.median([result.history[-1][1:4:2] for result in plain], axis=0)
    print(f"plain GP ends at {goal:.3f} in {spent[0]:.1f} s and {spent[1]:,.0f} simulations")
    for evaluations in 1000, 1500:
        own = [run(seed, evaluations, {"offspring": 5}) for seed in range(10)]
        seconds, simulations = np.median([result.history[-1][1:4:2] for result in own], axis=0) / spent
        reached = np.median(quality([result.policy for result in own]))
        print(f"surrogate GP: {reached:.3f} with {simulations:.2f} of the simulations and {seconds:.2f} of the time")


def studies():
    """median quality and mean rank error of 3 seeds, after 1,200 evaluations"""
    variants = {
        "plain": (PLAIN,),
        **{f"n = {n}": ({"offspring": n},) for n in (1, 2, 5, 10)},
        **{f"n = 5, {model}": ({"offspring": 5, "model": model},) for model in ("genotype", "simple", "perfect")},
        **{f"n = 5, {own} situations": ({"offspring": 5, "situations": own},) for own in ("random", "best")},
        **{f"n = 5, population {size}": ({"offspring": 5}, size) for size in (40, 300)},
    }
    for name, arguments in variants.items():
        results = [run(seed, 1200, *arguments) for seed in range(3)]
        errors = [error for result in results for error in result.details["rank_errors"]]
        shown = f"{np.mean(errors):.2f}" if errors else ""
        print(f"| {name} | {np.median(quality([result.policy for result in results])):.3f} | {shown} |")


if __name__ == "__main__":
    main(saving, studies)
