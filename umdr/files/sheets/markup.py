"""What a workbook's XML says about its cells beside their values. The reader of values keeps none of it."""

from dataclasses import dataclass, field

from umdr.files.sheets.cells import Cell, Sheet, Uncalculated, check_size

Place = tuple[int, int]  # A row and a column, from 0.


@dataclass
class Markup:
    """One sheet's markup.

    Attributes:
        sheet: the sheet, as yet without its rows.
        height, width: how far the cells with content reach.
        with_hours: the cells that show a time of day. Only that tells a day from the midnight at which it begins.
        corrections: the cells that the reader of values gets wrong.
    """

    sheet: Sheet
    height: int = 0
    width: int = 0
    with_hours: list[Place] = field(default_factory=list)
    corrections: dict[Place, Cell] = field(default_factory=dict)

    def reach(self, height: int, width: int) -> None:
        """Note a cell with content. Refuse one that is too far out, before the whole rectangle is filled."""
        if height > self.height or width > self.width:
            self.height, self.width = height, width = max(self.height, height), max(self.width, width)
            check_size(f"sheet {self.sheet.name!r}, {height:,} × {width:,},", height, height * width)

    def add_uncalculated(self, row: int, column: int) -> None:
        """Note a formula that was saved without its result."""
        from openpyxl.utils import get_column_letter

        self.corrections[row, column] = Uncalculated(f"{get_column_letter(column + 1)}{row + 1}")
