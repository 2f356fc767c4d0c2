"""Files of shopping baskets."""

import collections
import re

from tuiyan.files.frames import name_key
from tuiyan.files.names import number_names
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import read_tables

ID = re.compile(
    r"(tid|(transaction|order|basket|invoice|member)s?)?(id|no\.?|number)?|(交易|事务|事務|订单|訂單)?[编編序]?[号號]?"
)
ITEMS = {
    "item",
    "items",
    "itemset",
    "product",
    "products",
    "itemdescription",
    "商品",
    "商品名称",
    "商品名稱",
    "物品",
    "项",
    "项集",
    "項目",
}
YES, NO = {"1", "1.0", "true", "t", "y", "yes", "是"}, {"", "0", "0.0", "false", "f", "n", "no", "否", "?"}


def read_baskets(path: PathOrSource) -> list[list[str]]:
    """A basket a row, perhaps after its number; or a row for each item of a numbered basket; or a column for each
    item, with 1 or 0. Spellings of an item that differ only in case or width are merged.
    """
    rows = [cells for _, cells in read_tables(Source.open(path))[0].rows]
    header, is_numbered = [name_key(cell) for cell in rows[0]], False
    if len(rows) > 1 and len(rows[0]) == 1 and len(rows[1]) > 1 and ID.fullmatch(name_key(rows[1][0])):
        rows, header = rows[1:], [name_key(cell) for cell in rows[1]]  # A title.
    has_id = len(header) > 1 and bool(ID.fullmatch(header[0]))
    if len(rows) > 1 and all(cell.lower() in YES | NO for row in rows[1:] for cell in row[has_id:]):
        return [
            [name for name, cell in list(zip(rows[0], row, strict=False))[has_id:] if cell.lower() in YES]
            for row in rows[1:]
        ]
    column = next((place for place, name in enumerate(header) if name in ITEMS), None)
    if has_id or column is not None or all(re.fullmatch(r"(item|商品)\d+", name) for name in header):
        rows, is_numbered = rows[1:], has_id
    else:
        is_numbered = all(re.fullmatch(r"[Tt]\d+:?", row[0]) for row in rows)
    baskets: dict[str | int, list[str]] = collections.defaultdict(list)
    for number, row in enumerate(rows):
        cells = row[column : column + 1] if column is not None and len(header) > 2 else row[is_numbered:]
        baskets[row[0] if is_numbered else number] += [
            item for cell in cells for part in re.split("[,，、;；]", cell) if (item := part.strip(" {}"))
        ]
    names, codes = number_names([item for basket in baskets.values() for item in basket])
    spelled = (names[code] for code in codes.tolist())
    return [[next(spelled) for _ in basket] for basket in baskets.values()]
