"""Small model-written files in each format, and functions that build and inspect them."""

from corpus.helpers import convert_to_tabs

from valdsl.corpus.blocks import Reading, Token

XCES = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE cesAna SYSTEM "xcesAnaIPI.dtd">
<cesAna><chunkList><chunk type="p"><chunk type="s">
<tok><orth>Mam</orth><lex><base>mama</base><ctag>subst:pl:gen:f</ctag></lex>
<lex disamb="1"><base>mieć</base><ctag>fin:sg:pri:imperf</ctag></lex></tok>
<tok><orth>psa</orth><lex disamb="1"><base>pies</base><ctag>subst:sg:gen.acc:m2</ctag></lex></tok>
<ns/>
<tok><orth>.</orth><lex disamb="1"><base>.</base><ctag>interp</ctag></lex></tok>
</chunk><chunk type="s">
<tok><orth>Hau</orth></tok>
</chunk></chunk></chunkList></cesAna>
"""

XCES_SENTENCES = [
    [
        Token("Mam", (Reading("mama", "subst:pl:gen:f", False), Reading("mieć", "fin:sg:pri:imperf", True))),
        Token("psa", (Reading("pies", "subst:sg:gen.acc:m2", True),)),
        Token(".", (Reading(".", "interp", True),), no_space_before=True),
    ],
    [Token("Hau", (Reading("", "", False),))],
]

CCL = XCES.replace("cesAna>", "x>").replace("<x>", "").replace("</x>", "").replace("cesAna", "chunkList")
CCL = CCL.replace('</chunk><chunk type="s">', "</sentence><sentence>").replace('<chunk type="s">', "<sentence>")
CCL = CCL.replace("</chunk></chunk>", "</sentence></chunk>").replace("</tok>", '<ann chan="np">0</ann></tok>')


def build_nkjp_token(number, orth, readings, choice, no_space_before=False):
    """Return an NKJP token. `readings` are (base, class, [msd, ...]); `choice` is the index `READING.MSD`."""
    stem, lexemes = f"morph_1.{number}", ""
    for i, (base, tag, msds) in enumerate(readings):
        symbols = "".join(f'<symbol value="{msd}" xml:id="{stem}.{i}.{j}-msd"/>' for j, msd in enumerate(msds))
        lexemes += (
            f'<fs type="lex" xml:id="{stem}.{i}-lex"><f name="base"><string>{base}</string></f>\n'
            f'<f name="ctag"><symbol nkjp:manual="true" value="{tag}"/></f>\n'
            f'<f name="msd">{f"<vAlt>{symbols}</vAlt>" if len(msds) > 1 else symbols}</f></fs>\n'
        )
    nps_feature = '<f name="nps"><binary value="true"/></f>' * no_space_before
    return (
        f'<seg corresp="ann_segmentation.xml#segm_1.{number}-seg" xml:id="{stem}-seg"><fs type="morph">\n'
        f'<f name="orth"><string>{orth}</string></f><!-- word [{number},3] -->{nps_feature}\n'
        f'<f name="interps">{lexemes}</f>'
        f'<f name="disamb"><fs><f fVal="#{stem}.{choice}-msd" name="choice"/></fs></f></fs></seg>\n'
    )


def build_tei_document(body):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"'
        f' xmlns:nkjp="http://www.nkjp.pl/ns/1.0"><TEI><text><body><p>\n{body}</p></body></text></TEI></teiCorpus>\n'
    )


NKJP = build_tei_document(
    "<s>"
    + build_nkjp_token(1, "Mam", [("mama", "subst", ["pl:gen:f"]), ("mieć", "fin", ["sg:pri:imperf"])], "1.0")
    + build_nkjp_token(2, "psa", [("pies", "subst", ["sg:gen.acc:m2"])], "0.0")
    + build_nkjp_token(3, ".", [(".", "interp", [""])], "0.0", no_space_before=True)
    + "</s><s>"
    + build_nkjp_token(4, "Hau", [], "0.0")
    + "</s>"
)

TEI = build_tei_document("""<s><w lemma="mieć" msd="fin:sg:pri:imperf">Mam</w>
<rs><w lemma="pies" pos="NOUN" msd="subst:sg:acc:m2">p<hi>s</hi>a</w></rs><pc>.</pc></s>
<s><pc join="right">(</pc><w>doń<w norm="do" lemma="do" msd="UPosTag=ADP"/>
<w norm="ń" lemma="on" msd="UPosTag=PRON|Case=Gen"/></w></s>""")

CONLLU = convert_to_tabs("""
    #~sent_id~=~1
    1-2 Miałem _ _ _ _ _ _ _ _
    1 Miał mieć VERB praet:sg:m1:imperf Tense=Past 0 root _ _
    2 em być AUX aglt _ 1 aux _ _
    2.1 x x X _ _ _ _ 1:dep _
    3 10~000 10~000 NUM _ _ 1 obj _ A=1|SpaceAfter=No|B=2
    4 _ _ SYM _ _ 1 punct _ _

    1 # _ _ _ _ 0 root _ Arg=Yes
""")

GRAPH = convert_to_tabs("""
    0 1 Miał mieć:V praet:sg:m1:imperf _ _ 0.900
    0 2 Miałem miał subst:sg:inst:m3 _ _ 0.100
    1 2 em być aglt:sg:pri:imperf:wok _ _ 0.900
    2 3 psa pies:Sm2~a subst:sg:gen:m2 _ _ 0.300
    2 3 psa pies:Sm2~a subst:sg:acc:m2 _ _ 0.700
    3 4 : : interp _ _ 1.000

    0 1 Hau hau interj _ _ 0.200 _ _ _ disamb
    0 1 Hau Hau ign _ _ 0.800
""")

COLUMNS = ("orth", "base", "tag")
VERTICAL = convert_to_tabs("""
    <doc~id="a">
    <s>
    Mam mieć fin:sg:pri:imperf
    &lt; &lt; interp
    <g/>
    < < interp
    </s>
    <s>
    Hau hau interj
    </s>
    </doc>
""")


def _build_pml_node(number, afun, children="", member=False):
    fields = f"<m.rf>m#m{number}</m.rf><afun>{afun}</afun>{'<is_member>1</is_member>' * member}<ord>{number}</ord>"
    return fields + (f"<children>{children}</children>" if children else "")


_WORDS = ["Pes", ",", "kočka", "spí"]
_PML = '<?xml version="1.0"?>\n<{0} xmlns="http://ufal.mff.cuni.cz/pdt/pml/">{1}</{0}>'
_MEMBERS = f"<LM>{_build_pml_node(3, 'Sb', member=True)}</LM><LM>{_build_pml_node(1, 'Sb', member=True)}</LM>"
_ROOT_NODE = _build_pml_node(4, "Pred", _build_pml_node(2, "Apos", _MEMBERS))
PML = {
    "t.a": _PML.format(
        "adata",
        f"<trees><LM><children>{_ROOT_NODE}</children></LM></trees>",
    ),
    "t.m": _PML.format(
        "mdata",
        "".join(
            f'<m id="m{n}"><w.rf>w#w{n}</w.rf><form>{word}</form><lemma>{word.lower()}</lemma><tag>X</tag></m>'
            for n, word in enumerate(_WORDS, 1)
        ),
    ),
    "t.w": _PML.format("wdata", '<w id="w1"><token>Pes</token><no_space_after>1</no_space_after></w>'),
}

PARLAMINT_TEI = build_tei_document("""<s xml:id="s"><w xml:id="w1" lemma="iść" msd="UPosTag=VERB">Idę</w>
<w>doń<w xml:id="w2" norm="do" lemma="do" msd="UPosTag=ADP"/><w xml:id="w3" norm="ń" lemma="on" msd="UPosTag=PRON"/></w>
<linkGrp type="UD-SYN" targFunc="head argument"><link ana="ud-syn:root" target="#s #w1"/>
<link ana="ud-syn:case" target="#w3 #w2"/><link ana="ud-syn:obl_arg" target="#w1 #w3"/></linkGrp></s>""")
_VERB = "iść VERB A=1~B=1~C=1~D=1~E=1~F=1~G=1~H=1~I=1~J=1~K=1~L=1"
PARLAMINT_VERTICAL = convert_to_tabs(f"""
    <speech~id="ParlaMint-XX.u1">
    <s~id="s">
    Idę Idę {_VERB} w1 root - - - -
    doń do|ń do|on ADP|PRON |Case=Gen w2|w3 case|obl:arg on|iść PRON|VERB - w3|w1
    </s>
    </speech>
""")


def build_conll(*heads):
    return "".join(f"{n}\tx\tx\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1)) + "\n"


def get_edges(sentence):
    return [(token.orth, token.readings[0].base, token.head, token.relation) for token in sentence]
