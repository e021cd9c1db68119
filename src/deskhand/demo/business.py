"""The sample business as data: its assistant, its tools and its records. All are invented."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject

NAME = "Kestrel Coffee"
ADMIN_EMAIL = "admin@kestrel.example"
TIMEZONE = "Europe/Berlin"
INTRODUCTION = f"{NAME} sells and repairs espresso machines, and runs a café in Berlin."
SUGGESTIONS = (
    "Is SN-48213 still under warranty?",
    "And SN-10577?",
    "Do you do repairs in postal code 10115?",
    "Am I in your customer records? My number is +49 30 23125101.",
    "I'd like to book a table for 4 tomorrow at 7 pm.",
    "How do I descale my machine?",
    "Can you send me a map?",
    "I'd like to talk to a person.",
)

ASSISTANT: JsonObject = {
    "name": "Kestrel",
    "timezone": TIMEZONE,
    "instructions": f"You answer customers. {INTRODUCTION} Be brief and friendly.",
    "greeting": f"Welcome to {NAME}! Ask me about warranties, repairs or a table in our café.",
}
ANNA = {"name": "Anna Becker", "email": "anna@customer.example"}


@dataclass(frozen=True)
class Machine:
    product: str
    warranty_days_left: int  # counted from today, so that the demo never goes stale


MACHINES = {
    "SN-48213": Machine("Kestrel Duo espresso machine", 412),
    "SN-10577": Machine("Kestrel Mini grinder", -96),
}
SERVICE_AREAS = {"10": "Berlin", "12": "Berlin", "13": "Berlin", "144": "Potsdam"}  # by prefix
CUSTOMERS: dict[str, JsonObject] = {
    "493023125101": {"first_name": "Anna", "loyalty_stamps": 7},
    "493023125102": {"first_name": "Jonas", "loyalty_stamps": 2},
}
MAX_GUESTS = 8

_WARRANTY_ANSWER = """\
The {{ response.product }} with the serial number {{ response.serial_number }} is \
{% if response.covered %}still under warranty, until\
{% else %}no longer under warranty. Its warranty ended on\
{% endif %} {{ response.ends_on | date: "%d %B %Y" }}."""
_AREA_ANSWER = """\
{% if response.served %}Yes, we serve the postal code {{ response.postal_code }} \
in {{ response.city }}.\
{% else %}No, the postal code {{ response.postal_code }} is outside our service area.{% endif %}"""
_PHONE = {"type": "string", "description": "The customer's phone number."}


def tools(backend_url: str, token: str, secret: str) -> list[JsonObject]:
    """Two in Captain's style, with templates, and two in Happ's, with a schema and a secret."""
    return [
        {
            "title": "Warranty lookup",
            "description": "Checks a product's warranty by its serial number. Use it when a "
            "customer asks whether a product is still under warranty, or when the warranty ends.",
            "endpoint_url": backend_url + "/warranties/{{ serial_number }}",
            "param_schema": [
                {"name": "serial_number", "description": "The product's serial number."}
            ],
            "auth_type": "bearer",
            "auth_config": {"token": token},
            "response_template": _WARRANTY_ANSWER,
        },
        {
            "title": "Service area check",
            "description": "Checks whether we deliver and repair at a postal code. Use it when a "
            "customer asks whether we serve their area.",
            "endpoint_url": backend_url + "/service-areas?postal_code={{ postal_code }}",
            "param_schema": [{"name": "postal_code", "description": "The customer's postal code."}],
            "auth_type": "api_key",
            "auth_config": {"name": "X-API-Key", "key": token},
            "response_template": _AREA_ANSWER,
        },
        {
            "title": "Look up a customer",
            "slug": "lookup_customer",
            "description": "Finds a customer's record by phone number. Use it when a customer "
            "asks whether we know them, or about their loyalty stamps.",
            "endpoint_url": f"{backend_url}/customers",
            "parameters": _all_required(phone=_PHONE),
            "secret": secret,
        },
        {
            "title": "Create a reservation",
            "slug": "create_reservation",
            "description": "Books a table in the café. Use it when a customer wants to reserve "
            "a table.",
            "http_method": "POST",
            "endpoint_url": f"{backend_url}/reservations",
            "parameters": _all_required(
                time={"type": "string", "format": "date-time", "description": "When they come."},
                guests={"type": "integer", "minimum": 1, "description": "The number of guests."},
                phone=_PHONE,
            ),
            "secret": secret,
            "idempotent": True,
            "approval": "customer",
            "grounded": ["phone"],
            "receipt_template": "{{ response.result }}",
        },
    ]


def _all_required(**properties: JsonObject) -> JsonObject:
    return {"type": "object", "properties": properties, "required": list(properties)}
