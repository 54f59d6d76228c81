import sqlite3
from contextlib import closing

ORDERS = [(1, "Oslo", 40), (2, "Bergen", 25), (3, "Oslo", 10)]


def gives_rows(answer, expected):
    """Is a query that gives the right rows"""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE orders (id, city, total)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ORDERS)
        # A model wrote the query, so it may only read, and only for so long.
        reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
        database.set_progress_handler(lambda: True, 1_000_000)
        try:
            rows = [list(row) for row in database.execute(answer.strip().strip("`").removeprefix("sql"))]
        except sqlite3.Error as error:
            return {"runs": (False, str(error))}
    return {
        "runs": True,
        "count": (len(rows) == len(expected), f"gives {len(rows)} rows"),
        "rows": (sorted(rows, key=repr) == sorted(expected, key=repr), f"gives {rows}"),
    }
