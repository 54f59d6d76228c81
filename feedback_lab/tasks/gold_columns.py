"""Which columns of a team's table hold the right answer, and which requirements of `[tasks.each]` are made of them."""

from collections.abc import Callable, Collection, Iterable, Mapping

from feedback_lab.support.gold import is_gold_name
from feedback_lab.support.values import as_list, read

Table = Mapping[str, object]
ColumnsIn = Callable[[object], set[str]]
"""The columns that the templates in a value use."""


def requirements_in(table: Table) -> list[Table]:
    """Those that are written as tables. Any other form is refused when a task is built."""
    listed = table.get("requirements")
    return [each for each in listed if isinstance(each, Mapping)] if isinstance(listed, list) else []


class GoldColumns:
    def __init__(self, table: Table, columns_in: ColumnsIn) -> None:
        exact = [each.get("equals") for each in (table, *requirements_in(table)) if each.get("gold") is not False]
        self._columns_in, self._of_the_answer = columns_in, columns_in([table.get("reference"), exact])
        self._known_in_production = columns_in([table.get(key) for key in ("prompt", "system", "first_answer")])

    def among(self, columns: Iterable[str]) -> frozenset[str]:
        named = {name for name in columns if name in self._of_the_answer or is_gold_name(name)}
        return frozenset(named - self._known_in_production)

    def marked_in(self, table: Table, checks: Collection[str]) -> dict[str, object]:
        """With `gold` on each requirement that uses one. A check that is a key of the table moves into the list."""
        listed, marked = table.get("requirements", []), dict(table)
        if not isinstance(listed, list | tuple):
            return marked
        listed = list(listed)
        for check in (key for key in table if key in checks and self._is_gold(table[key])):
            values = marked.pop(check)
            listed += [{check: value} for value in (values if isinstance(values, list) else [values])]
        listed = [{"gold": True, **one} if isinstance(one, Mapping) and self._is_gold(one) else one for one in listed]
        return marked | ({"requirements": listed} if listed else {})

    def _is_gold(self, item: object) -> bool:
        templates = {key: item[key] for key in item if key != "when"} if isinstance(item, Mapping) else item
        return bool(self.among(self._columns_in(templates)))


def without_held_out(table: Table, lacks_a_column: Callable[[object], bool]) -> dict[str, object]:
    """Leaves out the held-out requirements that a live row cannot fill in. They would decide nothing."""
    listed, ids = table.get("requirements"), table.get("held_out", [])
    if not isinstance(listed, list):
        return dict(table)
    ids = [name.strip() for name in ids.split(",")] if isinstance(ids, str) else read("held_out", ids, as_list)
    held_out = (each for each in requirements_in(table) if each.get("held_out") is True or each.get("id") in ids)
    if not (gone := list(filter(lacks_a_column, held_out))):
        return dict(table)
    kept_ids = [name for name in ids if all(name != item.get("id") for item in gone)]
    return {**table, "requirements": [item for item in listed if item not in gone], "held_out": kept_ids}
