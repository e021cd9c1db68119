"""The widget's own texts, in English and German."""

_ENGLISH_AND_GERMAN = {
    "open": ("Open the chat", "Chat öffnen"),
    "unread": ("Open the chat: new message", "Chat öffnen: neue Nachricht"),
    "close": ("Close the chat", "Chat schließen"),
    "ai": ("AI", "KI"),
    "assistant_answers": (
        "AI assistant. It can make mistakes.",
        "KI-Assistent. Kann Fehler machen.",
    ),
    "staff_answers": ("A person from our team will answer.", "Ein Mensch aus dem Team antwortet."),
    "messages": ("Messages", "Nachrichten"),
    "customer": ("You", "Sie"),
    "staff": ("Team", "Team"),
    "system": ("Automatic message", "Automatische Nachricht"),
    "message": ("Your message", "Ihre Nachricht"),
    "send": ("Send", "Senden"),
    "person": ("Talk to a person", "Mit einem Menschen sprechen"),
    "typing": ("The assistant is writing", "Der Assistent schreibt"),
    "approve": ("Yes", "Ja"),
    "decline": ("No", "Nein"),
    "too_late": (
        "This question was already answered, or is no longer open.",
        "Diese Frage wurde schon beantwortet oder ist nicht mehr offen.",
    ),
    "not_through": (
        "Your answer may not have arrived. Please try again.",
        "Ihre Antwort ist vielleicht nicht angekommen. Bitte versuchen Sie es noch einmal.",
    ),
    "image": ("Image", "Bild"),
    "file": ("File", "Datei"),
    "offline": (
        "No connection. Your messages are kept, and sent when it is back.",
        "Keine Verbindung. Ihre Nachrichten bleiben erhalten und werden danach gesendet.",
    ),
    "slow_down": (
        "That was a lot at once. The chat goes on shortly.",
        "Das war viel auf einmal. Der Chat geht in Kürze weiter.",
    ),
    "too_long": (
        "This message is too long. Send it in parts.",
        "Diese Nachricht ist zu lang. Senden Sie sie in Teilen.",
    ),
    "refused": ("The chat is not available right now.", "Der Chat ist gerade nicht verfügbar."),
    "ended": (
        "This chat has ended. Write to begin a new one.",
        "Dieser Chat ist beendet. Schreiben Sie, um einen neuen zu beginnen.",
    ),
    "lapsed": (
        "Your sign-in has expired. Reload the page or sign in again. What you wrote is kept.",
        "Ihre Anmeldung ist abgelaufen. Laden Sie die Seite neu oder melden Sie sich wieder an. "
        "Was Sie geschrieben haben, bleibt erhalten.",
    ),
    "guest": ("Chat without signing in", "Ohne Anmeldung chatten"),
    "not_signed_in": (
        "You could not be signed in to the chat, so you are writing as a guest.",
        "Sie konnten im Chat nicht angemeldet werden und schreiben deshalb als Gast.",
    ),
    "downloading": (
        "The AI model is still downloading ({percent}%). You can write now: the answer follows.",
        "Das KI-Modell wird noch heruntergeladen ({percent} %). Sie können schon schreiben.",
    ),
    "loading": (
        "The AI model is still loading. You can write now: the answer follows.",
        "Das KI-Modell wird noch geladen. Sie können schon schreiben.",
    ),
    "preview": ("Widget preview", "Vorschau des Widgets"),
    "preview_note": (
        "This is what your visitors see. What you write here appears in the inbox, "
        "but not in the figures.",
        "So sehen es Ihre Besucher. Was Sie hier schreiben, erscheint im Posteingang, "
        "aber nicht in den Kennzahlen.",
    ),
}

TEXTS = {
    language: {key: pair[position] for key, pair in _ENGLISH_AND_GERMAN.items()}
    for position, language in enumerate(("en", "de"))
}
