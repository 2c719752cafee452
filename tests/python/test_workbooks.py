"""Points and rules from workbooks, as openpyxl writes them."""

import datetime
import re
import zipfile

import openpyxl
import pytest
from program import refusal, starbalance

RUN = ["run", "repair", "--seeds", "50", "--format", "csv"]
HEADER = ["label", "damage", "repair.mineral_chance", "inoperative"]


def workbook(path, sheets, formats=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cell, code in formats:
        sheet[cell].number_format = code
    book.save(path)
    return path


def test_a_workbook_gives_what_its_csv_gives(tmp_path):
    (tmp_path / "clean.csv").write_text(",".join(HEADER) + "\n1,60,0.07,true\nb,1,0.3,false\n")
    rows = [["Repairs"], [], [None, *HEADER], [None, 1, 0.6, 0.07, True], []]
    rows += [[None, "b", 1, 0.1 + 0.2, False]]
    formats = [("C4", "0%"), ("D4", "0.0%"), ("C6", '0"%"')]
    book = workbook(tmp_path / "Book.XLSX", {"Notes": [["Hello"]], "Points": rows}, formats)
    clean = starbalance(*RUN, "--points", tmp_path / "clean.csv")
    assert starbalance(*RUN, "--points", book) == clean


def test_one_workbook_holds_points_and_rules(tmp_path):
    sheets = {"A": [["damage"], [10]], "B": [["damage"], [90]]}
    sheets["Rules"] = [["Name", "Value"], ["repair.mineral_chance", "20%"]]
    book = workbook(tmp_path / "game.xlsx", sheets)
    assert "game.xlsx#A" in refusal(*RUN, "--points", book)
    assert "A, B, Rules" in refusal(*RUN, "--points", f"{book}#C")
    expected = starbalance(*RUN, "--sweep", "damage=90", "--set", "repair.mineral_chance=0.2")
    assert starbalance(*RUN, "--points", f"{book}#b", "--rules", book) == expected


@pytest.mark.parametrize(
    "value", [None, "=A1", "#DIV/0!", "1,000", datetime.date(2024, 1, 2)], ids=str
)
def test_a_cell_without_a_clear_number_is_named(value, tmp_path):
    rows = [["damage", "mineral_stock"], [1, 1], [2, value]]
    book = workbook(tmp_path / "book.xlsx", {"Ships": rows})
    assert "book.xlsx#Ships, row 3, column B" in refusal(*RUN, "--points", book)


def test_a_row_of_formulas_without_values_is_not_passed_over(tmp_path):
    book = workbook(tmp_path / "book.xlsx", {"Ships": [["damage"], [10], ["=A2+10"], [30]]})
    assert "row 3, column A: the formula `=A2+10`" in refusal(*RUN, "--points", book)


def test_a_far_cell_a_packed_giant_and_another_format_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "damage", 1
    book.save(tmp_path / "far.xlsx")
    assert "row 1048576, column XFD" in refusal(*RUN, "--points", tmp_path / "far.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big,
        big.open("xl/sharedStrings.xml", "w") as strings,
    ):
        for _ in range(1025):
            strings.write(bytes(1 << 20))
    assert "limit of 1 GiB" in refusal(*RUN, "--points", tmp_path / "big.xlsx")
    (tmp_path / "old.xls").write_text("")
    assert "as .xlsx or CSV" in refusal(*RUN, "--points", tmp_path / "old.xls")


@pytest.mark.parametrize("mode", [b'fullCalcOnLoad="1"', b'calcMode="manual" calcOnSave="0"'])
def test_a_formula_that_was_stored_as_zero_is_refused(tmp_path, mode):
    rows = [["name", "value"], ["repair.mineral_chance", "=0.1+0.1"]]
    blank = workbook(tmp_path / "blank.xlsx", {"Rules": rows})
    # XlsxWriter stores a 0 where openpyxl stores nothing.
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(tmp_path / "zero.xlsx", "w") as new:
        parts = {name: old.read(name) for name in old.namelist()}
        assert b'fullCalcOnLoad="1"' in parts["xl/workbook.xml"]
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', mode)
        for name, part in parts.items():
            new.writestr(name, re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>", part))
        assert b"<v>0</v>" in new.read("xl/worksheets/sheet1.xml")
    assert "`=0.1+0.1` was never calculated" in refusal(*RUN, "--rules", tmp_path / "zero.xlsx")


@pytest.mark.parametrize("error", ["#REF!", "#N/A", "#NAME?"])
def test_an_error_is_no_comment(error, tmp_path):
    book = workbook(tmp_path / "rules.xlsx", {"Rules": [["name", "value"], [error, 0.2]]})
    assert f"row 2, column A: the cell holds the error `{error}`" in refusal(*RUN, "--rules", book)
    (tmp_path / "points.csv").write_text(f"damage,{error}\n10,20\n")
    assert "row 1, column B" in refusal(*RUN, "--points", tmp_path / "points.csv")


def test_a_merged_cell_holds_for_all_its_rows_and_padding_scales_nothing(tmp_path):
    rows = [["damage", "mineral_stock"], [1, 1], [None, 2], [30, 3]]
    path = workbook(tmp_path / "book.xlsx", {"Points": rows}, [("A2", "0_%"), ("A4", "0*%")])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("A2:A3")
    book.save(path)
    (tmp_path / "clean.csv").write_text("damage,mineral_stock\n1,1\n1,2\n30,3\n")
    clean = starbalance(*RUN, "--points", tmp_path / "clean.csv")
    assert starbalance(*RUN, "--points", path) == clean
