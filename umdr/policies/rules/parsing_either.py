"""Which shop model a rule's text is written for."""

import difflib
import re

from umdr.expressions import FUNCTIONS, Expression, Language, UnknownName, parse
from umdr.policies.shop_model import shop_models

_MOST_COMPARED = 20


def parse_for_either(text: str, is_for_machines: bool | None) -> Expression:
    """An expression of either model. An unknown name is explained in the model that the text fits best."""
    machines, *others = (model.language for model in shop_models())
    languages = [*others, machines] if is_for_machines is False else [machines, *others]
    expected = None if is_for_machines is None else languages[0]
    errors = {}
    for language in languages:
        try:
            return parse(text, language.terminals)
        except UnknownName as error:
            errors[language] = error
    names = [name for name in dict.fromkeys(re.findall(r"\b[A-Za-z_]\w*", text)) if name not in FUNCTIONS]

    def fit(language: Language) -> tuple[int, bool, float]:
        known = sum(name in language.terminals for name in names)
        return known, language is expected, sum(_likeness(name, language) for name in names[:_MOST_COMPARED])

    raise errors[max(languages, key=fit)]


def language_of(expression: Expression) -> Language | None:
    """`None` for one without terminals."""
    languages = (model.language for model in shop_models())
    return next((own for own in languages if not own.terminals.keys().isdisjoint(expression)), None)


def _likeness(name: str, language: Language) -> float:
    """To the nearest terminal, or 0 if none is near. Case breaks ties, as the models share `pt` and `PT`."""
    best = 0.0
    for terminal in language.terminals:
        ratio = difflib.SequenceMatcher(None, name[:30].lower(), terminal.lower()).ratio()
        best = max(best, ratio + 1e-3 * (name.isupper() == terminal.isupper()) if ratio >= 0.6 else 0.0)
    return best
