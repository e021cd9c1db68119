"""What the model is told about a call that was not sent, or whose outcome is in doubt."""

from deskhand.llm.seam import ASKING_THE_CUSTOMER
from deskhand.tools.seam import Result

INTERRUPTED = Result(
    "unknown",
    "The server stopped while this was being sent, so it is not known whether it took effect. "
    "Do not send it again. Tell the customer that a colleague has to check.",
)
STILL_UNKNOWN = (
    "This attempt failed, and it is still not known whether the earlier one took effect."
)
NOT_OURS = Result("refused", "Not sent: staff took over or closed the conversation.")
BEHIND_ANOTHER = Result(
    "refused", "Not sent: an earlier call waits for an answer. Call again after that one."
)
OVERTAKEN = Result(
    "refused", "Not sent: the customer has written again. Call again if it is still wanted."
)
SETTLED_MEANWHILE = Result(
    "refused",
    "Not sent: staff have just settled the earlier call. Call again if this is still needed.",
)
EDITED = Result("refused", "Not sent: the tool was changed after this was approved. Call again.")
BLOCKED = Result(
    "refused",
    "Not sent: it is not known whether an earlier call of this tool took effect. "
    "A colleague has to settle that first. Tell the customer so.",
)
CAPPED = Result(
    "refused", "Not sent: this tool was used too often in this conversation. Offer a person."
)
PAUSED = Result(
    "failed", "The service keeps failing, so nothing was sent. It can be tried again in a minute."
)
UNPROVEN = Result(
    "refused",
    "Not sent: this needs proof of who the customer is, and what they say is no proof. "
    "They can sign in on the website, or ask for a person.",
)
PROOF_OFFERED = Result(
    "refused",
    "Not sent yet: the customer has to prove who they are. The server is offering them a code by "
    "e-mail, and checks it itself.",
)
ASKING = {
    "customer": Result(
        "refused",
        f"Not sent yet: {ASKING_THE_CUSTOMER}, and makes the call itself if "
        "they do. If they want anything changed, call again with the new values.",
    ),
    "staff": Result(
        "refused",
        "Not sent yet: staff have to approve it. The server has told the customer, and makes the "
        "call itself if they approve.",
    ),
}


def ungrounded(names: list[str]) -> Result:
    listed = ", ".join(f"'{name}'" for name in names)
    return Result(
        "invalid",
        f"Not sent: neither the customer nor a result gave this value for {listed}. "
        "Ask the customer for it, and use it exactly as they write it.",
    )
