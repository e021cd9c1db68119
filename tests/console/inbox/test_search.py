"""The inbox's search in scripts that have no spaces between words."""

import re
from collections import Counter
from uuid import UUID

import pytest

from deskhand.accounts.roles import Actor
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.inbox import PAGE_SIZE
from deskhand.conversations.search import search
from deskhand.conversations.search_index import index_queued_texts
from tests.console.inbox.test_inbox import ids_in, listed, stored, waiting
from tests.operations.test_personal_data import where_it_stands
from tests.support.history import add_history, prose
from tests.support.search_index import index_everything
from tests.support.work import sqlite_steps

SAID = {
    "我的订单在哪里": ["订单", "订", "里", "单在哪", "我的订单在哪里", "哪里 我的", "“订单”"],
    "请查一下包裹AB12345的状态": ["AB12345", "ab123", "包裹AB12345", "的 状态", "包裹 ab12345"],
    "注文したスマートフォンが届きません": ["注文", "スマート", "届き", "ｽﾏｰﾄﾌｫﾝ", "フォンが"],
    "ﾊﾟｿｺﾝの番号は９８７６です": ["パソコン", "9876", "９８７６", "番号"],
    "คำสั่งซื้อของฉันอยู่ที่ไหน": ["สั่งซื้อ", "คำ", "ของฉัน", "ที่ไหน"],
    "ขอข้าวผัด": ["ข้าว"],
    "เสื้อสีขาว": ["ขาว"],
    "제 주문번호가 뭐예요": ["주문", "번호", "뭐"],
    "ຂ້ອຍຕ້ອງການເງິນຄືນ": ["ເງິນ"],
    "ខ្ញុំចង់បានប្រាក់វិញ": ["ប្រាក់"],
    "ကျွန်တော့်အော်ဒါဘယ်မှာလဲ": ["အော်ဒါ"],
    "𠮷野家で": ["𠮷", "𠮷野"],
    "กา" * 5000 + "โทรศัพท์กาแฟ": ["โทรศัพท์", "กาแฟ"],
}


@pytest.mark.parametrize("indexed", [True, False])
def test_any_part_of_a_run_finds_its_conversation_alone(server, admin, console, indexed):
    chats = {text: waiting(admin, text).id for text in SAID}
    named = waiting(admin, "退。款 上海 海南", name="王小明").id
    if indexed:
        index_everything(server)

    for text, queries in SAID.items():
        for q in queries:
            assert listed(console, q=q) == [chats[text]], q
    assert listed(console, q="小明") == [named]
    for q in ("单订", "退款", "上海南", "订单 注文", "包裹AB99", "ข่าว", "。"):
        assert listed(console, q=q) == [], q


def test_the_excerpt_shows_the_match_as_it_was_written(admin, console):
    waiting(admin, "你好，" * 80 + "我的订单１２３在哪里？")
    waiting(admin, "Guten Tag, " * 30 + "hier schreibt Jörg Müller.")

    def excerpt(q):
        return re.search("<bdi[^>]*>(…[^<]*)", console.text("/inbox", q=q))[1]

    assert excerpt("订单") == "…你好，你好，我的订单１２３在哪里？"
    assert excerpt("muller") == "…schreibt Jörg Müller."


def test_erasure_takes_each_character_out_of_the_index(server, admin, console):
    waiting(admin, "我的鑫淼订单", name="龘")
    kept = waiting(admin, "另一个订单")
    (contact,) = (each for each in admin.items("/contacts") if each["name"] == "龘")
    index_everything(server)
    assert where_it_stands(server.app.db, server.settings, "鑫")

    admin.delete(f"/contacts/{contact['id']}").raise_for_status()

    assert listed(console, q="订单") == [kept.id]
    for character in "鑫淼龘":
        assert where_it_stands(server.app.db, server.settings, character) == []


@pytest.mark.slow
def test_every_match_is_listed_once_and_in_order_however_late_it_was_written(server, console):
    ids = stored(server, count=PAGE_SIZE + 10)
    for half in (ids[1::2], ids[::2], ids[:5]):

        def write(conn, half=half):
            for id in half:
                chat = store.find_in_account(conn, server.account_id, UUID(id))
                log.append(conn, chat.id, Message("staff", f"kettle {prose(2_000)}"))

        server.run(server.app.db.write(write))
        server.run(index_queued_texts(server.app.db))

    first = console.text("/inbox", q="kettle")
    cursor = re.search(r"cursor=(\d+)", first)[1]
    assert ids_in(first) + listed(console, q="kettle", cursor=cursor) == ids[::-1]


@pytest.mark.slow
@pytest.mark.sqlite
def test_a_search_takes_no_more_steps_among_ten_times_as_many(server, admin):
    assistant = admin.create("/assistants", name="Ada")["id"]
    actor = Actor(server.account_id, "admin", "Admin")
    common = Counter(prose(10_000).split()).most_common(1)[0][0]

    def steps(more):
        add_history(server, assistant, more)
        index_everything(server)
        queries = common, "nowhere", f"{common} nowhere"
        return [
            server.run(server.app.db.read(sqlite_steps, search, actor, q, None)) for q in queries
        ]

    for few, many in zip(steps(100), steps(900), strict=True):
        assert many < 1.5 * few + 10
