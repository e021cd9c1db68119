"""The model's own sentences, in English and German."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    language: str
    hello: str
    introduction: str
    welcome: str
    dropped: str
    all_right: str
    anything_else: str
    cannot_help: str
    not_understood: str
    offer: str
    ask: str
    ask_clock: str
    ask_moment: str
    ask_phone: str
    ask_email: str
    ask_name: str
    ask_day: str
    ask_date: str
    found: str
    found_nothing: str
    foreign: str
    glosses: str
    done: str
    already_done: str
    for_another: str
    invalid: str
    refused: str
    not_found: str
    failed: str
    unknown: str
    no_answer: str
    no_image: str
    no_past: str
    offer_person: str
    image_sent: str
    source: str
    page: str
    earlier: str
    you: str
    we: str
    more: str
    none: str
    yes: str
    no: str


_ENGLISH = Phrases(
    language="en",
    hello="Hello!",
    introduction="I am an AI assistant.",
    welcome="You're welcome!",
    dropped="All right, I won't go on with that.",
    anything_else="Is there anything else I can help with?",
    all_right="All right.",
    cannot_help="I'm sorry, I can't help with that.",
    not_understood='I can\'t go on yet. Say "cancel" to stop.',
    offer="I can help with: {titles}.",
    ask="Could you give me one more detail: {label}?",
    ask_clock="At what time? For example 09:30 or 7:30 pm.",
    ask_moment="For which day and time?",
    ask_phone="What is your phone number?",
    ask_name="What is your name?",
    ask_day="For which day? Please give me the date.",
    ask_date="For which day? Please give me this date: {label}.",
    ask_email="What is your email address?",
    found="Here is what I found:",
    foreign="I have this only in another language, so here it is as our system gives it to me:",
    glosses="To help you read it: {pairs}",
    found_nothing="I found nothing.",
    done="Your request was received.",
    already_done="I have already sent that request.",
    for_another="If you would like another:",
    invalid="I couldn't use those details.",
    refused="I'm not allowed to do that here, so I haven't done it.",
    not_found="I couldn't find that.",
    failed="I'm sorry, that didn't work.",
    unknown="I don't know whether that went through. Please check with us before trying again.",
    no_answer="I'm sorry, I don't know. I found nothing about that.",
    no_image="I'm sorry, I have no image of that.",
    no_past="I can't see an earlier conversation with you.",
    offer_person="Would you like to talk to a person?",
    image_sent="I have sent you the image “{title}”.",
    source="Source: {source}",
    page="page {number}",
    earlier="This is from our earlier conversations:",
    you="you",
    we="we",
    more="… and {count} more",
    none="none",
    yes="yes",
    no="no",
)
_GERMAN = Phrases(
    language="de",
    hello="Guten Tag!",
    introduction="Ich bin ein KI-Assistent.",
    welcome="Gern geschehen!",
    dropped="In Ordnung, ich verfolge das nicht weiter.",
    anything_else="Kann ich sonst noch etwas für Sie tun?",
    all_right="In Ordnung.",
    cannot_help="Dabei kann ich leider nicht helfen.",
    not_understood="So komme ich noch nicht weiter. Mit „abbrechen“ hören wir auf.",
    offer="Ich kann Ihnen hierbei helfen: {titles}.",
    ask="Können Sie mir bitte noch diese Angabe nennen: {label}?",
    ask_clock="Um wie viel Uhr? Zum Beispiel 09:30 oder 19:30.",
    ask_moment="Für welchen Tag und welche Uhrzeit?",
    ask_phone="Wie lautet Ihre Telefonnummer?",
    ask_name="Wie lautet Ihr Name?",
    ask_day="Für welchen Tag? Bitte nennen Sie mir das Datum.",
    ask_date="Für welchen Tag? Bitte nennen Sie mir dieses Datum: {label}.",
    ask_email="Wie lautet Ihre E-Mail-Adresse?",
    found="Das habe ich gefunden:",
    foreign="Das liegt mir nur in einer anderen Sprache vor, ich gebe es Ihnen so weiter:",
    glosses="Zum Verständnis für Sie: {pairs}",
    found_nothing="Ich habe nichts gefunden.",
    done="Ihre Anfrage ist eingegangen.",
    already_done="Diese Anfrage habe ich bereits gesendet.",
    for_another="Falls Sie eine weitere möchten:",
    invalid="Mit diesen Angaben ging es leider nicht.",
    refused="Das darf ich hier nicht tun und habe es deshalb nicht getan.",
    not_found="Das konnte ich nicht finden.",
    failed="Das hat leider nicht geklappt.",
    unknown="Ich weiß nicht, ob das geklappt hat. Bitte fragen Sie bei uns nach, "
    "bevor Sie es erneut versuchen.",
    no_answer="Das weiß ich leider nicht. Ich habe dazu nichts gefunden.",
    no_image="Davon habe ich leider kein Bild.",
    no_past="Ich sehe kein früheres Gespräch mit Ihnen.",
    offer_person="Möchten Sie mit einem Menschen sprechen?",
    image_sent="Ich habe Ihnen das Bild „{title}“ geschickt.",
    source="Quelle: {source}",
    page="Seite {number}",
    earlier="Das stammt aus unseren früheren Gesprächen:",
    you="Sie",
    we="wir",
    more="… und {count} weitere",
    none="keine",
    yes="ja",
    no="nein",
)


def get_phrases(language: str) -> Phrases:
    return _GERMAN if language.lower().split("-")[0] == "de" else _ENGLISH
