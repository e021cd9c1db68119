"""Photos as phones take them, and ways to see which files a model was sent, in any wire format.

chat_with(chat, "It came like this.", ("box.jpg", phone_photo()), ("bill.pdf", pdf(["RE-1"])))
assert_has_photo_and_document(provider.accepted[-1], "bill.pdf", "RE-1")
"""

import base64
import io
import json
import re

from PIL import ExifTags, Image

from tests.support.documents import saved
from tests.support.server import PATIENCE

SECRET = "Lindenstrasse"  # stands in every kind of a photo's metadata
RED, BLUE = (200, 0, 0), (0, 0, 200)


def phone_photo(format="JPEG", size=(2000, 1600)):
    """Return a photo that lies on its side. Upright, its top is red and its bottom blue."""
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0] // 2, size[1]))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.ImageDescription] = SECRET
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (52.0, 31.0, 12.0)}
    image.save(
        file := io.BytesIO(), format, exif=exif.tobytes(), xmp=SECRET.encode(), comment=SECRET
    )
    return file.getvalue()


def swatch(shade):
    """Return a small image that `shades_in` tells from others."""
    return saved(Image.new("L", (32, 32), shade), "PNG")


def chat_with(chat, text, *files):
    """Send a message with files, each a name and its bytes, and wait for the assistant."""
    response = chat.client.post(
        f"{chat.path}/messages",
        params={"wait": PATIENCE},
        data={"text": text},
        files=[("file", file) for file in files],
    )
    assert response.status_code == 200, response.text
    return response.json()["items"]


def _objects(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from _objects(inner)


def encoded_images(body):
    """Yield the stated type and the base64 of each image in a request. Ollama states no type."""
    for part in _objects(body):
        match part:
            case {"type": "image_url", "image_url": {"url": url}}:
                yield re.fullmatch(r"data:(.*);base64,(.*)", url).groups()
            case {"type": "input_image", "image_url": url}:
                yield re.fullmatch(r"data:(.*);base64,(.*)", url).groups()
            case {"type": "image", "source": {"type": "base64", "media_type": type, "data": data}}:
                yield type, data
            case {"inlineData": {"data": data} as inline}:
                standard = data.replace("-", "+").replace("_", "/")  # Google takes both alphabets
                yield inline.get("mimeType") or inline["mime_type"], standard
            case {"role": _, "images": images}:
                yield from ((None, data) for data in images)


def images_in(body):
    return [base64.b64decode(data, validate=True) for _, data in encoded_images(body)]


def shades_in(body):
    return [Image.open(io.BytesIO(image)).getpixel((0, 0))[0] for image in images_in(body)]


def files_in(body):
    """Return what a request says of each file: its id, name, type, and any note and text."""
    texts = (each for part in _objects(body) for each in part.values() if isinstance(each, str))
    found = (re.findall(r"^<attachment>(.*)</attachment>$", text, re.M) for text in texts)
    return [json.loads(each) for frames in found for each in frames]


def assert_is_clean(data):
    """Assert that an image is `phone_photo`, scaled down, and with nothing but its pixels."""
    image = Image.open(io.BytesIO(data))
    assert (image.format, max(image.size)) == ("JPEG", 1568)
    assert [marker for marker, _ in image.applist] == ["APP0"]
    assert SECRET.encode() not in data
    top, bottom = (image.getpixel((image.width - 9, y)) for y in (9, image.height - 9))
    assert image.height > image.width
    assert top[0] > 150 > top[2]
    assert bottom[2] > 150 > bottom[0]


def assert_has_photo_and_document(body, name, words):
    """Assert that a request holds `phone_photo` as its one image, and a document's words."""
    [image] = images_in(body)
    assert_is_clean(image)
    [document] = [file for file in files_in(body) if file.get("name") == name]
    assert words in document["text"]
