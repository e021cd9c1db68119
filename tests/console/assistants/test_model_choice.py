import pytest
from playwright.sync_api import expect

from tests.support.console import Console
from tests.support.scripted import fails
from tests.support.shop import PASSES_THE_CHECK


@pytest.fixture
def server_settings(model, monkeypatch):
    monkeypatch.setenv("MISTRAL_BASE_URL", model.url)
    return {"allow_hosts": model.host}


@pytest.fixture
def path(admin):
    return f"/assistants/{admin.create('/assistants', name='Ada')['id']}"


def keys_sent(model):
    return {request.headers.get("Authorization") for request in model.received}


def test_a_stored_key_is_checked_only_with_its_own_provider(console, admin, model, path):
    admin.patch(path, json={"model": "mistral:small", "model_key": "k-stored"})
    model.always(fails(401))

    console.submit(f"{path}/model-check", {"model": "mistral:large", "model_url": ""})
    assert keys_sent(model) == {"Bearer k-stored"}

    model.received.clear()
    console.submit(f"{path}/model-check", {"model": "mine", "model_url": model.url})
    assert keys_sent(model) == {None}
    assert admin.get(path).json()["model"] == "mistral:small"


def test_a_later_account_cannot_check_on_the_servers_key(server, model, monkeypatch):
    monkeypatch.setenv("MISTRAL_API_KEY", "k-server")
    account_id, other = server.add_account("other@example.org")
    path = f"/assistants/{other.create('/assistants', name='Bo')['id']}/model-check"

    with Console(server, account_id=account_id) as console:
        assert console.submit(path, {"model": "mistral:large"}).json()["field"] == "model"
    assert not model.received


@pytest.mark.full
def test_an_admin_picks_a_provider_pastes_a_key_and_presses_check(page, server, admin, model, path):
    page.goto(f"{server.url}/console{path}")
    page.get_by_text("Model and limits").click()
    check, result = (
        page.get_by_role("button", name="Check", exact=True),
        page.locator("#model-check"),
    )

    page.get_by_label("Provider", exact=True).select_option(label="Mistral")
    expect(page.locator("[name=model]")).to_have_value("mistral:mistral-large-latest")
    expect(page.locator("[name=model_url]")).to_be_hidden()
    check.click()
    expect(page.locator("[name=model_key]")).to_have_attribute("aria-invalid", "true")

    model.will(fails(401), *PASSES_THE_CHECK)
    page.locator("[name=model_key]").fill("k-wrong")
    check.click()
    expect(result).to_contain_text("The key was refused")
    page.locator("[name=model_key]").fill("k-right")
    expect(result).to_be_empty()
    check.click()
    expect(result).to_contain_text("carried out a confirmed request")
    result.get_by_text("The conversation").click()
    expect(result.get_by_text("Nordpaket brings it.")).to_be_visible()
    assert admin.get(path).json()["model"] is None

    page.get_by_role("button", name="Save").click()
    expect(page.locator("[name=forget_key]")).to_be_visible()
    expect(page.get_by_label("Provider", exact=True)).to_have_value("mistral")
    assert admin.get(path).json()["model"] == "mistral:mistral-large-latest"
    assert keys_sent(model) == {"Bearer k-wrong", "Bearer k-right"}
    page.get_by_label("Provider", exact=True).select_option(label="Azure OpenAI")
    expect(page.locator("[name=model_url]")).to_be_visible()


@pytest.mark.full
def test_an_admin_picks_checks_and_saves_a_fallback_model(page, server, admin, model, path):
    page.goto(f"{server.url}/console{path}")
    page.get_by_text("Model and limits").click()
    check = page.get_by_role("button", name="Check the fallback model")
    key, result = page.locator("[name=fallback_model_key]"), page.locator("#fallback-model-check")
    check.click()
    expect(page.locator("[name=fallback_model]")).to_have_attribute("aria-invalid", "true")

    page.get_by_label("Provider of the fallback model").select_option(label="Mistral")
    check.click()
    expect(key).to_have_attribute("aria-invalid", "true")
    model.will(fails(401), *PASSES_THE_CHECK)
    key.fill("k-spare")
    check.click()
    expect(result).to_contain_text("Key for the fallback model")
    check.click()
    expect(result).to_contain_text("carried out a confirmed request")

    page.get_by_role("button", name="Save").click()
    expect(page.locator("[name=forget_fallback_key]")).to_be_visible()
    saved = admin.get(path).json()
    assert (saved["model"], saved["fallback_model"]) == (None, "mistral:mistral-large-latest")
    assert (saved["has_model_key"], saved["has_fallback_model_key"]) == (False, True)
    assert "k-spare" not in page.content()
