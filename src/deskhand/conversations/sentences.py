"""The sentences that the server itself tells customers. `locales/` has their translations."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from deskhand.language.catalogs import translate_all

SentenceKey = Literal[
    "fallback",
    "taking_longer",
    "handoff",
    "team_away",
    "already_waiting",
    "mail_offer",
    "mail_confirmed",
    "reply_subject",
    "reply_mail",
    "please_type",
    "file_too_large",
    "file_not_received",
    "restored",
    "action_done",
    "action_failed",
    "action_unknown",
    "action_not_sent",
    "action_not_repeated",
    "action_blocked",
    "notice_label",
    "update",
    "confirm",
    "confirm_again",
    "confirm_changed",
    "listed_again",
    "confirm_how",
    "confirm_unclear",
    "confirm_expired",
    "yes",
    "no",
    "declined",
    "too_late",
    "staff_asked",
    "staff_declined",
    "staff_silent",
    "withdraw_how",
    "request_withdrawn",
    "request_replaced",
    "request_changed",
    "proof_offer",
    "proof_share",
    "share_contact",
    "contact_shared",
    "code_sent",
    "code_not_sent",
    "code_wrong",
    "code_expired",
    "code_right",
    "code_subject",
    "code_mail",
    "call_greeting",
    "call_filler",
    "call_keys",
    "call_transfer",
    "call_unanswered",
    "rating_question",
    "rating_good",
    "rating_bad",
    "rating_thanks",
    "rating_comment",
]

ENGLISH: dict[SentenceKey, str] = {
    "fallback": "Sorry, I can't help with this right now. I have passed it on to a colleague.",
    "taking_longer": "Sorry, this is taking longer than usual. I am still working on it.",
    "handoff": "I have passed this on to a colleague, who will get back to you.",
    "team_away": "Our team is away right now, and is back on {when}.",
    "already_waiting": "Our team has your request, and will get back to you.",
    "mail_offer": "If you would like our reply by e-mail, write your e-mail address here.",
    "mail_confirmed": "If you are not here when our team replies, we will send the reply to "
    "{email}.",
    "reply_subject": "{business} has replied to you",
    "reply_mail": "Our team has replied to you:\n\n{reply}\n\nTo answer, go back to the "
    "chat:\n{link}\n\nThis link opens your conversation, so please do not pass it on.",
    "please_type": "Sorry, I can't make out this kind of message. Could you type it?",
    "file_too_large": "Sorry, this file is too large for me. Could you send a smaller one?",
    "file_not_received": "Sorry, I could not receive this file. Could you send it again later?",
    "restored": "Sorry, we had a technical problem, and may have lost the latest part of this "
    "conversation. Please don't repeat a request: a colleague will check and get back to you.",
    "action_done": "“{action}” was carried out.",
    "action_failed": "Sorry, “{action}” did not go through.",
    "action_unknown": "I can't tell whether “{action}” went through. Please don't repeat it: a "
    "colleague will check.",
    "action_not_sent": "“{action}” was not carried out.",
    "action_not_repeated": "“{action}” was not carried out a second time.",
    "action_blocked": "This “{action}” was not carried out, because a colleague first has to "
    "check whether an earlier one went through.",
    "notice_label": "System notice",
    "update": "There is news for you:",
    "confirm": "Please confirm:",
    "confirm_again": "This was already done once. Please confirm if you want it a second time:",
    "confirm_changed": "I have not done this yet, because the details have changed. Please "
    "confirm:",
    "listed_again": "This was already done once, and would be done a second time.",
    "confirm_how": "Shall I go ahead? Please answer yes or no.",
    "confirm_unclear": "I have not done this yet, because I need a plain yes or no.",
    "confirm_expired": "I got no confirmation in time.",
    "yes": "Yes",
    "no": "No",
    "declined": "All right, I won't do that.",
    "too_late": "That request is no longer open, so nothing was done. Please ask again.",
    "staff_asked": "“{action}” is waiting for a colleague's approval. We will let you know.",
    "staff_declined": "Sorry, our team did not approve “{action}”.",
    "staff_silent": "Sorry, “{action}” was not approved in time, and was not carried out. Please "
    "ask again if you still want it.",
    "withdraw_how": "If you change your mind, answer “withdraw”.",
    "request_withdrawn": "You have withdrawn “{action}”, so it will not be carried out.",
    "request_replaced": "Your new request replaces this “{action}”, which will not be carried out.",
    "request_changed": "Sorry, “{action}” was not carried out, because we changed this service "
    "while your request was waiting. Please ask again if you still want it.",
    "proof_offer": "For this I need to know that it is you. What is your e-mail address? I will "
    "send you a code.",
    "proof_share": "For this I need to know that it is you. Please share your phone number with "
    "the button below.",
    "share_contact": "Share my phone number",
    "contact_shared": "Thank you, your phone number is confirmed.",
    "code_sent": "I have sent a six-digit code to {email}. Please enter it here.",
    "code_not_sent": "I can't send a code right now. Please try again later, or ask for a person.",
    "code_wrong": "That code is not right. Please try again.",
    "code_expired": "The code is no longer valid. Give me your e-mail address again for a new one.",
    "code_right": "Thank you, your e-mail address is confirmed.",
    "code_subject": "Your code for {business}",
    "code_mail": "Your code is {code}.\n\nEnter it only in a conversation that you began yourself "
    "with {business}, and give it to nobody else. If you did not ask for it, ignore this e-mail.",
    "call_greeting": "Hello, this is {name}, an AI assistant. How can I help you?",
    "call_filler": "One moment, please.",
    "call_keys": "Or press 1 for yes, 2 for no.",
    "call_transfer": "Please hold while I connect you to a colleague.",
    "call_unanswered": "Sorry, nobody can take your call right now. I have left our team a note. "
    "Goodbye.",
    "rating_question": "How would you rate this conversation?",
    "rating_good": "👍 Good",
    "rating_bad": "👎 Bad",
    "rating_thanks": "Thank you for your feedback.",
    "rating_comment": "Add a comment (optional)",
}


@cache
def standard_sentences(language: str) -> Mapping[SentenceKey, str]:
    """Return the built-in sentences in one of `LANGUAGES`."""
    return translate_all(__package__, ENGLISH, language)
