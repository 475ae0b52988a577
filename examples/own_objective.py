"""umdr inside your own Optuna objective: tune the two constants of a rule."""

import optuna

import umdr

train, unseen = umdr.generate(600, seed=1), umdr.generate(600, seed=2)


def rule(slack, thrift):
    return umdr.Rule(f"{slack} * SL - log(w / pt)", f"ct + {thrift} * pt", scale=(1, 1))


def objective(trial):
    own = rule(trial.suggest_float("slack", 0.1, 10, log=True), trial.suggest_float("thrift", 0, 2))
    return umdr.evaluate(own, train, "twt").sum()


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(objective, n_trials=40)
tuned, atc = umdr.evaluate([rule(**study.best_params), "atc"], unseen, "twt").sum(axis=1)
print(f"{study.best_params} gives {tuned / atc:.3f} of ATC's Twt on unseen instances")
