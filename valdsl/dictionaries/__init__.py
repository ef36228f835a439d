"""Gold dictionaries, verb lists and decisions, read and written."""

from valdsl.dictionaries import entries_json, swidzinski, tabular, tei, walenty

# A file is read in the first format that matches it. `tabular.TSV` matches any other text, so it is the last reader.
DICTIONARY_FORMATS = {
    dictionary_format.name: dictionary_format
    for dictionary_format in (
        walenty.FORMAT,
        swidzinski.FORMAT,
        tabular.TSV,
        tabular.CSV,
        tabular.JSON,
        entries_json.FORMAT,
        tei.FORMAT,
    )
}
