import io

import openpyxl
import pytest


@pytest.fixture
def workbook():
    """The bytes of a workbook with these rows, after ``change`` has had its sheet."""

    def workbook(rows, change=lambda sheet: None):
        book, file = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(file)
        return file.getvalue()

    return workbook
