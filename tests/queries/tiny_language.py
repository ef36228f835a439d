"""A made-up language, small enough for each test to write the corpus that it needs."""

import valdsl

RULES = """
tagset tiny:
  attribute case: acc, dat, loc
  class noun: case
  class verb, other

param locatives = yes
param statistic = mle(0.2)

rule V: negation:"not"? head:[pos = verb] reflexive:"się"?

cue V:
  lemma "{base} się" if [has reflexive]
  negated if [has negation]
  [case = loc] -> "loc" when $locatives
  [case in (acc, dat)] -> "{case}"

select $statistic
compare t_test
compare cutoff pair >= 2
"""

# A word is `form` or `form:tag`, where the tag is `v` or a case.
TEXT = [
    *["Ala give:v Bob:dat books:acc"] * 5,
    *["Ala give:v alms:acc"] * 3,
    "Ala give:v church:loc alms:acc",
    "Ala not give:v up",
    *["Ala sleep:v"] * 3,
    *["Ala sleep:v home:loc"] * 6,
    *["Ala bać:v się"] * 2,
]
GOLD = "give\tacc+dat\ngive\tdat+loc\nsleep\t<empty>\nswim\tloc\n"

HOSTILE = [
    "<script>window.hit=1</script>",
    "</script>",
    "<!--",
    "[bold]x[/bold]",
    "'",
    '"',
    "=1+1",
    "\x1b[31m",
    "$data",
]


def write_corpus(path, sentences):
    def line(number, word):
        form, _, tag = word.partition(":")
        tag = {"": "other", "v": "verb"}.get(tag, f"noun:{tag}")
        return "\t".join([str(number), form, form, "_", tag, "_", "_", "_", "_", "_"]) + "\n"

    text = "".join("".join(line(*word) for word in enumerate(words.split(), 1)) + "\n" for words in sentences)
    path.write_text(text, "utf-8")


def add_run(directory, name="run", text=TEXT, rules="", gold=GOLD, corpus="corpus", **parameters):
    """Add a run to the directory's results.duckdb. A corpus is written once, so that runs can share it."""
    path = directory / f"{corpus}.conllu"
    if not path.exists():
        write_corpus(path, text)
    (directory / "tiny.vrules").write_text(RULES + rules, "utf-8")
    (directory / "gold.tsv").write_text(gold, "utf-8")
    options = {"gold": [directory / "gold.tsv"] if gold else [], "name": name, "parameters": parameters, "jobs": 1}
    valdsl.run(directory / "tiny.vrules", path, db=directory / "results.duckdb", **options).close()
    return directory / "results.duckdb"


def build_hostile_text():
    return [f"{word} {word}:v {word}:acc" for word in HOSTILE]
