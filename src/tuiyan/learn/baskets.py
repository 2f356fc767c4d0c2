"""Files of shopping baskets."""

import collections
import re

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.limits import collector_paused
from tuiyan.files.cells import is_blank, plain
from tuiyan.files.frames import name_key
from tuiyan.files.names import spelled_alike, tidied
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
YES, NO = {"true", "t", "y", "yes", "是", "√", "✓"}, {"false", "f", "n", "no", "否", "×"}


@collector_paused()
def read_baskets(path: PathOrSource) -> list[list[str]]:
    """A basket a row, perhaps after its number; or a row for each item of a numbered basket; or a column for each
    item, with its amount. Spellings of an item that differ only in case or width are merged.
    """
    source = Source.open(path)
    rows = [cells for _, cells in read_tables(source)[0].rows if not cells[0].startswith(("# ", "```"))] or [[""]]
    if (baskets := _by_columns(rows)) is not None:
        return baskets
    is_titled = len(rows) > 1 and len(rows[0]) == 1 and TITLE.fullmatch(name_key(rows[0][0]))
    headed = (n for n, row in enumerate(rows[:10]) if len(row) > 1 and _column(row, ID) is not None)
    rows = rows[next(headed, 1 if is_titled else 0) :]
    header, body, key = rows[0], rows[1:], _key(rows[0])
    if key is not None:
        body = [row for row in body if not all(map(is_blank, row))]
    if (item := _column(header, ITEM)) is not None and len(header) > 2:
        pairs = [
            (tidied(row[key]) if key is not None and key < len(row) else n, row[item : item + 1])
            for n, row in enumerate(body)
        ]
    elif key is not None:
        pairs = [(tidied(row[key]), row[:key] + row[key + 1 :]) for row in body if key < len(row)]
    elif item is not None or all(re.fullmatch(r"(item|商品)\d+", name_key(name)) for name in header):
        pairs = list(enumerate(body))
    else:
        numbered = [re.fullmatch(r"([Tt]\d+)(?:\s*[:：]\s*(.*))?", row[0]) for row in rows]
        pairs = [
            (found[1], [found[2] or "", *row[1:]]) if found and all(numbered) else (n, row)
            for n, (found, row) in enumerate(zip(numbered, rows, strict=True))
        ]
    return _gathered(pairs)


def _by_columns(rows: list[list[str]]) -> list[list[str]] | None:
    """If there is a column of amounts for each item. A few columns of names or remarks are passed over."""
    top = next((n for n, row in enumerate(rows[:10]) if sum(map(bool, row)) > 1), 0)
    header, key = rows[top], _key(rows[top])
    body = [row for row in rows[top + 1 :] if set(row) != {"-"}]
    others = [column for column in range(len(header)) if column != key]
    if len(others) < 2 or not body or max(map(len, body)) > len(header):
        return None
    if any(is_number(header[c]) or re.fullmatch(r"(?i)(item|商品)\s*\d+", header[c]) for c in others):
        return None
    cells = {c: collections.Counter(row[c] for row in body if c < len(row) and row[c]) for c in others}
    items = [c for c in others if 2 * sum(n for cell, n in cells[c].items() if _is_amount(cell)) >= cells[c].total()]
    is_long = any(ITEM.fullmatch(name_key(header[c])) for c in others if c not in items)
    if is_long or 3 * len(items) <= 2 * len(others) or not any(cells[c] for c in items):
        return None
    for c in items:
        if odd := next((cell for cell in cells[c] if not _is_amount(cell)), None):
            message = say("{cell} is not a number.", cell=quoted(odd))
            raise InputError(say("Column {name}: {message}", name=quoted(header[c]), message=message))
    return [[header[c] for c in items if c < len(row) and _is_bought(row[c])] for row in body]


def _key(header: list[str]) -> int | None:
    return next((column for pattern in (ID, BUYER) if (column := _column(header, pattern)) is not None), None)


def _column(header: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((column for column, name in enumerate(header) if pattern.fullmatch(name_key(name))), None)


def _is_amount(cell: str) -> bool:
    return is_number(cell) or is_blank(cell) or plain(cell) in YES | NO


def _is_bought(cell: str) -> bool:
    return plain(cell) in YES or bool(is_number(cell) and re.search("[1-9]", plain(cell)))


def _gathered(pairs: list[tuple[str | int, list[str]]]) -> list[list[str]]:
    """Spaces part items only if nothing else puts two in one basket."""
    for separators in map(re.compile, ("[,，、;；]", r"\s")):
        baskets: dict[str | int, list[str]] = collections.defaultdict(list)
        for key, cells in pairs:
            baskets[key] += [item for cell in cells for part in separators.split(cell) if (item := part.strip(" {}"))]
        if any(len(basket) > 1 for basket in baskets.values()):
            break
    return spelled_alike(baskets.values())
