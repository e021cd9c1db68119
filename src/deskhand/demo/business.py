"""The sample business as data: its records, all invented. Its set-up is deskhand.yaml."""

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
    "Can you cancel my order KC-1001?",
    "Can you cancel my order KC-1002?",
    "Where is order KC-2001?",
    "Can you refund 150 euros for order KC-1003?",
    "I'd like to book a table for 4 tomorrow at 7 pm.",
    "How do I descale my machine?",
    "Can you send me a map?",
    "I'd like to talk to a person.",
)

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
    "493023125101": {"id": 1, "first_name": "Anna", "loyalty_stamps": 7},
    "493023125102": {"id": 2, "first_name": "Jonas", "loyalty_stamps": 2},
}
MAX_GUESTS = 8


@dataclass(frozen=True)
class Order:
    customer_id: int
    status: str
    prices: dict[str, float]  # by item

    def as_record(self) -> JsonObject:
        return {
            "customer_id": self.customer_id,
            "status": self.status,
            "items": [{"name": name, "price": price} for name, price in self.prices.items()],
            "total": round(sum(self.prices.values()), 2),
            "refunded": 0,
        }


ORDERS = {
    "KC-1001": Order(1, "pending", {"Espresso beans": 24.9, "Milk jug": 19.5}),
    "KC-1002": Order(1, "shipped", {"Descaler": 12.9}),
    "KC-1003": Order(1, "delivered", {"Kestrel Mini grinder": 249}),
    "KC-2001": Order(2, "pending", {"Kestrel Duo espresso machine": 899}),
}
