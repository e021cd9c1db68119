from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.base.errors import Invalid
from deskhand.tools.rules.expression import Expression, RuleError, Scope

ORDER = {
    "whole": 100,
    "float": 100.0,
    "text": "100",
    "none": None,
    "nullable": True,
    "in_stock": False,
    "empty": "",
    "big": 12345678901234567891,
    "items": [{"price": 19.99, "n": 3}, {"price": 0.1, "n": 1}, {"price": 0.2, "n": 1}],
    "by_id": {"1": "Tent"},
    "placed": "2026-03-28T12:00:00",
    "größe": "L",
}
NAMES = {"o": None, "now": (), "arguments": ["amount"]}


def scope(order=ORDER):
    now = datetime(2026, 3, 29, 10, 30, tzinfo=UTC)
    return Scope({"o": order, "now": now}, ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    "source",
    [
        "o.whole == o.float && o.float == 100 && o.whole == 100.0 && o.whole in [100.0]",
        "!(o.whole <= 99.5) && o.float > 99 && 1.6 * 2 == 3.2",
        "o.whole / 8 == 12.5 && o.float / 8 == 12.5 && o.float % 7 == o.whole % 7",
        "string(o.float) == '100' && string(o.whole) == '100' && string(0.50) == '0.5'",
        "0.1 + 0.2 == 0.3 && o.items[1].price + o.items[2].price <= 0.3",
        "sum(o.items.map(i, i.price * i.n)) == 60.27 && [].sum() == 0",
        "o.items.map(i, i.price < 1, i.price).sum() == 0.3",
        "o.big + 1 == 12345678901234567892 && o.whole-1 == 99 && -o.whole == -100",
        "round(2.675, 2) == 2.68 && round(0.5) == 1 && int(-1.9) == -1 && 0x10 == 16u",
        "double(o.text) == o.whole && int(o.text) == 100 && size(o.items) == 3.0",
        "o.items[o.float - 99].n == 1 && o.by_id[string(1.0)] == 'Tent' && o['größe'] == 'L'",
        "o.none == null && o.text != null && o.none != 'x' && o.nullable && !o.in_stock",
        "has(o.none) && !has(o.other) && (!has(o.other) || o.other > 1)",
        "o.whole > 1 ? true : o.other",
        "o.items.all(i, o.items.exists(j, j.price == i.price)) && o.by_id.all(k, k == '1')",
        "o.items.exists_one(i, i.n == 3) && size(o.items.filter(i, i.n == 1)) == 2",
        "[1, [2]] == [1.0, [2.0]] && {'a': 1} == {'a': 1.0} && '1' in o.by_id",
        "' Ab '.trim().lowerAscii() == 'ab' && 'ab'.upperAscii().startsWith('A')",
        r"'SN-1'.matches(r'^SN-\d$') && 'abc'.contains('b') && 'a' + 'b' == 'ab' // a comment's",
        "range(size(o.items)).all(i, o.items[i].n <= [3, 1, 1][i]) && range(0) == []",
        "max(0, -1) == 0 && [2, 1.5].min() == 1.5 && abs(-2) == 2 && max(['a', 'b']) == 'b'",
        "[[1], [1.0, 2]].flatten().distinct() == [1, 2]",
        "type(o.text) == string && type(o.whole) == type(o.float) && type(o) == map",
        # Without an offset it is Berlin's time, whose clocks went forward in that night.
        "timestamp(o.placed) == timestamp('2026-03-28T11:00:00Z')",
        "now - timestamp(o.placed) == duration('23h30m') && now.getHours() == 12",
        "timestamp('2026-03-29') + duration('1d') > now && now.getHours('UTC') == 10",
        "now.getDayOfWeek() == 0 && now.getMonth() == 2 && timestamp(int(now)) == now",
    ],
)
def test_this_holds(source):
    assert Expression(source, NAMES).holds(scope())


@pytest.mark.parametrize("negated", ["{}", "!({})"])
@pytest.mark.parametrize(
    "source",
    [
        *(f"o.whole {operator} o.text" for operator in ("==", "!=", "<", "<=", ">", ">=")),
        "o.text in [100, 200]",
        "1 in o.by_id",
        "[o.whole] != [o.text]",
        "{'a': 1} != {'a': '1'}",
        "o.items.exists(i, i.n == '3')",
        "o.items.all(i, i.n != '3')",
        "size(o.items.filter(i, i.n != '3')) == 0",
        "o.nullable == 1",
        "o.none < 5",
        "size(o.none) == 0",
        "o.empty.all(i, false)",
        "size(o.items.filter(i, i.n)) == 3",
        "'1' in o.text",
        "o.whole",
        "o.whole || false",
        "o.whole ? true : true",
        "o.other != 1",
        "has(o.other.deeper)",
        "o.items[-1].n == 1",
        "o.placed < now",
        "sum([o.text]) > 0",
        "1 / 0 > 0",
        "'1000.00' <= '59.90'",
        "timestamp('1701011200000') < now",
        "[1, '2'].min() == 1",
        "max([]) == 0",
        "double('NaN') != 1",
        "timestamp(o.text) < now",
        "o.text.matches('(')",
        f"duration('{'a' * 60}!') > duration('1h')",
    ],
)
def test_this_cannot_be_judged_either_way(source, negated):
    with pytest.raises(RuleError):
        Expression(negated.format(source), NAMES).holds(scope())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("true && o.whole == o.text", "o.whole == o.text has the wrong types: number, string."),
        ("o.items.all(i, i.cost > 0)", "i.cost does not exist."),
        ("timestamp(o['größe']) < now", "timestamp(o['größe']) cannot be computed from these "),
    ],
)
def test_an_error_names_the_part_and_no_value(source, message):
    with pytest.raises(RuleError) as raised:
        Expression(source, NAMES).holds(scope())

    assert raised.value.message.startswith(message)


@given(st.lists(st.integers(0, 10**9), max_size=30))
def test_a_sum_of_prices_is_exact_to_the_cent(cents):
    order = {"prices": [each / 100 for each in cents], "total": sum(cents) / 100}

    assert Expression("sum(o.prices) == o.total", NAMES).holds(scope(order))


def test_a_value_comes_back_as_plain_json():
    value = Expression("{'n': o.float, 'p': [0.1 + 0.2, true], 'at': now}", NAMES).value(scope())

    assert repr(value) == "{'n': 100, 'p': [0.3, True], 'at': '2026-03-29T12:30:00+02:00'}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("o.a = 1", "not valid CEL at line 1, column 5"),
        ("o.a == 1 &&\n  o.b and o.c", "not valid CEL at line 2, column 7"),
        ("{{ o.a }}", "not valid CEL at line 1"),
        ("o.a == '" + r"\a" * 200, "not valid CEL at line 1, column 8"),
        ("o.status == pending", "Unknown name “pending” at line 1, column 13"),
        ("arguments.amuont < 1", "“arguments.amuont” at line 1, column 1. These exist: amount"),
        ("o.items.all(i, true) && i.n > 0", "Unknown name “i” at line 1, column 25"),
        ("len(o.items) > 1", "Unknown function “len” at line 1, column 1"),
        ("o.items.reduce(1)", "Unknown function “reduce”"),
        ("o.items.all(true)", "all at line 1, column 9 takes a name"),
        ("size(o, o) > 1", "wrong number of arguments"),
        ("has(o)", "takes one field"),
        ("1e999 > 1", "not valid CEL at line 1, column 1"),
        ("!" * 200 + "true", "at most 100 levels"),
    ],
)
def test_a_mistake_is_refused_with_its_position(source, message):
    with pytest.raises(Invalid) as raised:
        Expression(source, NAMES)

    assert message in raised.value.message


@pytest.mark.parametrize(
    "source",
    [
        "o.l.all(a, !(-1 in o.l))",
        "size(range(1e12)) > 0",
        "size(" + "[o.s]" + ".map(s, s + s)" * 30 + ") > 0",
        "size(" + "[o.l]" + ".map(l, l + l)" * 30 + ") > 0",
    ],
)
def test_time_and_memory_are_bounded(source):
    with pytest.raises(RuleError, match="at most 500000 steps"):
        Expression(source, NAMES).holds(scope({"l": list(range(1000)), "s": "x" * 100}))
