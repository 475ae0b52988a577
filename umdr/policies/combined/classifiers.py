"""The classifiers that a selector can be saved with: nearest neighbours and C4.5."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from umdr.engine import FEATURES
from umdr.support import Floats, float_array, one_of


class Classifier(Protocol):
    """What a selector needs of a fitted scikit-learn classifier."""

    def predict(self, features: Floats, /) -> ArrayLike:
        """A class for each row."""


def fitted(classifier: str | Classifier, features: Floats, labels: ArrayLike) -> Classifier:
    """A fitted copy of "knn", "c45" or a scikit-learn classifier.

    Many classifiers refuse labels that are all the same. Those get a tree of one leaf, which is all there is to learn.
    """
    from sklearn.base import clone
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from umdr.policies.c45 import C45

    if isinstance(classifier, str):
        is_knn, count = one_of("classifier", classifier.replace(".", ""), ("knn", "c45")) == "knn", np.size(labels)
        classifier = KNeighborsClassifier(min(15, count)) if is_knn else C45(min_cases=max(2, count // 100))
    if type(classifier) is not KNeighborsClassifier:
        model = clone(classifier)
        return (model if len(np.unique(labels)) > 1 or type(model) is C45 else C45()).fit(features, labels)
    pipeline = make_pipeline(StandardScaler(), clone(classifier)).fit(features, labels)
    # Nearest neighbours are saved as their examples, and fitted again when they are loaded.
    pipeline.examples_ = {"features": features.tolist(), "labels": np.asarray(labels).tolist()}
    return pipeline


def described(classifier: Classifier) -> dict[str, object]:
    """As plain data, which are the arguments of `from_description`."""
    from sklearn.pipeline import Pipeline

    from umdr.policies.c45 import C45

    if type(classifier) is C45:
        learnt = {"classes": classifier.classes_.tolist(), "tree": classifier.tree_}
        return {"type": "c45", "parameters": classifier.get_params(), **learnt}
    if isinstance(classifier, Pipeline) and hasattr(classifier, "examples_"):
        return {"type": "knn", "parameters": classifier[-1].get_params(), **classifier.examples_}
    raise TypeError(
        f"a selector with a {type(classifier).__name__} cannot be saved: policy files hold only kNN and C4.5"
    )


def from_description(type: str, parameters: dict[str, float], **learnt: object) -> Classifier:
    """The fitted classifier that was `described`."""
    from sklearn.neighbors import KNeighborsClassifier

    from umdr.policies.c45 import C45

    try:
        if one_of("classifier", type, ("knn", "c45")) == "knn":
            features = float_array("features", learnt["features"])
            return fitted(KNeighborsClassifier(**parameters), features, np.array(learnt["labels"]))
        tree = C45().set_params(**parameters)
        tree.classes_, tree.tree_, tree.n_features_in_ = np.array(learnt["classes"]), learnt["tree"], len(FEATURES)
        tree.text(FEATURES)  # It visits every node, so a damaged tree fails here and not in a run.
        return tree
    except (KeyError, IndexError) as error:
        raise ValueError(f"the classifier is damaged: {error!r}") from None
