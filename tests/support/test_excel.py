"""A cell is what Excel shows, or it is refused by name."""

import datetime
import tracemalloc

import openpyxl
import pytest

from feedback_lab.errors import InputError
from feedback_lab.support.files import read_answers
from feedback_lab.tasks import load_tasks

MOMENT = datetime.datetime(2026, 5, 1, 13, 45, 50)


def saved(folder, rows, formats=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    for span in merged:
        book.active.merged_cells.add(span)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def shown(folder, value, number_format):
    [(_, _, answer)] = read_answers(saved(folder, [["task", "answer"], ["t", value]], {"B2": number_format}))
    return answer


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (15, '0"%"', "15%"),
        (0.15, "0%", "15%"),
        (0.15, "0.##%", "15%"),
        (0.1505, "0.##%", "15.05%"),
        (-5, '0.## "kg";(0.## "kg")', "(5 kg)"),
        (5, "[$-409]#,##0.00", "5.00"),
        (1500000, '#,##0,"K"', "1,500K"),
        (12.5, "$#,##0", "$13"),
        (1.005, "0.00", "1.01"),
        (-5, "0.00;(0.00)", "(5.00)"),
        (21341234, "00000-0000", "02134-1234"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (1250.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,250.50"),
        (1250.5, "#,##0.00\\ [$€-407]", "1,250.50 €"),
        (12345, "0.00E+00", "1.23E+04"),
        (12345678901, "General", "12345678901"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (True, "General", "TRUE"),
        ("a_x000D_\nb", "General", "a\nb"),
        ("7", '"No. "@', "No. 7"),
        (" n/a", "_(0_);_(@_)", " n/a"),
        (26.5 / 24, "[h]:mm", "26:30"),
        (MOMENT, "h:mm AM/PM", "1:45 PM"),
        (MOMENT, "dd.mm.yyyy", "01.05.2026"),
        (MOMENT, "mmm-yy", "May-26"),
        (MOMENT, "mm-dd-yy", "2026-05-01"),
        (MOMENT, "yyyy-mm-dd h:mm:ss", "2026-05-01 13:45:50"),
        (MOMENT.date(), "yyyy-mm-dd h:mm:ss", "2026-05-01"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(tmp_path, value, number_format, text):
    assert shown(tmp_path, value, number_format) == text


@pytest.mark.parametrize(
    ("value", "number_format"),
    [(0.3, "# ?/?"), (15, "0.0E+0"), (MOMENT, "[$-407]d. mmmm yyyy"), (-1, "h:mm"), (1e10, "yyyy"), (1, "[DBNum1]0")],
)
def test_a_format_that_cannot_be_shown_is_refused_by_cell(tmp_path, value, number_format):
    with pytest.raises(InputError, match=r"row 2: the cell B2 holds .* Format it as General or Text"):
        shown(tmp_path, value, number_format)


@pytest.mark.parametrize("each", [None, {}, {"max_words": "{{ max_words }}"}])
def test_a_key_that_wants_a_number_takes_it_whatever_its_format(tmp_path, each):
    rows = [["id", "prompt", "max_words", "contains", "threshold"], ["t", "Go.", 1200, 1200, 0.75]]
    saved(tmp_path, rows, {"C2": "#,##0", "D2": "#,##0", "E2": "0%"})
    [task] = load_tasks({"path": "t.xlsx", "each": each}, tmp_path).tasks
    assert {item.id: item.value for item in task.requirements} == {"max_words": 1200, "contains": "1,200"}
    assert task.threshold == 0.75


@pytest.mark.parametrize("far", ["C1048576", "F1048576", "XFD1048576"])
def test_memory_follows_the_cells_that_hold_something(tmp_path, far):
    path = saved(tmp_path, [["task", "answer"], ["a", "same"], ["b"]], {far: "0.00"}, merged=["B2:B1048575"])
    read_answers(path)
    tracemalloc.start()
    try:
        assert [answer for _, _, answer in read_answers(path)] == ["same", "same"]
        assert tracemalloc.get_traced_memory()[1] < 5 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("number_format", ["0.00;[Red]0.00", "[<1]0.00;0", '[>=1000]0,"K";0', "General;-General"])
def test_a_negative_number_never_loses_its_sign(tmp_path, number_format):
    with pytest.raises(InputError, match="the cell B2 holds -5"):
        shown(tmp_path, -5, number_format)


def test_hidden_rows_are_refused_unless_they_are_empty_or_above_the_table(tmp_path):
    path = saved(tmp_path, [["Export"], ["task", "answer"], ["a", "x"], [], ["b", "y"]])
    book = openpyxl.load_workbook(path)
    book.active.row_dimensions[1].hidden = book.active.row_dimensions[4].hidden = True
    book.save(path)
    assert len(read_answers(path)) == 2
    book.active.row_dimensions[5].hidden = True
    book.save(path)
    with pytest.raises(InputError, match=r"row 5: is hidden or filtered out\. To use every row"):
        read_answers(path)
