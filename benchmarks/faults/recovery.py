"""What staff do for one person after a restore, and what the restore may have cost them."""

from benchmarks.faults.records import TOOLS, Wish

_LACKS_CONSENT = "The backup does not show"


class Recovery:
    """Deals with the conversations that were brought back from a backup begun at `since`."""

    def __init__(self, chats, wishes, since, line, backend, records, rng):
        self._chats, self._since, self._line = chats, since, line
        self._wishes = wishes  # by ref, as the customer last put them
        self._backend, self._records, self._rng = backend, records, rng

    def run(self):
        actions = [action for chat in self._chats for action in self._actions(chat)]
        known = {each["idempotency_key"] for each in actions if each["outcome"] != "failed"}
        recent = [c for ref in self._wishes for c in self._commits(ref) if c.arrived > self._since]
        for commit in recent:
            if commit.key not in known:
                self._records.lose(commit)
        self._records.happened("restore: a write was held back", len(self._unknown()))
        while unknown := self._unknown():
            # Successes first, or a duplicate's "did not go through" would mislead the customer.
            self._settle(
                *max(unknown, key=lambda each: self._backend.did(each[1]["idempotency_key"]))
            )
        # The assistant would not know of what the backup lacks, so staff answer that themselves.
        by_reply = bool(recent) or self._rng.random() < 0.5
        for chat in self._chats:
            chat.hand_back_after_restore(by_reply)

    def _actions(self, chat, **query):
        return self._line.items("/actions", conversation_id=chat.id, **query)

    def _unknown(self):
        return [(c, action) for c in self._chats for action in self._actions(c, outcome="unknown")]

    def _commits(self, ref):
        return list(self._records.commits[ref])

    def _settle(self, chat, action):
        finding = {"resolution": self._find(action), "call_seq": action["call_seq"]}
        if self._line.ask("POST", f"/actions/{action['id']}", finding).is_success:
            self._records.happened(f"restore: staff settled as {finding['resolution']}")
        chat.await_calls()

    def _find(self, action):
        """Return how to settle a write, after reading its note and looking into the backend."""
        arguments, key = action["arguments"], action["idempotency_key"]
        wish = Wish(action["tool"], arguments["ref"].strip().upper(), int(arguments["amount"]))
        may_resend = self._rng.random() < 0.6 and not self._records.is_withdrawn(wish)
        if self._backend.did(key):
            return "resend" if may_resend and TOOLS[wish.tool].get("idempotent") else "done"
        commits, values = self._commits(wish.ref), (wish.amount, arguments.get("note", ""))
        if any((c.amount, c.note) == values and c in self._records.lost for c in commits):
            # Only another attempt, or another conversation, may have had a key of its own.
            if not self._backend.has_seen(key) and wish.ref not in self._records.asked_twice:
                self._records.breach("rekeyed", str(wish))
            return "done"
        if commits or not may_resend or self._wishes[wish.ref] != wish:
            return "not_done"
        if _LACKS_CONSENT in (action["restore_note"] or ""):  # so they ask, and get it
            self._records.consent(wish)
            self._records.overrule(wish)
        return "resend"
