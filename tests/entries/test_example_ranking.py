from valdsl.entries.example_ranking import Candidate, rank_examples

SENTENCE = "One two three four five six seven eight nine"


def test_whole_sentences_of_preferred_length_come_first():
    texts = [SENTENCE.lower(), f"{SENTENCE} ten eleven", f"— {SENTENCE[:-5]}", f"{SENTENCE} …", "一 二 三 四"]
    assert rank_examples(Candidate(text, index, 0) for index, text in enumerate(texts)) == [2, 1, 4, 0, 3]


def test_second_example_prefers_another_document():
    candidates = [Candidate(SENTENCE, 1, 0), Candidate(f"{SENTENCE} ten", 1, 0), Candidate(SENTENCE, 2, 1)]
    assert rank_examples(candidates) == [0, 2, 1]
