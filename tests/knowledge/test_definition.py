import pytest

from deskhand.base.errors import Invalid
from deskhand.knowledge.definition import check_findable, title_from_file


@pytest.mark.parametrize(
    "name",
    [
        "IMG_2041.JPG",
        "Screenshot 2026-03-01 at 10.15.02 AM.png",
        "WhatsApp Image 2026-03-01.jpeg",
        "3fab9c0e-77de-4bcd-a1fe-0123456789ab.webp",
    ],
)
def test_a_name_that_a_device_chose_needs_a_description(name):
    with pytest.raises(Invalid, match="what the image shows"):
        check_findable(title_from_file(name), None)
    check_findable(title_from_file(name), "The terrace")


@pytest.mark.parametrize("name", ["floor_plan.png", "Меню.jpg", "菜单.png", "photo-terrace-2.jpg"])
def test_a_telling_name_is_enough(name):
    assert check_findable(title_from_file(name), None) is None
