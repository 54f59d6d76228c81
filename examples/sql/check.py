import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

ORDERS = [(1, "Oslo", 40), (2, "Bergen", 25), (3, "Oslo", 10)]
# In the middle of a sentence, only capitals tell SELECT from the English word.
START = re.compile(r"(?im)(?:^|[:`]|\b(?=(?-i:SELECT|WITH)))\s*(select\b|with\s+(?:recursive\s+)?\w+\s*(?:as\s*)?\()")


def query_in(answer):
    """The last fenced block, or else the text from the first SELECT or WITH up to a semicolon."""
    if blocks := re.findall(r"```(?:\w*[ \t]*\r?\n|sql\b)?(.*?)```", answer, re.DOTALL | re.IGNORECASE):
        return next((block for block in reversed(blocks) if START.search(block)), blocks[-1])
    if not (start := START.search(answer)):
        return answer
    query = answer[start.start(1) :]
    if answer[: start.start(1)].endswith("`"):
        return query.partition("`")[0]
    ends = (end.end() for end in re.finditer(";", query) if sqlite3.complete_statement(query[: end.end()]))
    return query[: next(ends, None)]


def gives_rows(answer, expected):
    """Is a query that gives the right rows"""
    # A cell of a CSV or Excel file is text.
    expected = json.loads(expected) if isinstance(expected, str) else expected
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE orders (id, city, total)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)
        # A model wrote the query, so it may only read, and only for so long.
        reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
        database.set_progress_handler(lambda: True, 1_000_000)
        try:
            rows = [list(row) for row in database.execute(query_in(answer))]
        except sqlite3.Error as error:
            return {"runs": (False, str(error))}
    return {
        "runs": True,
        "count": (len(rows) == len(expected), f"gives {len(rows)} rows"),
        "rows": (Counter(map(tuple, rows)) == Counter(map(tuple, expected)), f"gives {rows}"),
    }
