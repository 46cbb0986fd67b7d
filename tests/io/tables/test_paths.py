import pytest

pytestmark = pytest.mark.filterwarnings("ignore:Line 1, .Our shop.*left out as a title")

FOOD = "Food, drink"
PATHS = [[FOOD], [FOOD, "Tea"], [FOOD, "Tea", "Other"], [FOOD, "Other"], ["Toys"], ["Toys", "NA"]]
LEAVES = [PATHS[2], PATHS[3], PATHS[5]]
BY_LABEL = [("NA", "Toys"), ("Other", FOOD), ("Other", "Tea"), ("Tea", FOOD)]


def lines(template="{}", joint=" > ", paths=PATHS, width=0):
    padded = (path + [""] * (width - len(path)) for path in paths)
    return "\n".join(template.format(joint.join(path), id=i) for i, path in enumerate(padded, 11))


@pytest.mark.parametrize(
    "content",
    [
        *(
            lines(joint=j, paths=p)
            for j in [" > ", ">", "/", " / ", "\t", ";", "|"]
            for p in (PATHS, LEAVES)
        ),
        lines("/{}/", "/"),
        lines("./{}", "/"),
        lines('"{}"'),
        lines('"{}",'),
        lines('"{}",7'),
        lines() + "\n" + lines(),
        lines(paths=PATHS[::-1]),
        "Category\n" + lines(),
        "Our shop, in 2024\n\n" + lines(),
        "Our shop\nPath\n" + lines('"{}"'),
        "Level 1;Level 2;Level 3\n" + lines(joint=";", width=3),
        "Shop\n\nDepartment;Category;Subcategory\n" + lines(joint=";", paths=LEAVES, width=3),
        "L2;L3;L1\nTea;Other;Food, drink\nOther;;Food, drink\nNA;;Toys",
        "Species;Genus;Family\nOther;Tea;Food, drink\n;Other;Food, drink\n;NA;Toys",
        "Food, drink;Tea;Other\n;Other;\nToys;NA;",
        "Food, drink\n\tTea\n\t\tOther\n\tOther\nToys\n\tNA",
    ],
)
def test_paths_read_the_same_however_they_are_saved(read, edges, content):
    assert edges(content, by="labels") == BY_LABEL
    assert len(read(content)) == 6


@pytest.mark.parametrize(
    "content",
    [
        "# Version: 2019-07-10\n" + lines("{id} - {}"),
        "Our shop\n" + lines("{id} : {}"),
        lines("{id}\xa0– {}"),
        lines("{id}\t{}"),
        lines('{id},"{}"'),
        "path,id\n" + lines('"{}",{id}'),
        lines("{id};{}", ";", width=3),
        "ID;Level 1;Level 2;Level 3\n" + lines("{id};{}", ";", width=3),
    ],
)
def test_ids_name_the_paths(read, edges, content):
    assert edges(content) == [("12", "11"), ("13", "12"), ("14", "11"), ("16", "15")]
    assert read(content).labels == [path[-1] for path in PATHS]


def test_without_an_id_the_path_is_the_name(read):
    assert read("A > B\nC").names == ["A", "A > B", "C"]
    assert read("A/B\nA/C").names == ["A", "A/B", "A/C"]
    assert read("A > B/C\nA > D/E").labels == ["A", "B/C", "D/E"]
    assert read("TV - Audio > A\nTV - Audio > B").roots == ["TV - Audio"]
    assert read("A/B,C,D\nA/B,C,E").labels == ["A/B", "C", "D", "E"]
    assert read("E\nB\nC\nD\nE > F").names[-2:] == ["D", "E > F"]
    assert read("Child care > Parent guides").labels == ["Child care", "Parent guides"]
    assert read("7 - A > B").names == ["A", "7"]
    assert read("1 - A, B > C\n2 - A, B > D").labels == ["A, B", "C", "D"]


def test_two_columns_are_levels_if_the_header_or_the_caller_says_so(read):
    names = ["A", "A > Other", "B", "B > Other"]
    assert read("Category,Subcategory\nA,Other\nB,Other").names == names
    assert read("A,Other\nB,Other", format="paths").names == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Our shop\n" + lines(), "'Our shop' has neither parent nor child"),
        ("Oben;Mitte;Unten\n" + lines(joint=";", width=3), "Line 1, .* shares nothing"),
        ("A > Tea\nA > tea > B", "look like one node"),
        ("id,path\n1,A > B\n2,A > B", "several ids"),
    ],
)
def test_a_doubt_is_a_refusal_that_names_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_column_that_is_no_level_is_mentioned(links):
    with pytest.warns(UserWarning, match=r"Left out column 3 \('Price'\)"):
        assert links("Level 1,Level 2,Price\nA,B,3") == "B>A"


def test_a_name_beside_a_path_is_its_end_or_lies_below_it(links):
    assert links("name,path\nSofa,Home/Sofa\nBed,Home/Bed") == "Bed>Home Sofa>Home"
    assert links("name,path\nSofa,A/B\nBed,A/B") == "B>A Bed>B Sofa>B"
    assert links("id,name,path\n1,Home,/1/\n2,Bed,/1/2/\n3,Cot,/1/2/3/") == "Bed>Home Cot>Bed"
    assert links("A > Café\nA > Cafe\u0301 > B") == "B>Café Café>A"
