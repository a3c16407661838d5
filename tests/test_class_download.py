"""How `grade class` decides what a download is, and whose each entry is."""

import io
import zipfile

import pytest
from support import write, zipped

from grader.frontends.course import download
from grader.frontends.files.archive import BadSource

ANSWER = "def solve(x): ..."
UUID = "3f2b8c1e-9a47-4d06-b1c5-7e0a6d2f9b34"


def found_in(source, platform=None):
    with download.opened(source, download.AnswerSearch(["solve"]), platform) as found:
        return [(each.name, each.id, each.late, sorted(each.files())) for each in found.students]


@pytest.fixture(params=["folder", "zip"])
def source_of(request, tmp_path):
    """Makes a download in which each of the given paths that is code holds an answer."""

    def make(paths):
        files = {path: ANSWER if path.endswith((".py", ".ipynb")) else "" for path in paths}
        if request.param == "folder":
            return write(tmp_path, files)
        return write(tmp_path, {"a.zip": zipped(files)}) / "a.zip"

    return make


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["2024_001_ann.py", "2024_002_bob.py"], ["2024_001_ann", "2024_002_bob"]),
        (["hw1/alee/a.py", "hw1/bob/a.py"], ["alee", "bob"]),
        (["hw1/alee.py", "hw1/bob.ipynb"], ["alee", "bob"]),
        (
            ["S/All/i_51_5_x/a.py", "S/All/b_52_6_x/a.py", "S/s.xlsx"],
            ["b_52_6_x", "i_51_5_x"],
        ),
        (["alee/src/a.py", "alee/report/a.pdf"], ["alee"]),
        (["alee/a.py", "bob.pdf", "cy.py"], ["alee", "bob", "cy"]),
        (["alee/a.py", "alee/a.ipynb", "alee/old/a.py", "bob.py"], ["alee", "bob"]),
        (["kim_12_502_x_11_assignsubmission_file_a.py", "lee_11_501_a.py"], ["kim 12", "lee 11"]),
        (
            ["A_7_assignsubmission_file_hw_1_2_a.py", "B C_8_assignsubmission_file_"],
            ["A 7", "B C 8"],
        ),
        (
            [
                "3_4103_703_a.py",
                "a_4101_701_a.py",
                "team_2_4102_702_a.py",
                "t_4_LATE_4104_704_a.py",
            ],
            ["3 4103", "a 4101", "t_4 4104", "team_2 4102"],
        ),
        (["team_1_4101_701_a.py", "team_2_4102_702_a.py"], ["team_1 4101", "team_2 4102"]),
        (["kim_12_502_2027001_a.py", "lee_11_501_2027002_a.py"], ["kim 12", "lee 11"]),
        (["kim_3_902_x_4503_905_a.py", "lee_4501_901_a.py"], ["kim 3", "lee 4501"]),
        (["kim_12_502_11_501_a.py", "lee_11_501_a.py"], ["kim 12", "lee 11"]),
    ],
)
def test_a_folder_and_its_zip_have_the_same_students(source_of, paths, students):
    assert [f"{name} {id}".strip() for name, id, *_ in found_in(source_of(paths))] == students


@pytest.mark.parametrize(
    ("paths", "platform", "count"),
    [
        (["2024_101_ann.py", "2024_102_bob.py"], "folders", 2),
        ([f"cs_101_2024_{name}.py" for name in ("ann", "bob", "cy")], "folders", 3),
        (["ann_2024_1_a.py", "bob_2024_1_a.py"], "folders", 2),
        (["ann.py", "bob.py", "cy_1_2_a.py"], "folders", 3),
        (["kim_12_502_x_11_assignsubmission_file_a.py"], "canvas", 1),
        (["ann_1_2_a.py", "Bo Li_3_assignsubmission_file_/a.py"], "moodle", 2),
        (["monday/ann/a.py", "monday/bob/a.py", "friday/cy/a.py"], "folders", 2),
        ([*(f"monday/{name}.py" for name in "abcd"), "friday/e.py"], "folders", 2),
    ],
)
def test_mixed_evidence_is_refused_until_the_platform_is_given(source_of, paths, platform, count):
    source = source_of(paths)
    with pytest.raises(BadSource, match="--platform"):
        found_in(source)
    assert len(found_in(source, platform)) == count


def test_a_platform_that_named_nothing_is_refused(source_of):
    with pytest.raises(BadSource, match="No entry"):
        found_in(source_of(["ann.py"]), "moodle")


def test_canvas_names(tmp_path):
    names = [
        "lee_ann_LATE_11_501_layers-1.py",
        "lee_ann_LATE_11_502_table-2.npy",
        "kim_12_503_hw_2_1_final.py",
        "kim_12_504_part-1.py",
        "kim_12_505_part-2.py",
        "ng_13_506_a.py",
        "ng_13_507_a-1.py",
        f"oh_15_509_a-{UUID}.py",
        "park_14_text.html",
        "LATE_anon_Ab3xZ_508_a.py",
        "by mail.zip",
    ]
    assert found_in(write(tmp_path, dict.fromkeys(names, ""))) == [
        ("anon_Ab3xZ", "anon_Ab3xZ", True, ["a.py"]),
        ("by mail", "", None, ["by mail.zip"]),
        ("kim", "12", False, ["hw_2_1_final.py", "part-1.py", "part-2.py"]),
        ("lee_ann", "11", True, ["layers.py", "table-2.npy", "table.npy"]),
        ("ng", "13", False, ["a (upload 506).py", "a.py"]),
        ("oh", "15", False, ["a.py"]),
        ("park", "14", False, ["park_14_text.html"]),
    ]


@pytest.mark.parametrize("form", ["folder", "zip", "zip of the folder", "folder in a folder"])
def test_moodle_names(tmp_path, form):
    names = [
        "Ann Lee_11_assignsubmission_file_/hw/a.py",
        "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html",
        "Ann Lee_12_assignsubmission_file/a-1.py",
        "José Núñez_13_assignsubmission_file_a_1.py",
        "__MACOSX/._a",
    ]
    files = {f"all/{name}" if " " in form else name: "" for name in names}
    source = write(tmp_path, {"a.zip": zipped(files)} if form.startswith("zip") else files)
    assert found_in(source / "a.zip" if form.startswith("zip") else source) == [
        ("Ann Lee", "11", None, ["hw/a.py", "onlinetext.html"]),
        ("Ann Lee", "12", None, ["a-1.py"]),
        ("José Núñez", "13", None, ["a_1.py"]),
    ]


def test_a_name_in_utf8_without_the_flag(tmp_path):
    name = "nu\u0301n\u0303ez".encode()
    data = zipped({f"{'x' * len(name)}_1_2_a.py": ""}).replace(b"x" * len(name), name)
    assert not zipfile.ZipFile(io.BytesIO(data)).infolist()[0].flag_bits & 0x800
    assert found_in(write(tmp_path, {"a.zip": data}) / "a.zip") == [("núñez", "1", False, ["a.py"])]
