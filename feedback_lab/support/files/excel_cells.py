"""The text that Excel shows for a value under a number format."""

import datetime
import re
from decimal import Decimal

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_excel
from xlfmt import format_value

from feedback_lab.errors import InputError
from feedback_lab.support.values import Figure

# Excel shows these as each computer's regional settings say, so the file alone does not fix their text.
_REGIONAL_DATE = "yyyy-mm-dd"
_SYSTEM_FORMATS = {"[$-f800]": _REGIONAL_DATE, "[$-x-sysdate]": _REGIONAL_DATE, "[$-f400]": "hh:mm:ss"}
NUMBERED_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58), _REGIONAL_DATE),
    22: "yyyy-mm-dd hh:mm:ss",
    # openpyxl's own text for these two is not what Excel shows.
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    47: "mm:ss.0",
}
# What pandas and openpyxl give to any date, whether or not it has a time of day.
_TIMESTAMP = re.compile(r"yyyy\\?-mm\\?-dd\\? hh?:mm:ss", re.IGNORECASE)
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
_BRACKETS = re.compile(r"\[[^\]]*\]")
# xlfmt was compared with a spreadsheet's own output, and got these wrong.
_UNSUPPORTED = re.compile(
    r"""
    [?#0]\s*/\s*[?#\d]                              # fractions
    | [0#.]E(?![+-]00) | \#[0#]*\.?0*E[+-]          # exponents of one digit, and engineering notation
    | \[(DBNum|NatNum) | \[\$[^\]]*-[0-9a-f]{7,8}\]   # other numerals and calendars
    | \[\$-(?!en|[0-9a-f]*09\])[^\]]*\].*(mmm|ddd|AM/PM)     # months and days in other languages
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MOST_ZEROS = 20
_MARK = "\0"
_ERA_OR_WEEKDAY = re.compile(r"[gbe]|aaa", re.IGNORECASE)


def shown_in_excel(value: object, number_format: str | None, epoch: datetime.datetime) -> str:
    """`number_format` is None if the workbook names one that is not known."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        dressed = str(format_value(value, number_format)).strip() if "@" in (number_format or "") else value
        return value if dressed == value.strip() else dressed
    if not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00")
    digits = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # Excel keeps 15.
    if number_format is not None and number_format.lower() in ("general", "@"):
        # Excel drops digits to fit the column's width, which is no part of the data.
        return Figure(f"{digits:f}" if abs(digits.adjusted()) < _MOST_ZEROS else f"{digits:E}", float(digits))
    try:
        if number_format is not None and (text := _formatted(float(digits), number_format, epoch)) is not None:
            return text
    except (ArithmeticError, ValueError, LookupError):
        pass
    named = f"the number format {number_format}" if number_format else "a regional number format"
    raise InputError(f"holds {value} in {named}, which cannot be read as Excel shows it. Format it as General or Text.")


def _number(value: float, number_format: str) -> str:
    # xlfmt shows a bare locale, such as [$-409], as a dollar sign.
    number_format = re.sub(r"\[\$-[^\]]*\]", "", number_format)
    # If no decimal is shown under 0.##, it drops all that follows, such as a unit. So one is forced, and taken out.
    forced = re.sub(rf"({_LITERAL.pattern})|\.#", lambda at: at[1] or f".0{_MARK}", number_format)
    text = re.sub(rf"\.0{_MARK}(?!\d)|{_MARK}", "", format_value(value, forced))
    return " ".join(text.split())


def _misplaces_sign(code: str) -> bool:
    return "general" in code.partition(";")[2].lower() or bool(re.search(r"\[<(?!0\])", code))


def _formatted(value: float, number_format: str, epoch: datetime.datetime) -> str | None:
    number_format = _SYSTEM_FORMATS.get(number_format[: number_format.find("]") + 1].lower(), number_format)
    code = _LITERAL.sub("", number_format)
    if _UNSUPPORTED.search(code):
        return None
    date1904 = epoch == CALENDAR_MAC_1904
    if not is_date_format(number_format):
        text = _number(value, number_format)
        # A format may show the sign by colour alone. xlfmt also loses or doubles it under a condition or General.
        if value < 0 and re.search("[1-9]", text) and (text == _number(-value, number_format) or _misplaces_sign(code)):
            return None
        return Figure(text, value)
    # Excel shows a negative date as #####.
    if (value < 0 and not date1904) or _ERA_OR_WEEKDAY.search(_BRACKETS.sub("", code)):
        return None
    if _TIMESTAMP.fullmatch(number_format):
        return str(from_excel(round(value * 86400) / 86400, epoch)).removesuffix(" 00:00:00")
    if "s" not in (units := re.sub(r"\[(?![hms]+\])[^\]]*\]|am/pm", "", code.lower())):
        # Excel leaves out what a format does not show, where xlfmt would round it.
        step = 60 if "m" in units else 3600
        value = round(value * 86400) // step * step / 86400
    # xlfmt takes a point in a date, as in 01.05.2026, for the start of a fraction of a second.
    dotted = re.sub(rf"({_LITERAL.pattern}|{_BRACKETS.pattern})|\.(?!0)", lambda at: at[1] or "\\.", number_format)
    return str(format_value(value, dotted, date1904=date1904)).strip()
