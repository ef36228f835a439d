"""Small Prague-style treebanks for the tests."""

import io

import valdsl
from valdsl.api.annotation import annotate
from valdsl.util.resources import RULES_DIRECTORY

CZECH_SAMPLE, POLISH_SAMPLE = RULES_DIRECTORY / "samples" / "czech.conllu", RULES_DIRECTORY / "samples" / "ud.conllu"


def format_sentence(verb, *dependents):
    """Return a sentence. A dependent is `CASE [PREPOSITION [NOUN]]`; a trailing `+` or `-` is the gold mark."""
    rows = [(verb, "VB-S---1P-AA---", 0, "Pred", "_")]
    for dependent in dependents:
        case, preposition, noun = [*dependent.rstrip("+-").split(), None, None][:3]
        if preposition:
            rows.append((preposition, f"RR--{case}----------", 1, "AuxP", "_"))
        mark = {"+": "Arg=Yes", "-": "Arg=No"}.get(dependent[-1], "_")
        rows.append((noun or "věc", f"NNFS{case}-----A----", len(rows) if preposition else 1, "Obj", mark))
    lines = (
        f"{number}\t{word}\t{word}\t_\t{tag}\t_\t{head}\t{relation}\t_\t{misc}\n"
        for number, (word, tag, head, relation, misc) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def write_file(path, *texts):
    path.write_text("".join(texts), "utf-8", newline="")
    return path


def create_run(rules, corpus, db, **options):
    valdsl.run(rules, corpus, db=db, jobs=1, **options).close()
    return db


def annotate_to_string(rules, treebank, db, **options):
    output = io.StringIO(newline="")
    annotate(rules, treebank, output, db=db, **options)
    return output.getvalue()


def parse_misc_columns(text):
    """Return the non-empty MISC values of each sentence."""
    blocks = text.strip().split("\n\n")
    columns = [[line.split("\t")[9] for line in block.splitlines() if line[0] != "#"] for block in blocks]
    return [[misc for misc in column if misc != "_"] for column in columns]


def fetch_rows(db, query):
    with valdsl.open_results(db) as results:
        return results.sql(query).fetchall()
