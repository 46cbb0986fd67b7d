import pytest


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,parent,name,definition,synonyms\n1,,A,,\n2,1,B,Def,x|y z", {}),
        ('Synonym(s);Description;Name;ID;Parent ID\n;;A;1;\n"x; y z";Def;B;2;1', {}),
        ("id,parent,name,description,gloss,aliases\n1,,A,NA,NA,NA\n2,1,B,no,Def,x;y z", {}),
        ("id,parent,name,def,Synonym 1,Synonym 2\n1,,A,,,\n2,1,B,Def,x,y z", {}),
        ("id,parent,name,def,altLabels\n1,,A,,[]\n2,1,B,Def,\"['x', 'y z']\"", {}),
        ('id,parent,name,def,synonyms\n1,,A,,\n2,1,B,Def,"x\ny z"', {}),
        ("child,parent,definition,synonym\nA,,,\nB,A,Def,x\nB,A,Def,y z", {}),
        ("child,parent,parent definition,definition,synonyms\nA,,,,\nB,A,no,Def,x|y z", {}),
        ("child,parent,a,b\nA,,,\nB,A,Def,x|y z", {"definition_column": "A", "synonym_column": 4}),
        ("A,,,\nB,A,Def,x|y z", {"parent_column": 2, "definition_column": 3, "synonym_column": 4}),
        ("path,definition,synonyms\nA,,\nA > B,Def,x|y z", {}),
        ("path,text,synonyms\nA,,\nA > B,Def,x|y z", {"definition_column": "text"}),
        ("Level 1,Level 2,Gloss,Synonyms,Aliases\nA,,,,\nA,B,Def,x,y z", {}),
        ("Level 1,Level 2,Description,Synonyms\nA,,,\nA,B,Def,x|y z", {}),
    ],
)
def test_tables(read, content, options):
    h = read(content, **options)
    assert (h.labels, h.definitions, h.synonyms) == (["A", "B"], ["", "Def"], [(), ("x", "y z")])


def test_a_description_alone_is_the_label_too_unless_it_is_named(read):
    content = "id,parent,description\n1,,A\n2,1,B"
    assert read(content).labels == read(content).definitions == ["A", "B"]
    assert read(content, definition_column=3).labels == ["1", "2"]
    assert read(content, label_column=3).definitions == ["", ""]


def test_an_upper_levels_description_is_not_given_to_the_lowest(read):
    with pytest.warns(UserWarning, match="Left out column 3"):
        h = read("Category,Subcategory,Category description\nA,B,Of A\nA,C,Of A")
    assert h.definitions == ["", "", ""]


def test_commas_separate_only_with_a_notice(read):
    content = 'child,parent,synonyms\na,b,"1,2-diol, glycol{}"'
    with pytest.warns(UserWarning, match="split at commas"):
        assert read(content.format("")).synonyms[0] == ("1,2-diol", "glycol")
    assert read(content.format("|")).synonyms[0] == ("1,2-diol, glycol",)
    assert read(content.format("").replace("nyms", "nym")).synonyms[0] == ("1,2-diol, glycol",)


def test_a_second_definition_is_refused(read):
    with pytest.raises(ValueError, match="Line 3 gives 'a' a second definition"):
        read("child,parent,def\na,b,One\na,c,Two\nc,b,")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("[Term]\nid: a", {"definition_column": 1}, "does not apply to obo"),
        ("child,parent,a\nx,y,z", {"synonym_column": "b"}, r"--synonym-column\) is 'b'"),
    ],
)
def test_mistakes_are_named(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)
