import json

import pytest

PAIRS = [["bird", "animal"], ["cat", "mammal"], ["dog", "mammal"], ["mammal", "animal"]]
NAMES = ["animal", "bird", "cat", "dog", "mammal"]
PARENTS = [None, 0, 4, 4, 0]
RECORDS = [{"id": i, "name": NAMES[i], "parentId": PARENTS[i]} for i in range(5)]


def nested(node=0, name="name", below="children", **more):
    children = [nested(i, name, below, **more) for i in range(5) if PARENTS[i] == node]
    return {name: NAMES[node], below: children} | {key: make(node) for key, make in more.items()}


@pytest.mark.parametrize(
    "data",
    [
        nested(),
        [nested(id=int, size=float)],
        {"version": 2, "tree": nested(name="title", below="subcategories")},
        {"categories": [nested(category_id=int, parent_id=PARENTS.__getitem__)]},
        nested(name="LabelName", below="Subcategory"),
        {"children": [nested(name="id")]},
        {"name": "animal", "children": ["bird", {"name": "mammal", "children": ["cat", "dog"]}]},
        {"animal": {"bird": {}, "mammal": {"cat": None, "dog": []}}},
        {"animal": ["bird", {"mammal": ["cat", "dog"]}]},
        {"animal": ["bird", "mammal"], "mammal": ["cat", "dog"]},
        [nested(name="categoryName", below="subCategories", owner_id=lambda node: 7)],
        nested(name="text", id=str, title=lambda node: {"de": "x", "en": NAMES[node]}),
        {"animal": {"children": {"bird": {}, "mammal": {"children": {"cat": {}, "dog": {}}}}}},
        PAIRS,
        [["parent", "child"], *(pair[::-1] for pair in PAIRS)],
        {"edges": PAIRS},
        dict(PAIRS),
        RECORDS,
        {"count": 5, "results": RECORDS},
        {str(r["id"]): {"name": r["name"], "parent": r["parentId"]} for r in RECORDS},
        [{"child": child, "parent": parent} for child, parent in PAIRS],
        [{"name": child, "parents": [parent]} for child, parent in PAIRS],
        [{"name": child, "parent": {"name": parent}} for child, parent in PAIRS],
        [
            {"id": i, "name": NAMES[i], "children": [j for j in range(5) if PARENTS[j] == i]}
            for i in range(5)
        ],
        [{"path": "animal/bird"}, {"path": "animal/mammal/cat"}, {"path": "animal/mammal/dog"}],
        {
            "nodes": [{"id": i, "label": name} for i, name in enumerate(NAMES)],
            "links": [{"source": i, "target": PARENTS[i]} for i in range(1, 5)],
        },
        {
            "nodes": [{"id": name} for name in NAMES],
            "links": [{"source": i, "target": PARENTS[i]} for i in range(1, 5)],
        },
    ],
    ids=lambda data: "",
)
def test_json_reads_the_same_in_any_of_its_forms(read, edges, data):
    assert edges(json.dumps(data, indent=1), by="labels") == list(map(tuple, PAIRS))


def test_accents_get_one_form(links):
    assert links('{"Caf\xe9": {"a": {}}, "Shop": {"Cafe\u0301s": {}}}') == "Caf\xe9s>Shop a>Caf\xe9"


def test_json_lines(edges):
    assert edges("\n".join(map(json.dumps, RECORDS)), by="labels") == list(map(tuple, PAIRS))


def test_nested_nodes_keep_their_words_and_equal_names_stay_apart(read):
    other = {"name": "Other", "description": "The rest", "synonyms": ["x|y", "z"]}
    h = read(json.dumps([{"name": top, "children": [other]} for top in "AB"]))
    assert h.names == ["A", "A > Other", "B", "B > Other"]
    assert (h.definitions[1], h.synonyms[1]) == ("The rest", ("x|y", "z"))


def test_a_name_may_look_like_a_key(links):
    content = '{"Shop": {"Child care": {"Squid": {}, "Bibs": {}}, "Orchid": {}}}'
    assert links(content) == "Bibs>Child care Child care>Shop Orchid>Shop Squid>Child care"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"groups": RECORDS, "pets": [{"id": 9}]}), "lies within 'groups'"),
        ('{"a": "r", "b": "s", "b": "r"}', "the key 'b' twice"),
        ('[["r", "a"], ["r", "b"], ["r", "c"]]', "upside down"),
        ('{"name": "r", "children": [{"name": "a", "parts": [{"name": "b"}]}]}', "under 'parts'"),
        ('{"name": "a", "children": [', "not valid JSON.*line 1"),
        ('// a note\n[["a", "b"]]', "not valid JSON"),
        ("[('a', 'b')]", "not valid JSON"),
        ('{"@context": {}, "@graph": []}', "JSON-LD"),
        ('{"graphs": [{"edges": [{"sub": "a"}]}]}', "not valid OBO Graphs"),
        ('{"directed": false, "nodes": [1, 2], "links": [[1, 2]]}', "undirected"),
        (
            '{"name": "r", "children": [{"id": "a", "children": [{"x": 1}, {"x": 2}]}]}',
            "no id or name",
        ),
        ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("[]", "empty"),
        ('{"ids": ["a", "b"], "parents": ["", "a"]}', "not clearly names of nodes"),
        ('{"columns": ["child", "parent"], "data": [["a", "r"]], "index": [0]}', "not clearly"),
        ('{"animal": {"bird": ["owl"]}, "version": "1.0"}', "not clearly names of nodes"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)
