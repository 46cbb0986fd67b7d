"""Small files in the forms that statistical offices, databases and spreadsheets really write."""

import pytest
from openpyxl.styles import Font

pytestmark = pytest.mark.filterwarnings("ignore:Left out column")

TREE = "B>A C>B D>B E>A G>F"
"""Each test names its nodes by these letters, in this order of rows."""
TAXA = (
    "Canidae>Carnivora Canis>Canidae Felidae>Carnivora Felis>Felidae Muridae>Rodentia Mus>Muridae"
)
TAXA += " Vulpes>Canidae"
RANKS = [
    ("Carnivora", "Canidae", "Canis"),
    ("Carnivora", "Canidae", "Vulpes"),
    ("Carnivora", "Felidae", "Felis"),
    ("Rodentia", "Muridae", "Mus"),
]


@pytest.fixture
def letters(links):
    return lambda content, **options: links(content, **options).replace("node ", "")


@pytest.mark.parametrize(
    "codes",
    [
        "1000 1100 1110 1120 1200 2000 2100",
        "100 110 111 112 120 200 210",
        "0000 0100 0110 0120 0200 1000 1100",
        "100000 110000 111000 112000 120000 200000 210000",
        "11-0000 11-1000 11-1010 11-1020 11-2000 13-0000 13-1000",
        "03000000-1 03100000-2 03110000-5 03120000-8 03200000-3 30000000-9 30100000-0",
        "3000000 3100000 3110000 3120000 3200000 9000000 9100000",
        "10000000 10100000 10101500 10101600 10110000 11000000 11100000",
        "10100000 10101500 10101501 10101510 10101600 10110000 10111300",
        "A0000 A1000 A1100 A1200 A2000 B0000 B1000",
        "01.00.00 01.01.00 01.01.01 01.01.02 01.02.00 02.00.00 02.01.00",
        "010000 010100 010101 010102 010200 020000 020100",
        "1-0000 1-1000 1-1100 1-1200 1-2000 2-0000 2-1000",
        "500 510 510.1 510.2 520 600 610",
        "01 0101 0101.21 0101.29 0102 02 0201",
        "10 1010 101010 101020 1020 15 1510",
        "A 01 01.1 01.2 02 B 05",
        "I A00-A09 A00 A01 A15-A19 II C00-C14",
        "A00 A00.0 A00.00 A00.01 A00.1 A01 A01.0",
        "C60 C600 C6001 C6002 C601 C61 C610",
        "01 01.1 01.1.1 01.1.2 01.2 02 02.1",
        "A A1 A11 A12 A2 B B1",
    ],
)
@pytest.mark.parametrize("header", ["Code,Title\n", "Kode,Betegnelse\n", ""])
def test_codes_as_publishers_write_them(letters, codes, header):
    rows = (f"{code},node {name}" for code, name in zip(codes.split(), "ABCDEFG", strict=True))
    content = header + "\n".join(rows)
    if codes[0] in "AI" and "Kode" in header:
        content = content.replace("Kode", "Kode ID")
    assert letters(content) == TREE


def test_a_column_of_levels_places_a_code_that_breaks_the_rule(letters):
    rows = "Major,29-0000,A Minor,29-1000,B Broad,29-1210,C Detailed,29-1211,D Detailed,29-1221,E"
    rows += " Broad,29-1240,F Detailed,29-1241,G"
    content = "Group,Code,Title\n" + "\n".join(rows.split())
    assert letters(content) == "B>A C>B D>C E>C F>B G>F"


@pytest.mark.parametrize(
    "header",
    [
        "Segment,Segment Title,Family,Family Title,Class,Class Title",
        "SegmentCode,SegmentDescription,FamilyCode,FamilyDescription,ClassCode,ClassDescription",
        "L1 ID,L1 Name,L2 ID,L2 Name,L3 ID,L3 Name",
        "code1,name1,code2,name2,code3,name3",
        "Level 1 code,Level 1,Level 2 code,Level 2,Level 3 code,Level 3",
        "sector_id,sector,group_id,group,industry_id,industry",
        "Sector,,Industry Group,,Industry,",
        "Abschnitt,Titel,Abteilung,Titel,Gruppe,Titel",
    ],
)
@pytest.mark.parametrize(
    "codes", ["1 11 111,1 11 112,1 12 121,2 21 211", "1 1 1,1 1 2,1 2 1,2 1 1"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_code_and_a_name_for_each_level(links, header, codes, order):
    cells = header.split(",")
    rows = [list(zip(cells[::2], cells[1::2], strict=True))]
    for own, names in zip(codes.split(","), RANKS, strict=True):
        rows.append(list(zip(own.split(), names, strict=True)))
    assert links("\n".join(",".join(map(",".join, row[::order])) for row in rows)) == TAXA


@pytest.mark.parametrize(
    "header",
    [
        "order,family,genus",
        "Level 1,Level 2,Level 3",
        "Level 3,Level 2,Level 1",
        "Department,Category,Shelf",
        "Category,Subcategory,Name",
        "Region,Country,Town",
        "Major group,Minor group,Occupation",
        "",
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_levels_in_any_order(links, header, order):
    rows = [header.split(","), *RANKS] if header else RANKS
    assert links("\n".join(",".join(row[i] for i in order) for row in rows)) == TAXA


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Level 1,Level 2,Level 3\nA,b,NULL\nA,c,d\nA,NULL,NULL", "b>A c>A d>c"),
        (
            "sku,name,category\nX1,Saw,Tools\nX2,Axe,Tools\nX3,Pan,Pots",
            "Axe>Tools Pan>Pots Saw>Tools",
        ),
        (
            "Section,Division,Group,Description\nA,,,Farms\nA,01,,Crops\nA,01,011,Rice",
            "Crops>Farms Rice>Crops",
        ),
        (
            "Major,Minor,Unit,Title\n1,,,Farms\n,11,,Crops\n,,111,Rice\n,12,,Cows",
            "Cows>Farms Crops>Farms Rice>Crops",
        ),
        ("1,Farms,,\n,11,Crops,\n,,111,Rice\n,12,Cows,", "Cows>Farms Crops>Farms Rice>Crops"),
        (
            "Account,Name\n4711,Assets\n0815,  Cash\n1234,    Coins\n99,  Stock",
            "Cash>Assets Coins>Cash Stock>Assets",
        ),
        ("name,id,tree numbers\nBody,D1,A01\nArm,D2,A01.3;A02.5\nBone,D3,A02", None),
        ("Body Regions;A01\nLimbs;A01.378\nArm;A01.378.800", "Arm>Limbs Limbs>Body Regions"),
        (
            "id,name,parent\n1,Shop,\n2,Toys,Shop\n3,Other,Shop\n4,Other,Toys",
            "Other>Shop Other>Toys Toys>Shop",
        ),
        ("taxonID\tparentNameUsageID\tscientificName\n1\t\tLife\n2\t1\tFungi", "Fungi>Life"),
        (
            "EMPNO,ENAME,JOB,MGR\n7839,KING,CHIEF,\n7566,JONES,CLERK,7839\n7788,FORD,CLERK,7566",
            "FORD>JONES JONES>KING",
        ),
        (
            "conceptUri,conceptType,broaderUri,broaderType\nx/b,Skill,x/a,Group\nx/c,Skill,x/a,Group",
            "x/b>x/a x/c>x/a",
        ),
        (
            "Class ID,Preferred Label,Parents\nX:1,a,http://www.w3.org/2002/07/owl#Thing\nX:2,b,X:1",
            "b>a",
        ),
        ("| id | parent | name |\n|---|---|---|\n| 1 | | A |\n| 2 | 1 | B |", "B>A"),
        (" id | parent | name\n----+--------+------\n  1 |        | A\n  2 |      1 | B", "B>A"),
        (" id | parent | name\n  1 |        | A\n  2 |      1 | B\n(2 rows)", None),
        ("id,parent,name\n,-,\n1,#,A\n2,1,B", "B>A"),
        ('"child" "parent"\n"1" "cat" "mammal"\n"2" "dog" "mammal"', "cat>mammal dog>mammal"),
        ("cat\tis_a\tmammal\ndog\tis_a\tmammal", "cat>mammal dog>mammal"),
        ('id,parent,name,def\n1,,A,"x\n# y\n\nz;z|z"\n2,1,B,"1,2\n3,4"', "B>A"),
        ('id;parent;name;def\n1;;A;"x, y\n#z"\n2;1;B;"say ""a;b""\nnow"', "B>A"),
        (
            "id,parent,name\n1,,Colours\n2,1,#FF0000\n3,1,# of shades",
            "# of shades>Colours #FF0000>Colours",
        ),
        ("# of items,Metrics\nSales,Metrics\nMetrics,All", None),
        ("#,child,parent\n1,a,r\n2,b,r", "a>r b>r"),
        ("#id\tparent\n1\t\n2\t1", "2>1"),
        (
            "child,parent\nsea\xa0bird,bird\ngull,sea bird\ntern,\ufeffsea bird\u200e",
            "gull>sea bird sea bird>bird tern>sea bird",
        ),
        (
            "child,parent\ndog,mam\xadmal\nmammal\u2060,animal\ncat,mammal\u3000",
            "cat>mammal dog>mammal mammal>animal",
        ),
        ("1 0\n2 0\n3 1", "1>0 2>0 3>1"),
        ("id,parent,name\n0,-1,A\n1,0,B", "B>A"),
        ("code,parent,name\nNA,,Namibia\nWDH,NA,Windhoek", "Windhoek>Namibia"),
        ("child,parent\nanimal,None\ncat,animal", "cat>animal"),
        (
            "Reich,Stamm,Klasse\nTiere,Chordata,Aves\nTiere,Chordata,Pisces\nTiere,Mollusca,Bivalvia",
            None,
        ),
        ("id,name,related\n1,A,2\n2,B,3\n3,C,1", None),
        ("id,name,price\n1,Saw,3\n2,Axe,5\n3,Pan,2", None),
        ("id,name\n100,a\n101,b\n102,c\n103,d\n104,e\n105,f", None),
        ("zip,town\n10000,a\n10115,b\n20095,c\n80331,d\n50667,e", None),
        ("name,colour,size\nsaw,red,big\naxe,red,small\npan,blue,big\npot,blue,small", None),
        ("parent,child\ncat,mammal\ndog,mammal\nmammal,animal\nowl,animal", None),
        ("Source,Target,Type\na,b,Undirected\nc,b,Undirected", None),
        ("source,target,weight\nA,B,3\nA,C,1\nB,C,2\nC,D,5", None),
        ("source,target,weight\nA,B,3\nC,B,1", None),
        ("a b 3\nc b 1", None),
        ("gene_a,gene_b\nTP53,MDM2\nATM,MDM2", None),
        ("finding,score,node,doubted_parent,suggested\nmissing parent,0.9,a,r,b", None),
        ("text,code,label,path,probability\nsaw,2,B,A > B,0.9\naxe,3,C,A > C,0.8", None),
        ("term,status,parent_1,probability_1\npug,new,dog,0.9\nelm,new,dog,0.8", None),
        ("id,parent,name\n1,,A\n2,1,B\nid,parent_id,title\n3,1,C", None),
        ("id,parent,name\n1,,A\n2,1,B\nTotal,,\n3,1,C", None),
        ("id,parent,name\n1,,A\n2,1,B\n3,#REF!,C", None),
        ("id,parent\n1,\n1.1,1\n1.1,1\n1.2,1", None),
        ("Cat > Mammal > Animal\nDog > Mammal > Animal\nOwl > Bird > Animal", None),
        ("child,parent\nKind,Elternteil\ncat,mammal\ndog,mammal", None),
        ("child,parent\ncat,mammal\ndog,mammal\nRows counted,2", None),
        ("a,eats,b\nb,eats,c\nd,eats,c\ne,eats,c\na,is_a,e", None),
        ("name,parent\nTools,0\nSaws,Tools", "Saws>Tools"),
        ("id,parent\na,root\nb,root", "a>root b>root"),
        (
            "child,parent\nsea bird,bird\ngull,sea  bird\nowl,bi\u200drd",
            "gull>sea bird owl>bird sea bird>bird",
        ),
        ("code,name\n1,A\n1.1,B\n1.10,C\n1.2,D", "B>A C>A D>A"),
        ("code,name\n00-XX,A\n00A05,B\n01-XX,C\n01A05,D", None),
        ("Level 1,Level 2,Level 3\nA,b,NA\nA,c,\nA,NA,NA", None),
        ("animal > mammal\nanimal > bird\nmammal > dog", None),
        ("level,name\n3,Poodle\n2,Dog\n1,Animal", None),
    ],
)
def test_a_table_is_read_rightly_or_refused(read, links, content, expected):
    if expected is None:
        with pytest.raises(ValueError, match=r"--\w+|rown update"):
            links(content)
    else:
        assert links(content) == expected
        assert len(set(read(content).edges.ravel())) == len(read(content))


@pytest.mark.parametrize(
    "none", ["NULL", "null", r"\N", "0", "-1", "0.0", "NA", "n/a", "-", "None"]
)
def test_words_for_no_parent(read, none):
    h = read(f"id,parent_id,name\n1,{none},A\n2,{none},B\n3,1,C\n4,2,D")
    assert (h.names, h.roots) == (["1", "2", "3", "4"], ["1", "2"])


def test_ids_that_count_are_no_codes_though_a_few_are_large(links):
    ids = [*range(1, 400), 499_832, 543_510][::-1]
    with pytest.raises(ValueError, match="which column is the parent"):
        links("code,name\n" + "\n".join(f"{id},item {id}" for id in ids))


@pytest.mark.parametrize("header", ["", "Level 1,Level 2,Level 3,Level 4\n"])
def test_a_level_that_only_late_rows_reach(links, header):
    rows = "".join(f"shop,aisle {i // 20},shelf {i}\n" for i in range(250))
    assert "box>shelf 7" in links(f"{header}{rows}shop,aisle 0,shelf 7,box")


def test_footnotes_are_left_out_aloud(links):
    with pytest.warns(UserWarning, match="notes from line 6 on"):
        assert links("code,title\n1,A\n11,B\n12,C\n\nSource: a census\nSee above") == "B>A C>A"


def test_one_of_several_tables_must_be_chosen(links, workbook):
    def add(sheet):
        for title, rows in {
            "Read me": [["a", "b"], ["c", "d"]],
            "Old": [["x", "r"], ["y", "r"]],
        }.items():
            other = sheet.parent.create_sheet(title)
            for row in rows:
                other.append(row)

    content = workbook([["a", "r"], ["b", "r"]], add)
    with pytest.raises(ValueError, match=r"Several of its sheets .*'Sheet', 'Old'\. Set sheet"):
        links(content)
    assert links(content, sheet="old") == links(content, sheet=3) == "x>r y>r"
    with pytest.raises(ValueError, match="from 1 to 3, or one of 'Sheet'"):
        links(content, sheet="New")


def test_what_a_workbook_adds_to_cells(links, workbook):
    def embellish(sheet):
        sheet["XFD2"].font = Font(bold=True)
        sheet["A4"].number_format = "0.00"

    rows = [["id", "parent"], [1, None], [1.1, 1], [1.1, 1], ["x", "1.1_x000D_"]]
    assert links(workbook(rows, embellish)) == "1.10>1 1.1>1 x>1.1"
