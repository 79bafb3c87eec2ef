"""Spreadsheets: one sheet of an Excel or OpenDocument workbook."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from id3host.files.source import FileError, Record, Source


def open_workbook(path: Path, wanted: str | None) -> Source:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheet, others = _choose_sheet(path, workbook, wanted)
    except CalamineError as error:
        raise FileError(path, f"this cannot be read as a workbook ({error})") from None

    def records() -> Iterator[Record]:
        for line, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            yield line, [_text(value) for value in row]

    notes = [f"sheet {sheet.name} is read, not {', '.join(others)}; --sheet names another"] if others else []
    return Source(path, records, sheet.height, notes)


def _choose_sheet(
    path: Path, workbook: CalamineWorkbook, wanted: str | None
) -> tuple[CalamineSheet, list[str]]:
    """Return the wanted sheet or else the largest (covers and notes are small), and the others in use."""
    if wanted is None:
        names = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    else:
        names = [name for name in workbook.sheet_names if name.casefold() == wanted.casefold()]
    if not names:
        raise FileError(path, f"there is no sheet {wanted}; the sheets are {', '.join(workbook.sheet_names)}")
    with warnings.catch_warnings():
        # It asks for an argument that the releases for Python 3.10 do not take.
        warnings.simplefilter("ignore", DeprecationWarning)
        sheets = [workbook.get_sheet_by_name(name) for name in names]
    chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    return chosen, [sheet.name for sheet in sheets if sheet is not chosen and sheet.height]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # as the spreadsheet shows it and saves it to CSV
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
