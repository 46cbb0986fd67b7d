import pytest

import rown_geoopt as rg


@pytest.fixture
def ties(tmp_path):
    """The edges of a file as "a-b:weight", or as "a>b:weight" if it is directed."""

    def ties(content, **options):
        (tmp_path / "edges").write_text(content, "utf-8")
        g = rg.Graph.read(tmp_path / "edges", **options)
        pairs = ([g.names[end] for end in edge] for edge in g.edges)
        keys = (">".join(pair) if g.directed else "-".join(sorted(pair)) for pair in pairs)
        return " ".join(sorted(f"{k}:{w:g}" for k, w in zip(keys, g.weights, strict=True)))

    return ties


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("% asym unweighted\n% 2 3 3\n1 2\n3 2", "1>2:1 3>2:1"),
        ("% sym positive\n1 2 4 1082040961\n3 2 5 1082040962", "1-2:4 2-3:5"),
        ("# Directed graph: a.txt\n# FromNodeId\tToNodeId\n1\t2\n3\t2", "1>2:1 3>2:1"),
        ("# This is a directed network\n1 2\n3 2", "1>2:1 3>2:1"),
        ("# Undirected graph: a.txt\n1 2\n3 2", "1-2:1 2-3:1"),
        ("Source,Target,Type,Id,Weight\na,b,Directed,0,2\nc,b,Directed,1,3", "a>b:2 c>b:3"),
        ("Source,Target,Type\na,b,Directed\nc,b,Undirected", None),
        ("from,to,directed\na,b,TRUE\nc,b,TRUE", "a>b:1 c>b:1"),
        ("id,source,target,year\n1,a,b,2001\n2,c,b,1999", "a-b:1 b-c:1"),
        ("protein1 protein2 combined_score\nP1 P2 900\nP3 P2 150", "P1-P2:900 P2-P3:150"),
        ("gene_a,gene_b,p_value,score\nA,B,0.01,3\nC,B,0.5,2", "A-B:3 B-C:2"),
        ("author,coauthor,count\nAl,Bo,3\nCy,Bo,2", "Al-Bo:3 Bo-Cy:2"),
        ("user,friend\nAl,Bo\nCy,Bo\nCy,Di\nAl,Di", None),  # a header or an edge
        ("user_id,friend_id\n1,2\n3,2", "1-2:1 2-3:1"),
        (",0,1\n0,a,b\n1,c,b", "a-b:1 b-c:1"),
        ("source,target\nA,B\nC,NULL\nD,", "A-B:1"),
        ("a b {}\nc b {'weight': 2.5}", "a-b:1 b-c:2.5"),
        ("source,target\nUS,NA\nUS,CA", None),
        ("a,b,padj\nA,B,0.01\nC,B,0.5", None),
        ("from,to,distance_km\nA,B,12\nC,B,300", None),
        ("from,to,travel_time\nA,B,12\nC,B,300", None),
        ("from,to,log_p_value\nA,B,12\nC,B,300", None),
        ("from,to,calls\nA,B,12\nC,B,300", None),
        ("from,to,count,score\nA,B,12,0.5\nC,B,300,0.1", None),
        ("1 2 1082040961\n3 2 1082040962", None),
        ("a,b,2019\nc,b,2021", None),
        ("a,b,2019-01-02\nc,b,2021-03-04", None),
        ("1 2 3\n2 1 4\n3 1 4\n4 2 3 5\n5 4", None),
        ("1 2 3 4\n2 1 3\n3 1 2\n4 1", None),
        ("0 1 2\n1 2\n2 3\n3 4", None),
        ("% bip unweighted\n1 1\n1 2\n2 1", None),
        ("userId,movieId,score\n1,1,4\n1,2,3\n2,1,5", None),
        ("0,1,1\n1,0,1\n1,1,0", None),
        (",a,b\na,0,1\nb,1,0", None),
    ],
)
def test_a_table_is_read_rightly_or_refused(ties, content, expected):
    if expected is None:
        with pytest.raises(ValueError, match=r"--\w+|from_matrix"):
            ties(content)
    else:
        assert ties(content) == expected


def test_the_user_has_the_last_word(ties):
    content = "% asym\nfrom,to,distance\nA,B,12\nC,B,300"
    assert ties(content, weight_column="none") == "A>B:1 C>B:1"
    assert ties(content, weight_column="distance", directed=False) == "A-B:12 B-C:300"
