"""The widget's own texts. Their translations are in `locales/`."""

from functools import cache

from deskhand.language.catalogs import translate_all

ENGLISH = {
    "title": "Chat: {name}",
    "open": "Open the chat",
    "unread": "Open the chat: new message",
    "close": "Close the chat",
    "ai": "AI",
    "assistant_answers": "AI assistant. It can make mistakes.",
    "staff_answers": "A person from our team will answer.",
    "assistant_helps": "Our team will reply later. Until then, the AI assistant helps.",
    "messages": "Messages",
    "customer": "You",
    "staff": "Team",
    "system": "Automatic message",
    "message": "Your message",
    "send": "Send",
    "person": "Talk to a person",
    "typing": "The assistant is writing",
    "approve": "Yes",
    "decline": "No",
    "too_late": "This question was already answered, or is no longer open.",
    "not_through": "Your answer may not have arrived. Please try again.",
    "submit_comment": "Submit your comment",
    "offline": "No connection. Your messages are kept, and sent when it is back.",
    "slow_down": "That was a lot at once. The chat goes on shortly.",
    "too_long": "This message is too long. Send it in parts.",
    "refused": "The chat is not available right now.",
    "ended": "This chat has ended. Write to begin a new one.",
    "lapsed": "Your sign-in has expired. Reload the page or sign in again. What you wrote is kept.",
    "guest": "Chat without signing in",
    "not_signed_in": "You could not be signed in to the chat, so you are writing as a guest.",
    "downloading": (
        "The AI model is still downloading ({percent}%). You can write now: the answer follows."
    ),
    "loading": "The AI model is still loading. You can write now: the answer follows.",
    "image": "Image",
    "file": "File",
    "attach": "Attach photos or files",
    "attachments": "Attached files",
    "attached": "Attached: {name}",
    "remove": "Remove {name}",
    "drop": "Drop files here to attach them",
    "uploading": "Sending files",
    "cancel": "Cancel",
    "download": "Download {name}",
    "enlarge": "Enlarge {name}",
    "close_image": "Close the image",
    "file_too_large": "{name} is too large. A file can have at most {size}.",
    "message_too_large": (
        "The files of one message can have at most {size} together. Send the rest in another."
    ),
    "too_many_files": "One message can have at most {count} files. Send the rest in another.",
    "file_empty": "{name} is empty.",
    "file_unreadable": "{name} could not be read. Please attach it again.",
    "folder": "{name} is a folder. Attach the files in it instead.",
    "upload_too_large": "This is too large to send. Try fewer or smaller files.",
    "files_paused": "No more files can be sent for now. Try again {when}. You can still write.",
    "download_failed": "The file could not be loaded. Please try again.",
    "link_expired": "This link no longer works. You can write to us in the chat on our website.",
    "link_sign_in": (
        "This chat belongs to your account. Sign in on our website and open the chat there to go "
        "on."
    ),
    "to_website": "Go to {website}",
    "preview": "Widget preview",
    "preview_note": (
        "This is what your visitors see. What you write here appears in the inbox, but not in the"
        " figures."
    ),
}


@cache
def load_texts(language: str) -> dict[str, str]:
    """Return the texts in one of `LANGUAGES`."""
    return translate_all("deskhand.channels.widget", ENGLISH, language)
