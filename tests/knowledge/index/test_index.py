import pytest
import sqlalchemy as sa

from deskhand.base.errors import Conflict, UpstreamError
from deskhand.knowledge.index import publish, withdraw
from deskhand.knowledge.index.hits import MAX_HIT_CHARACTERS
from deskhand.knowledge.index.memory import SHARD_SIZE
from deskhand.knowledge.index.tables import chunks
from deskhand.knowledge.readers.interface import Section

MANY = [Section(f"Shelf {number} holds tea.") for number in range(70)]


async def stored_chunks(shelf):
    return await shelf.db.read(lambda conn: conn.scalar(sa.select(sa.func.count(chunks.c.id))))


async def test_search_finds_by_meaning_or_by_keyword_and_else_nothing(shelf, vectors):
    vectors.synonyms = {"shipping": "versand"}
    shipping = await shelf.add([Section("Versand gratis", ("Hilfe",), page=3)])
    warranty = await shelf.add("Garantieprüfung im Laden")

    [hit] = await shelf.search("shipping")
    assert (hit.document_id, hit.headings, hit.page) == (shipping, ("Hilfe",), 3)
    assert await shelf.found("Garantie") == [warranty]
    for query in ("zebra migration", "", "?!", "\ud800"):
        assert await shelf.found(query) == []


async def test_a_new_version_replaces_the_old_one_only_when_published(shelf, open_shelf, vectors):
    other = open_shelf(**vectors.settings)
    document = await shelf.add("Delivery costs five")
    staged = await shelf.stage("Delivery costs nine", document)
    assert [hit.text for hit in await other.search("delivery")] == ["Delivery costs five"]

    await shelf.db.write(publish, staged)
    assert [hit.text for hit in await other.search("delivery")] == ["Delivery costs nine"]

    await shelf.db.write(withdraw, shelf.account, document)
    assert await other.search("delivery") == []
    await shelf.index.sweep()
    assert await stored_chunks(shelf) == 0


async def test_search_keeps_to_the_account_and_the_chosen_documents(shelf):
    first, second = await shelf.add("green tea"), await shelf.add("black tea")
    assert await shelf.found("tea", documents=[second]) == [second]
    assert await shelf.found("tea", excluding={second}) == [first]
    assert await shelf.found("tea", documents=[]) == []
    shelf.new_account()
    assert await shelf.found("tea", documents=[first]) == []


async def test_an_unpublished_attempt_is_cleared_by_the_next(shelf):
    crashed = await shelf.stage(MANY)
    await shelf.add("tea", crashed.document_id)
    assert await stored_chunks(shelf) == 1
    with pytest.raises(Conflict):
        await shelf.db.write(publish, crashed)


async def test_when_the_embedder_fails_the_old_version_is_found_by_keywords(shelf, vectors):
    document = await shelf.add("Delivery costs five")
    progress = []

    def fail_from_now(done, total):
        progress.append((done, total))
        vectors.down = True

    with pytest.raises(UpstreamError, match="overloaded"):
        await shelf.stage(MANY, document, fail_from_now)

    assert progress == [(32, 70)]
    assert await stored_chunks(shelf) == 1
    assert await shelf.found("delivery") == [document]


async def test_another_embedder_uses_keywords_until_it_has_reindexed(open_shelf, vectors):
    vectors.synonyms = {"shipping": "versand"}
    document = await open_shelf(embedder="none").add([Section("Versand gratis", ("Hilfe",), 2)])
    shelf = open_shelf(**vectors.settings)
    assert (await shelf.found("Versand"), await shelf.found("shipping")) == ([document], [])
    assert await shelf.db.read(shelf.index.stale_documents) == [(shelf.account, document)]
    upload = await shelf.stage("Versand teuer", document)

    await shelf.index.reindex(shelf.account, document)

    [hit] = await shelf.search("shipping")
    assert (hit.text, hit.headings, hit.page) == ("Versand gratis", ("Hilfe",), 2)
    assert await shelf.db.read(shelf.index.stale_documents) == []
    await shelf.db.write(publish, upload)
    assert [hit.text for hit in await shelf.search("shipping")] == ["Versand teuer"]


async def test_vectors_of_another_length_fall_back_to_keywords(shelf, vectors):
    document = await shelf.add("Delivery costs five")
    vectors.dimensions = 64
    assert await shelf.found("delivery") == [document]


async def test_a_hit_brings_its_neighbours_within_the_section_and_nothing_twice(open_shelf):
    shelf = open_shelf(embedder="none")
    steps = [f"Step {number:03}: {'turn the screw ' * 25}gently." for number in range(9)]
    sections = [Section("Unrelated"), Section("\n\n".join(steps))]
    await shelf.add(sections)

    [hit] = await shelf.search("004")
    assert hit.text == "\n\n".join(steps[3:6])
    hits = await shelf.search("screw", limit=20)
    assert sorted(step for hit in hits for step in hit.text.split("\n\n")) == steps
    assert max(len(hit.text) for hit in hits) <= MAX_HIT_CHARACTERS


async def test_the_same_text_in_two_documents_is_one_hit(shelf):
    await shelf.add("Delivery is free")
    await shelf.add("Delivery is free")
    assert len(await shelf.search("delivery")) == 1


@pytest.mark.slow
async def test_a_large_index_follows_changes(open_shelf):
    shelf = open_shelf(embedder="none")
    large = await shelf.add([Section(f"A{number}") for number in range(SHARD_SIZE)])
    assert await shelf.found("A8000", limit=1) == [large]
    small = await shelf.add("A8000 recalled")
    assert await shelf.found("A8000 recalled", limit=2) == [small, large]
    await shelf.db.write(withdraw, shelf.account, large)
    assert await shelf.found("A8000") == [small]


@pytest.mark.full
@pytest.mark.alone
async def test_the_embedded_embedder_searches_across_languages(open_shelf):
    shelf = open_shelf(embedder=None)
    delivery = await shelf.add("Wir liefern innerhalb von drei Werktagen.")
    hours = await shelf.add("Unser Laden ist samstags bis 14 Uhr geöffnet.")
    assert await shelf.found("How long does delivery take?", limit=1) == [delivery]
    assert await shelf.found("Магазин працює в суботу?", limit=1) == [hours]
    assert await shelf.found("Who wrote Hamlet?") == []


@pytest.mark.parametrize(("size", "shown"), [(10, range(10)), (40, range(5, 10))])
async def test_a_short_table_comes_whole_and_a_long_one_only_near_the_row(open_shelf, size, shown):
    shelf = open_shelf(embedder="none")
    rows = [f"Article: L-10{number} | Price: 9" for number in range(size)]
    await shelf.add("\n\n".join(rows))

    first, *_ = await shelf.search("L-107")

    assert first.text.split("\n\n") == [rows[number] for number in shown]
