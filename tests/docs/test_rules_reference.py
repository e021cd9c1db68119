"""The examples of the reference on rules can be saved as they are written."""

import re
from pathlib import Path

from deskhand.base.yamltext import parse_yaml
from deskhand.tools.manage import prepare_tool

PAGE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text()
NAMES = ("order_id", "amount", "item_id", "item_ids")
TOOL = {
    "title": "Example",
    "description": "An example.",
    "endpoint_url": "https://shop.example/",
    "param_schema": [{"name": name} for name in NAMES],
    "lookups": {name: {"tool": "get"} for name in ("order", "product", "old", "new")},
}


def test_each_example_compiles():
    examples = [{"confirmation_template": e} for e in re.findall(r"(?s)```liquid\n(.*?)```", PAGE)]
    for block in re.findall(r"(?s)```yaml\n(.*?)```", PAGE):
        parsed = parse_yaml(block.encode())
        listed = parsed if isinstance(parsed, list) else [parsed]
        examples += [{"rules": [each]} if "require" in each else each for each in listed]
    table = PAGE.partition("| To require |")[2].partition("\n\n")[0].replace(r"\|", "|")
    examples += [{"rules": [{"require": each}]} for each in re.findall(r"`(.*)`", table)]

    assert len([prepare_tool(TOOL | each) for each in examples]) > 12
