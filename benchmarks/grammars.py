"""A generated grammar of 500 rules, with about as many contexts and agreements as Spejd's largest Polish one."""

import random
from collections import Counter

from formats import Sentences, get_chosen_reading


def generate_large_grammar(sentences: Sentences, rule_count: int = 500) -> str:
    """Lexical rules on the corpus's common lemmas, before G2."""
    counts = Counter(get_chosen_reading(token).base for sentence in sentences for token in sentence)
    lemmas = [f'"{base}"' for base, _ in counts.most_common(3000) if base.isalpha()]
    generator = random.Random(0)
    lines = []
    for n in range(rule_count):
        anchor = f"[base in ({', '.join(generator.sample(lemmas, 4))})]"
        neighbour, context = (f"[pos = {generator.choice(['adj', 'subst', 'adv', 'prep', 'fin'])}]" for _ in range(2))
        lines.append(
            f"{'rule' if n % 4 == 0 else 'match'} R{n}: head:{anchor} next:{neighbour}{generator.choice('?*+ ')}"
        )
        lines += [f"  {generator.choice(['after', 'before'])} {context}"] * (generator.random() < 0.5)
        lines += ["  agree number, case, gender" if generator.random() < 0.4 else "  drop next [case = voc]"]
    return "\n".join([*lines, 'use "g2"\n'])
