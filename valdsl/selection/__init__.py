"""Selection methods, which decide which observed frames enter the lexicon, and their registry."""

from valdsl.dsl.settings import MethodCatalog
from valdsl.selection import argument_odds, arguments_first, calibrated, hypothesis_tests, pretrained
from valdsl.selection.base import SelectionMethod

SELECTION_METHODS: dict[str, SelectionMethod] = {
    method.name: method
    for method in (
        *hypothesis_tests.METHODS,
        pretrained.METHOD,
        arguments_first.METHOD,
        calibrated.METHOD,
        argument_odds.METHOD,
    )
}

METHOD_CATALOG = MethodCatalog(
    selection={name: method.options for name, method in SELECTION_METHODS.items()},
    inheritance=hypothesis_tests.INHERITANCE_OPTIONS,
    default_selection=hypothesis_tests.BINOMIAL.create_call(),
)
