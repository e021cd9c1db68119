"""Whether a model can see is found out from its refusals, and no image keeps it from answering."""

import PIL.Image
import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.interface import AssistantSaid, CustomerFile, CustomerSaid, Image
from tests.llm.providers.vendors import Anthropic, Ollama, OpenAI, point_providers_at
from tests.support.documents import saved
from tests.support.loopback import json_answer
from tests.support.scripted import chunk, event_stream, fails, says
from tests.support.vision import files_in, images_in, shades_in

# As users have reported them, with the status that each came with.
CANNOT_SEE = {
    "OpenAI": (400, "Invalid content type. image_url is only supported by certain models."),
    "DeepSeek": (
        400,
        "Failed to deserialize the JSON body into the target type: messages[1]: "
        "unknown variant `image_url`, expected `text` at line 1 column 25922",
    ),
    "Groq": (400, "messages[1].content must be a string"),
    "Mistral": (400, "Image input is not enabled for this model"),
    "vLLM": (400, "facebook/opt-125m is not a multimodal model"),
    "vLLM, limited": (400, "At most 0 image(s) may be provided in one prompt."),
    "llama.cpp": (
        500,
        "image input is not supported - hint: if this is unexpected, you may need "
        "to provide the mmproj",
    ),
    "Ollama": (400, "Multimodal data provided, but model does not support multimodal requests."),
    "Ollama's cloud": (400, "this model does not support image input"),
    "older Ollama": (500, "this model is missing data required for image input"),
    "OpenRouter": (404, "No endpoints found that support image input"),
    "LM Studio": (400, "Model does not support images. Please use a model that does."),
}


def photos(*shades):

    images = (Image(saved(PIL.Image.new("RGB", (8, 8), (shade,) * 3), "JPEG")) for shade in shades)
    files = (CustomerFile("file_1_1", "a.png", "image/png", images=(each,)) for each in images)
    return CustomerSaid("Look.", tuple(files))


def refusing(refusal, when=images_in):
    return lambda body: refusal if when(body) else says("Hello.")


def sent(scripted):
    """Return the images of each request since the last look."""
    shades = list(map(shades_in, scripted.requests))
    scripted.requests.clear()
    return shades


@pytest.mark.parametrize("refusal", CANNOT_SEE.values(), ids=CANNOT_SEE)
async def test_a_model_that_cannot_see_gets_name_and_type_from_then_on(scripted, ask, refusal):
    scripted.always(refusing(fails(*refusal)))
    reply = await ask(photos(10))
    assert (reply.text, reply.images_seen) == ("Hello.", 0)
    assert files_in(scripted.requests[-1]) == [
        {
            "id": "file_1_1",
            "name": "a.png",
            "type": "image/png",
            "note": "You cannot see this image.",
        }
    ]
    await ask(photos(20))
    assert sent(scripted) == [[10], [], []]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "refusal"),
    [
        ("ollama:qwen3:8b", Ollama, json_answer({"error": CANNOT_SEE["older Ollama"][1]}, 500)),
        ("openai:gpt-x", OpenAI, fails(400, "Image inputs are not supported for this model.")),
        ("anthropic:claude-x", Anthropic, fails(400, "'claude-x' does not support image input.")),
    ],
)
async def test_so_does_one_behind_another_protocol(connect, monkeypatch, name, kind, refusal):
    with kind() as provider:
        provider.answer = lambda got: refusal if images_in(got.json) else provider._answer(got)
        point_providers_at(provider.url, monkeypatch)
        provider.will(says("Hello."), says("Hello."))
        ask = connect(model=name)
        await ask(photos(10))
        await ask(photos(20))
    assert [shades_in(each.json) for each in provider.requests] == [[10], [], []]


@pytest.mark.parametrize(
    ("reason", "limit"),
    [
        ("At most 1 image(s) may be provided in one prompt.", 1),
        ("Too many images provided.  This model supports up to 3 images", 3),
        ("Total number of images exceeds the maximum allowed of 2.", 2),
        ("this model only supports one image while more than one image requested", 1),
    ],
)
async def test_a_model_that_takes_few_images_gets_the_newest(scripted, ask, reason, limit):
    scripted.always(refusing(fails(400, reason), lambda body: len(images_in(body)) > limit))
    shades = [10, 20, 30, 40]
    assert (await ask(photos(*shades))).images_seen == limit
    await ask(photos(*shades))
    assert sent(scripted) == [shades, shades[-limit:], shades[-limit:]]


@pytest.mark.parametrize(
    "refusal",
    [
        fails(400, "Could not process image"),
        fails(
            400, "Your input image may contain content that is not allowed by our safety system."
        ),
        fails(400, "You uploaded an unsupported image. Please make sure your image is valid."),
        fails(400, "This image format is not supported."),
        fails(422, "Input should be a valid string"),
        event_stream(chunk({}, "content_filter"), "[DONE]"),
    ],
)
async def test_one_refused_image_costs_nobody_else_their_images(scripted, ask, refusal):
    scripted.always(refusing(refusal, lambda body: 20 in shades_in(body)))
    history = [photos(10), AssistantSaid("A box."), photos(20)]
    await ask(history[0])
    await ask(*history)
    await ask(*history)
    await ask(photos(30))
    assert sent(scripted) == [[10], [10, 20], [10], [10], [30]]


async def test_a_server_that_only_breaks_down_on_images_still_answers(scripted, ask):
    scripted.always(refusing(fails(500, "Internal Server Error")))
    await ask(photos(10))
    assert sent(scripted) == [[10], [10], []]


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 503])
async def test_a_failure_for_another_cause_teaches_nothing(scripted, ask, status):
    scripted.always(fails(status, "No."))
    with pytest.raises(UpstreamError, match=str(status)):
        await ask(photos(10))
    scripted.always(says("A box."))
    assert (await ask(photos(10))).images_seen == 1


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (503, "Model llama-3.2-11b-vision-preview is currently loading"),
        (502, "The multimodal backend could not be reached"),
        (404, "The model `grok-2-vision` does not exist"),
    ],
)
async def test_a_passing_failure_costs_no_image(scripted, ask, status, reason):
    scripted.will(fails(status, reason), says("A box."))
    with pytest.raises(UpstreamError, match=str(status)):
        await ask(photos(10))
    assert (await ask(photos(10))).images_seen == 1


async def test_words_that_a_refusal_only_quotes_teach_nothing(scripted, ask):
    said = "Your app is text-only and does not support images"
    scripted.will(fails(400, f"Flagged input: {said}")).always(says("Hello."))
    await ask(photos(10), CustomerSaid(said))
    assert (await ask(photos(20))).images_seen == 1


async def test_a_small_context_gets_fewer_images_and_then_less_of_a_document(scripted, ask):
    too_long = fails(400, "the request exceeds the available context size")
    scripted.always(refusing(too_long, lambda body: len(str(body)) > 6_000))
    document = CustomerFile("file_2_1", "a.txt", "text/plain", text="word " * 3_600)
    await ask(photos(10, 20), CustomerSaid("And this.", (document,)))
    assert (
        files_in(scripted.requests[-1])[-1]["note"] == "The text is cut off after 2,000 characters."
    )
    assert sent(scripted) == [[10, 20], [20], [], [], []]
