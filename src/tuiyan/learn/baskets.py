"""Files of shopping baskets."""

import collections
import re

from tuiyan.files.frames import name_key
from tuiyan.files.names import number_names
from tuiyan.files.numbers import is_number
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import read_tables

ID = re.compile(
    r"tid|id|no\.?|(transaction|order|basket|invoice|receipt|bill)s?(id|no\.?|number)?"
    r"|(交易|事务|事務|订单|訂單)(id|[编編]?[号號])?|[编編序单單][号號]"
)
BUYER = re.compile(
    r"(customer|member|user)(id|no\.?|number)?|(顾客|顧客|客户|客戶|会员|會員|用户|用戶)(id|[编編]?[号號])?"
)
ITEM = re.compile(
    r"(items?|itemset|products?)(name|description|bought|list)?|description"
    r"|(购买的?|購買的?)?(商品|物品|产品|產品)(名称|名稱|列表|清单)?|项集?|項目|項集"
)
TITLE = re.compile(r".*(记录|記錄|数据|資料|清单|清單|data|baskets|transactions)表?")
YES, NO = {"true", "t", "y", "yes", "是"}, {"", "false", "f", "n", "no", "否", "?"}


def read_baskets(path: PathOrSource) -> list[list[str]]:
    """A basket a row, perhaps after its number; or a row for each item of a numbered basket; or a column for each
    item, with its amount. Spellings of an item that differ only in case or width are merged.
    """
    source = Source.open(path)
    rows = [cells for _, cells in read_tables(source)[0].rows if not cells[0].startswith(("# ", "```"))] or [[""]]
    headed = (n for n, row in enumerate(rows[:10]) if len(row) > 1 and _column(row, ID) is not None)
    rows = rows[
        next(headed, int(len(rows) > 1 and len(rows[0]) == 1 and bool(TITLE.fullmatch(name_key(rows[0][0]))))) :
    ]
    header, body = rows[0], rows[1:]
    key = next((column for pattern in (ID, BUYER) if (column := _column(header, pattern)) is not None), None)
    others = [column for column in range(len(header)) if column != key]
    cells = [cell for row in body for column, cell in enumerate(row) if column != key]
    is_wide = len(others) > 1 and not any(
        is_number(header[c]) or re.fullmatch(r"(?i)(item|商品)\s*\d+", header[c]) for c in others
    )
    if cells and is_wide and all(is_number(cell) or cell.lower() in YES | NO for cell in cells):
        return [[header[c] for c in others if c < len(row) and _is_bought(row[c])] for row in body]
    if (item := _column(header, ITEM)) is not None and len(header) > 2:
        pairs = [
            (row[key] if key is not None and key < len(row) else n, row[item : item + 1]) for n, row in enumerate(body)
        ]
    elif key is not None:
        pairs = [(row[key], row[:key] + row[key + 1 :]) for row in body if key < len(row)]
    elif item is not None or all(re.fullmatch(r"(item|商品)\d+", name_key(name)) for name in header):
        pairs = list(enumerate(body))
    else:
        numbered = [re.fullmatch(r"([Tt]\d+)(?:\s*[:：]\s*(.*))?", row[0]) for row in rows]
        pairs = [
            (found[1], [found[2] or "", *row[1:]]) if found and all(numbered) else (n, row)
            for n, (found, row) in enumerate(zip(numbered, rows, strict=True))
        ]
    return _gathered(pairs)


def _column(header: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(header) if pattern.fullmatch(name_key(name))), None)


def _is_bought(cell: str) -> bool:
    return cell.lower() in YES or bool(is_number(cell) and re.search("[1-9]", cell))


def _gathered(pairs: list[tuple[str | int, list[str]]]) -> list[list[str]]:
    """Spaces part items only if nothing else puts two in one basket."""
    for separators in ("[,，、;；]", r"\s"):
        baskets: dict[str | int, list[str]] = collections.defaultdict(list)
        for key, cells in pairs:
            baskets[key] += [
                item for cell in cells for part in re.split(separators, cell) if (item := part.strip(" {}"))
            ]
        if any(len(basket) > 1 for basket in baskets.values()):
            break
    names, codes = number_names([item for basket in baskets.values() for item in basket])
    spelled = (names[code] for code in codes.tolist())
    return [[next(spelled) for _ in basket] for basket in baskets.values()]
