from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from deskhand.assistants import playground
from deskhand.base.fields import validated
from deskhand.console.assistants.preparing import watch
from deskhand.console.assistants.routes import PathId, assistant_of, model_of
from deskhand.console.shell.visit import Admin
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.llm.local.model import LocalModel

router = APIRouter(prefix="/assistants/{id}/playground")


@router.post("")
async def say(visit: Admin, id: PathId, conversation: UUID | None = None) -> Response:
    """The first message begins the conversation, so that opening the page stores nothing."""
    db, form, assistant = visit.app.db, await visit.form(), await assistant_of(visit, id)
    message = validated(NewMessage, {"text": form.get("text", "")})
    if conversation:
        trial = await db.read(playground.find, visit.actor, id, conversation)
        await db.write(post_message, trial.id, message)
    else:
        details = {name: form.get(name) for name in ("identifier", "name", "email", "phone")}
        played = validated(NewContact, details | {"verified": True} if "verified" in form else {})
        trial = await db.write(playground.begin, assistant, played, message)
    if isinstance(model := model_of(visit, assistant), LocalModel):
        watch(visit, model)
    return JSONResponse({"conversation": str(trial.uuid)})


@router.get("/{conversation}")
async def show(visit: Admin, id: PathId, conversation: UUID) -> Response:
    trial = await visit.app.db.read(playground.find, visit.actor, id, conversation)
    return visit.page("assistants/trial.html", conversation=trial, unfold=True)


@router.get("/{conversation}/state")
async def show_state(visit: Admin, id: PathId, conversation: UUID) -> Response:
    trial = await visit.app.db.read(playground.find, visit.actor, id, conversation)
    return visit.page("assistants/trial_state.html", conversation=trial)


@router.post("/{conversation}/end")
async def end(visit: Admin, id: PathId, conversation: UUID) -> Response:
    trial = await visit.app.db.read(playground.find, visit.actor, id, conversation)
    await visit.app.db.write(playground.end, trial.id)
    return visit.done()
