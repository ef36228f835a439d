import pytest

from valdsl.dsl.loader import load_rules
from valdsl.selection import METHOD_CATALOG


@pytest.mark.parametrize(
    ("tagset", "tag", "readings"),
    [
        ("polish", "subst:sg:nom:n", ["subst sg nom n"]),
        ("polish", "subst:sg:nom:n:ncol", ["subst sg nom n ncol"]),
        ("polish", "subst:pl:nom.acc:f", ["subst pl nom f", "subst pl acc f"]),
        ("polish", "subst:_:nom:n1.n2", ["subst sg nom n", "subst pl nom n"]),
        ("polish", "part", ["qub"]),
        ("polish", "adv", ["adv"]),
        ("polish", "", [""]),
        ("polish", "subst:sg:nom:f\tNOUN\tCase=Nom", ["subst sg nom f"]),
        ("polish", "subst:sg:nom", None),
        ("polish", "subst:sg:nom:m9", None),
        ("ud", "\tNOUN\tNumber=Sing\xa0Case=Dat", ["Sing dat NOUN"]),
        ("polish", "adv:comp", ["adv com"]),
        ("polish", "comp", ["comp"]),
        ("polish", "subst:du:nom:manim2", ["subst pl nom m2"]),
        ("polish", "inf:biasp", ["inf imperf", "inf perf"]),
        ("ud", "\tNOUN\tNumber=Sing Case=Dat", ["Sing dat NOUN"]),
        ("ud", "\tNOUN\tCase=Acc,Nom;Number=Sing", ["acc Sing NOUN", "nom Sing NOUN"]),
        ("polish", "NNFS1-----A----", None),
        ("prague", "subst:sg:nom:f", None),
        ("ud", "x\tNOUN\tCase=Acc,Nom|Typo=Yes", ["acc NOUN", "nom NOUN"]),
        ("ud", "subst:sg:nom:f", None),
    ],
)
def test_tag_decodes_to_expected_readings(tagset, tag, readings):
    decoded = load_rules(f"tagsets/{tagset}", methods=METHOD_CATALOG).grammar.tagsets.decode_tag(tag)
    assert (decoded and [" ".join(features.values()) for features in decoded]) == readings


def test_extension_decodes_attribute_that_parent_ignores(tmp_path):
    (tmp_path / "r.vrules").write_text('use "tagsets/ud" tagset mine extends ud: attribute Degree: Pos, Sup')
    decoded = load_rules(tmp_path / "r.vrules", methods=METHOD_CATALOG).grammar.tagsets.decode_tag(
        "\tADJ\tCase=Sup|Degree=Sup"
    )
    assert decoded == [{"pos": "ADJ", "Case": "sup", "Degree": "Sup"}]


def test_layered_features_can_be_declared_and_tested(tmp_path):
    path = tmp_path / "layered.vrules"
    path.write_text(
        'use "ud"\ntagset mine extends ud:\n  attribute Number[psor]: Sing, Plur\n'
        'cue verb:\n  [Number[psor] = Plur] -> "owner/{Number[psor]}"\n'
    )
    decoded = load_rules(path, methods=METHOD_CATALOG).grammar.tagsets.decode_tag(
        "\tNOUN\tNumber=Sing|Number[psor]=Plur"
    )
    assert decoded == [{"Number": "Sing", "Number[psor]": "Plur", "pos": "NOUN"}]
