"""Small made-up inputs, for lessons that are given none. The poems are from the Tang dynasty."""

import itertools
import random

from tuiyan.core.language import Language, Text, catalogue, say, translate
from tuiyan.files.source import Source
from tuiyan.text.segmentation import in_traditional

CORPUS = {
    "en": "i like cats\ni like dogs\nyou like cats\ncats like fish\ndogs like bones\ni see cats and "
    "dogs\nyou see the fish\nthe cats see the dogs\ni like the fish",
    "zh-Hans": "我爱猫\n我爱狗\n你爱猫\n猫爱吃鱼\n狗爱吃肉\n我爱吃鱼\n你看猫和狗\n猫看鱼\n我看你",
    "zh-Hant": "我愛貓\n我愛狗\n你愛貓\n貓愛吃魚\n狗愛吃肉\n我愛吃魚\n你看貓和狗\n貓看魚\n我看你",
}
SENTENCE = {"en": "you like the dogs", "zh-Hans": "你爱吃肉", "zh-Hant": "你愛吃肉"}
START = {"en": "the", "zh-Hans": "你", "zh-Hant": "你"}
QUERY = {"en": "cats and fish", "zh-Hans": "猫吃鱼", "zh-Hant": "貓吃魚"}
PEOPLE = [
    "king 国王 m r a",
    "queen 王后 f r a",
    "prince 王子 m r y",
    "princess 公主 f r y",
    "man 男人 m c a",
    "woman 女人 f c a",
    "boy 男孩 m c y",
    "girl 女孩 f c y",
]
TRAITS = {
    "m": ["has a beard|长着 胡子", "is my brother|是 我 的 兄弟"],
    "f": ["wears a skirt|穿着 裙子", "is my sister|是 我 的 姐妹"],
    "r": ["lives in a palace|住 在 宫殿", "wears a crown|戴着 王冠"],
    "c": ["lives in a village|住 在 村庄", "walks to market|走 去 集市"],
    "a": ["works all day|整天 工作", "drinks wine|喝 酒"],
    "y": ["plays all day|整天 玩耍", "goes to school|去 上学"],
    "p": ["has soft fur|长着 软毛", "runs in the garden|在 花园 跑", "eats meat|吃 肉"],
    "e": ["tastes sweet|味道 很 甜", "grows on a tree|长 在 树上", "is ripe|熟 了"],
}
THINGS = ["cat 猫 p", "dog 狗 p", "fox 狐狸 p", "apple 苹果 e", "pear 梨 e", "peach 桃子 e"]
ANALOGY = {"en": "man king woman", "zh-Hans": "男人 国王 女人", "zh-Hant": "男人 國王 女人"}
MESSAGES = [
    ("spam", "WIN a free prize now! Call 09061701461", "恭喜中奖！免费领取大奖，请致电4008123456"),
    ("spam", "Free entry! Text WIN to 80086 to claim your cash", "免费抽奖！回复8008领取现金"),
    ("spam", "URGENT: claim your prize of $2000 today", "紧急通知：今天领取2000元奖金"),
    ("spam", "Cheap loans, no checks. Call 08001234567 now", "低息贷款，无需抵押，请致电4001234567"),
    ("spam", "You have won a free holiday! Click to claim", "您已获得免费旅游！点击链接领取"),
    ("spam", "Half price offer, click the link now", "半价优惠，马上点击链接"),
    ("spam", "Cash prize waiting. Reply YES to 87121", "现金大奖等您领取，回复87121"),
    ("spam", "Exclusive offer: free phone, call now", "独家优惠：免费手机，马上致电"),
    ("spam", "Your account won $500. Click to claim cash", "您的账户中奖500元，点击领取现金"),
    ("spam", "Last chance to win! Free tickets, text 84025", "最后机会！免费门票，回复84025"),
    ("ham", "Are we still meeting for lunch today?", "我们今天还一起吃午饭吗？"),
    ("ham", "I will be home late, don't wait for me", "我晚点回家，别等我了"),
    ("ham", "Can you send me the notes from class?", "你能把上课的笔记发给我吗？"),
    ("ham", "Thanks for dinner, see you tomorrow", "谢谢你的晚饭，明天见"),
    ("ham", "The meeting has moved to room 12", "会议改到12号教室了"),
    ("ham", "Mum says call her when you are home", "妈妈让你到家后给她打电话"),
    ("ham", "Are you free after class tomorrow?", "你明天下课后有空吗？"),
    ("ham", "I left my keys at your place", "我把钥匙落在你家了"),
    ("ham", "Sorry, I missed the bus. See you soon", "抱歉，我没赶上公交，一会儿见"),
    ("ham", "Did you finish the homework for today?", "你写完今天的作业了吗？"),
]
MESSAGE = {
    "en": "Are you ready to claim your free prize?",
    "zh-Hans": "免费大奖等你领取，马上点击",
    "zh-Hant": "免費大獎等你領取，馬上點擊",
}
POEMS = """床前明月光，疑是地上霜。举头望明月，低头思故乡。
白日依山尽，黄河入海流。欲穷千里目，更上一层楼。
春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。
红豆生南国，春来发几枝。愿君多采撷，此物最相思。
空山不见人，但闻人语响。返景入深林，复照青苔上。
千山鸟飞绝，万径人踪灭。孤舟蓑笠翁，独钓寒江雪。
独坐幽篁里，弹琴复长啸。深林人不知，明月来相照。
众鸟高飞尽，孤云独去闲。相看两不厌，只有敬亭山。
松下问童子，言师采药去。只在此山中，云深不知处。
移舟泊烟渚，日暮客愁新。野旷天低树，江清月近人。
日暮苍山远，天寒白屋贫。柴门闻犬吠，风雪夜归人。
向晚意不适，驱车登古原。夕阳无限好，只是近黄昏。
人闲桂花落，夜静春山空。月出惊山鸟，时鸣春涧中。
山中相送罢，日暮掩柴扉。春草明年绿，王孙归不归。
君自故乡来，应知故乡事。来日绮窗前，寒梅著花未。
月黑雁飞高，单于夜遁逃。欲将轻骑逐，大雪满弓刀。"""
FIRST_LINE = "春江明月夜"


def in_script(text: str, language: Language) -> str:
    return in_traditional(text) if language == "zh-Hant" else text


def corpus(language: Language) -> Source:
    return Source.from_text(CORPUS[language], "corpus.txt")


def village(language: Language) -> Source:
    """Sentences in which each word keeps the company of its kind."""
    is_chinese, lines = language != "en", []
    for *names, kinds in (each.split(maxsplit=2) for each in PEOPLE + THINGS):
        for trait in (trait for kind in kinds.split() for trait in TRAITS[kind]):
            lines += [in_script(f"{names[is_chinese]} {trait.split('|')[is_chinese]}", language)] * 30
    return Source.from_text("\n".join(random.Random(0).sample(lines, len(lines))), "village.txt")


def messages(language: Language) -> Source:
    names = {"spam": translate(say("spam"), language), "ham": translate(say("ham"), language)}
    rows = (f"{names[kind]}\t{in_script(texts[language != 'en'], language)}" for kind, *texts in MESSAGES)
    return Source.from_text("\n".join(["label\ttext", *rows]), "messages.tsv")


def pairs() -> list[tuple[str, str]]:
    """English has the place and the time last, and Chinese has them before the verb."""
    parts = (
        {"I": "我", "We": "我们", "They": "他们", "You": "你"},
        {
            "read books": "看书",
            "drink tea": "喝茶",
            "eat fish": "吃鱼",
            "write letters": "写信",
            "play chess": "下棋",
            "buy milk": "买牛奶",
        },
        {"": "", " at home": "在家", " at school": "在学校", " in the park": "在公园", " in Beijing": "在北京"},
        {"": "", " today": "今天", " every day": "每天", " at night": "晚上"},
    )
    return [
        (f"{who} {what}{where}{when}.", f"{parts[0][who]}{parts[3][when]}{parts[2][where]}{parts[1][what]}。")
        for who, what, where, when in itertools.product(*parts)
    ]


def prose(language: Language) -> Source:
    """The product's own sentences, shuffled."""
    lines = [translate(Text(each, {}), language) for each in catalogue() if "{" not in each and each.endswith(".")]
    return Source.from_text("\n".join(random.Random(0).sample(lines, len(lines))))
