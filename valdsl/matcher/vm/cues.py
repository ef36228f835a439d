"""Cue emission: a verb and its labelled dependents for each clause of a segment."""

from valdsl.matcher.vm.intrinsics import find_lowest_bit
from valdsl.matcher.vm.memory import allocate_row, get_shared_slot, has_capacity, hash_next_row, log_event
from valdsl.matcher.vm.nodes import follow_label, get_node_template, has_bit, passes_label_tests, passes_test
from valdsl.matcher.vm.tables import (
    AMBIGUOUS,
    ARGUMENTS,
    ASPECT_FEATURE,
    BASE_FIELD,
    CHOSEN_BIT,
    CLAUSE_EVENT,
    CUES,
    DEPENDENT_ROLE,
    LIVE_WORDS,
    MAX_CLAUSE_LABELS,
    MAX_SHARES,
    NONE,
    OVERSIZED_CLAUSE,
    SEVERAL_VERBS,
    SKIP_ROLE,
    SPLIT_ROLE,
    SUBJECT_FEATURE,
    TEXTS,
    VERB_ROLE,
    WORD_FIELD,
    Index,
    Program,
    State,
    Vocabulary,
)
from valdsl.matcher.vm.transitions import prune_readings

_UNDECIDED = -2


def emit_cues(program: Program, vocab: Vocabulary, state: State, segment: Index) -> None:
    entry_points, start = program.entry_points[0], segment["start"]
    state.counts[LIVE_WORDS] = entry_points["live_words"]
    while start <= segment["stop"]:
        stop, verb, verb_count, clause_roles = start, NONE, 0, 0
        while stop < segment["stop"]:
            node = state.items[stop]
            roles = state.lookaheads[state.nodes[node]["test_results"], entry_points["role_word"]]
            if roles & SPLIT_ROLE and passes_label_tests(program, state, entry_points["split"], node):
                break
            if roles & VERB_ROLE and passes_label_tests(program, state, entry_points["verb"], node):
                verb, verb_count = node, verb_count + 1
            stop, clause_roles = stop + 1, clause_roles | roles
        skip = SEVERAL_VERBS if verb_count > 1 else NONE
        if verb_count == 1:
            skip = _find_skip_reason(program, state, start, stop) if clause_roles & SKIP_ROLE else NONE
            skip = _emit_cue(program, vocab, state, verb, start, stop) if skip == NONE else skip
        if skip != NONE:
            state.skipped[skip] += 1
        if state.watch[len(program.rules)] and stop > start:
            first, last = state.nodes[state.items[start]]["first"], state.nodes[state.items[stop - 1]]["last"]
            log_event(state, CLAUSE_EVENT, first, last, state.nodes[verb]["token"] if verb_count else NONE, NONE, skip)
        start = stop + 1


def _find_skip_reason(program: Program, state: State, start: Index, stop: Index) -> Index:
    for skip in range(len(program.skips)):
        for index in range(start, stop):
            if passes_test(program, state, program.skips[skip]["test"], state.items[index]):
                return program.skips[skip]["value"]
    return NONE


def _emit_cue(program: Program, vocab: Vocabulary, state: State, verb: Index, start: Index, stop: Index) -> Index:
    """Write the clause's cue and return NONE, or return the index of its skip reason."""
    line_count = _select_lines(program, vocab, state, verb, start, stop)
    if line_count > MAX_CLAUSE_LABELS:
        return OVERSIZED_CLAUSE
    share_count, outcome_count = 1, 0
    for selection in range(line_count):
        line = program.lines[state.selected_lines[selection]["line"]]
        share_count = min(share_count * (line["outcomes_end"] - line["outcomes"]), MAX_SHARES + 1)
        outcome_count += line["outcomes_end"] - line["outcomes"]
    if share_count > MAX_SHARES:
        return AMBIGUOUS
    if not (
        has_capacity(state, CUES, 1)
        and has_capacity(state, ARGUMENTS, outcome_count)
        and has_capacity(state, TEXTS, 1 + line_count + outcome_count)
    ):
        return NONE
    first_argument = state.counts[ARGUMENTS]
    lemma = 0
    while lemma < len(program.lemmas) - 1 and not passes_test(program, state, program.lemmas[lemma]["test"], verb):
        lemma += 1
    cue = state.cues[state.counts[CUES]]
    cue["token"] = state.nodes[verb]["token"]
    cue["negated"] = passes_test(program, state, program.entry_points[0]["negated"], verb)
    cue["shares"] = share_count
    cue["lemma"] = _add_text(program, vocab, state, program.lemmas[lemma]["value"], verb)
    if cue["lemma"] == _UNDECIDED or not _add_arguments(program, vocab, state, line_count):
        state.counts[ARGUMENTS] = first_argument
        return AMBIGUOUS
    _set_features(program, vocab, state, verb, line_count)
    state.counts[CUES] += 1
    for selection in range(line_count):
        state.line_hits[state.selected_lines[selection]["line"]] += 1
    return NONE


def _select_lines(program: Program, vocab: Vocabulary, state: State, verb: Index, start: Index, stop: Index) -> Index:
    """Select each dependent's first matching cue line and the verb's matching `add` lines, and return their count."""
    line_count = 0
    for index in range(start, stop):
        node = state.items[index]
        roles = state.lookaheads[state.nodes[node]["test_results"], program.entry_points[0]["role_word"]]
        if node != verb and not roles & DEPENDENT_ROLE:
            continue
        if node != verb:
            prune_readings(program, vocab, state, node, program.entry_points[0]["chosen"], True, NONE, 0)
        line = _find_candidate_line(program, state, node, 0)
        while line != NONE:
            test = program.lines[line]["test"]
            is_match = node == verb if test == NONE else node != verb and passes_test(program, state, test, node)
            if is_match and passes_test(program, state, program.lines[line]["verb"], verb):
                state.selected_lines[line_count]["node"] = node
                state.selected_lines[line_count]["line"] = line
                line_count += 1
                if node != verb:
                    prune_readings(program, vocab, state, node, test, True, NONE, 0)
                    break
            line = _find_candidate_line(program, state, node, line + 1)
    return line_count


def _find_candidate_line(program: Program, state: State, node: Index, line: Index) -> Index:
    """Return the first cue line from `line` on whose lookahead `node` has, or NONE."""
    row, line_word = state.nodes[node]["test_results"], program.entry_points[0]["line_word"]
    while line < len(program.lines):
        candidates = state.lookaheads[row, line_word + (line >> 6)] >> (line & 63)
        if candidates:
            return line + find_lowest_bit(candidates)
        line = (line | 63) + 1
    return NONE


def _add_arguments(program: Program, vocab: Vocabulary, state: State, line_count: Index) -> bool:
    """Write a row for each label that a dependent may have, and return False if a label or note is ambiguous.

    Share n takes the choice `n // stride % choices`.
    """
    entry_points, stride = program.entry_points[0], 1
    for selection in range(line_count):
        node, line = state.selected_lines[selection]["node"], program.lines[state.selected_lines[selection]["line"]]
        choice_count = line["outcomes_end"] - line["outcomes"]
        dependent = follow_label(program, state, node, line["anchor"])
        dependent = node if dependent == NONE else dependent
        gold = 1 if passes_test(program, state, entry_points["gold_argument"], dependent) else NONE
        gold = 0 if passes_test(program, state, entry_points["gold_adjunct"], dependent) else gold
        for choice in range(choice_count):
            template = program.outcomes[line["outcomes"] + choice]
            if template == NONE:
                continue
            argument, item = state.arguments[allocate_row(state, ARGUMENTS)], state.nodes[dependent]
            argument["cue"] = state.counts[CUES]
            argument["token"] = item["token"]
            covers_verb = dependent != node and item["first"] <= state.nodes[node]["token"] <= item["last"]
            argument["first"] = item["token"] if covers_verb else item["first"]
            argument["last"] = item["token"] if covers_verb else item["last"]
            argument["base"] = _get_base(vocab, state, dependent, get_node_template(state, dependent)["readings"])
            argument["group"] = item["group"]
            argument["gold"] = gold
            argument["label"] = _add_text(program, vocab, state, template, node)
            has_note = line["note"] != NONE and choice == 0
            argument["note"] = _add_text(program, vocab, state, line["note"], node) if has_note else NONE
            if argument["label"] == _UNDECIDED or argument["note"] == _UNDECIDED:
                return False
            argument["choice"] = choice
            argument["choices"] = choice_count
            argument["stride"] = stride
        stride *= choice_count
    return True


def _set_features(program: Program, vocab: Vocabulary, state: State, verb: Index, line_count: Index) -> None:
    """Record the cue's first aspect line, and its first overt subject or else its first `add subject` line."""
    cue = state.cues[state.counts[CUES]]
    cue["subject_line"] = cue["subject_base"] = cue["aspect_line"] = NONE
    for selection in range(line_count):
        node, line = state.selected_lines[selection]["node"], state.selected_lines[selection]["line"]
        feature = program.lines[line]["feature"]
        if feature == ASPECT_FEATURE and cue["aspect_line"] == NONE:
            cue["aspect_line"] = line
        elif feature == SUBJECT_FEATURE and node != verb and cue["subject_base"] == NONE:
            cue["subject_line"] = line
            cue["subject_base"] = _get_base(vocab, state, node, get_node_template(state, node)["readings"])
        elif feature == SUBJECT_FEATURE and cue["subject_line"] == NONE:
            cue["subject_line"] = line


def _add_text(program: Program, vocab: Vocabulary, state: State, template_id: Index, node: Index) -> Index:
    """Return a row of `texts` with the template's fields as `node` fills them, or _UNDECIDED if one is ambiguous."""
    template, text, source = program.templates[template_id], state.counts[TEXTS], NONE
    field_count = template["fields_end"] - template["fields"]
    if field_count == 0:
        return template_id
    state.texts[text, 0] = template_id
    for field_index in range(field_count):
        field = program.fields[template["fields"] + field_index]
        if not field["continues"]:
            source = follow_label(program, state, node, field["label"])
        elif source != NONE:
            source = follow_label(program, state, source, program.entry_points[0]["next_joined"])
        value = _get_field_value(vocab, state, source, field["column"])
        if value == _UNDECIDED and not field["is_optional"]:
            return _UNDECIDED
        state.texts[text, field_index + 1] = max(value, NONE)
    key = hash_next_row(state, state.texts, TEXTS, 1 + field_count)
    entry = state.transitions[get_shared_slot(state, key)]  # a text that the cache has lost is written again
    if entry["key"] != key:
        entry["key"], entry["row"] = key, allocate_row(state, TEXTS)
    return entry["row"]


def _get_field_value(vocab: Vocabulary, state: State, node: Index, column: Index) -> Index:
    """Return the value of `column` in the tagger's readings or, if those are pruned, in all live readings."""
    if node == NONE:
        return NONE
    if column == WORD_FIELD:
        return vocab.words[state.nodes[node]["token"]]
    template, value = get_node_template(state, node), _UNDECIDED
    has_choice = template["readings_end"] - template["readings"] > 1
    is_tagged = has_choice and has_bit(state.bit_sets, template["bit_set"], CHOSEN_BIT)
    for reading in range(template["readings"], template["readings_end"]):
        reading_class = state.readings[reading]["reading_class"]
        if not is_tagged or has_bit(vocab.class_bits, reading_class, CHOSEN_BIT):
            reading_value = (
                _get_base(vocab, state, node, reading) if column == BASE_FIELD else vocab.values[reading_class, column]
            )
            if (value != _UNDECIDED and reading_value != value) or (
                column == BASE_FIELD and reading_value == vocab.blank_base[0]
            ):
                return _UNDECIDED
            value = reading_value
    return value


def _get_base(vocab: Vocabulary, state: State, node: Index, reading: Index) -> Index:
    offset = state.readings[reading]["lemma"]
    if offset == 0:
        return state.nodes[node]["base"]
    return vocab.reading_bases[vocab.reading_starts[vocab.words[state.nodes[node]["token"]]] + offset]
