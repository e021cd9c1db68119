"""The sample business's API and website, which Deskhand reaches over HTTP like any other."""

import hmac
import re
import secrets
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from aiohttp import web
from jinja2 import Environment, PackageLoader
from pydantic import BaseModel, Field, ValidationError

from deskhand.base import clock
from deskhand.base.jsontext import JsonObject
from deskhand.demo import business

_ZONE = ZoneInfo(business.TIMEZONE)
_FIRST_CONFIRMATION = 1001
_TEMPLATES = Environment(loader=PackageLoader("deskhand.demo"), autoescape=True)


class DemoBackend:
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.secret = secrets.token_urlsafe(24)
        self._confirmations: dict[str, str] = {}  # by Idempotency-Key
        self._machines: dict[str, business.Machine] = {}
        self._customers: dict[str, JsonObject] = {}
        self._orders: dict[str, JsonObject] = {}
        self.add_records(business.MACHINES, business.CUSTOMERS, business.ORDERS)

    def add_records(
        self,
        machines: dict[str, business.Machine],
        customers: dict[str, JsonObject],
        orders: dict[str, business.Order],
    ) -> None:
        self._machines |= machines
        self._customers |= customers
        self._orders |= {number: order.as_record() for number, order in orders.items()}

    def application(self) -> web.Application:
        api = web.Application()
        api.router.add_get("/warranties/{serial_number:[^/]*}", self._warranty)
        api.router.add_get("/service-areas", self._service_area)
        api.router.add_get("/customers", self._customer)
        api.router.add_post("/reservations", self._reserve)
        api.add_routes(_Orders(self._orders).routes())
        return api

    async def _warranty(self, request: web.Request) -> web.Response:
        _require(request, "Authorization", f"Bearer {self.token}")
        given = request.match_info["serial_number"]
        serial_number = "SN-" + re.sub(r"[\s-]", "", given).upper().removeprefix("SN")
        if not (machine := self._machines.get(serial_number)):
            advice = "Please check the label under the machine."
            return _error(404, f"No product has the serial number {given}. {advice}")
        today = clock.now().astimezone(_ZONE).date()
        ends_on = today + timedelta(days=machine.warranty_days_left)
        return web.json_response(
            {
                "serial_number": serial_number,
                "product": machine.product,
                "covered": ends_on >= today,
                "ends_on": ends_on.isoformat(),
            }
        )

    async def _service_area(self, request: web.Request) -> web.Response:
        _require(request, "X-API-Key", self.token)
        code = request.query.get("postal_code", "").strip()
        if not re.fullmatch(r"[0-9]{5}", code):
            return _error(422, "Please give a German postal code, which has five digits.")
        areas = business.SERVICE_AREAS
        city = next((areas[prefix] for prefix in areas if code.startswith(prefix)), None)
        return web.json_response({"postal_code": code, "served": bool(city), "city": city})

    async def _customer(self, request: web.Request) -> web.Response:
        """Find a customer for anyone who asks. Real records would need the verified header."""
        _require(request, "Authorization", f"Basic {self.secret}")
        digits = re.sub(r"\D", "", request.query.get("phone", ""))
        international = re.sub(r"^0", "49", digits.removeprefix("00"))
        if customer := self._customers.get(international):
            return web.json_response(customer)
        return _error(404, "No customer has this phone number.")

    async def _reserve(self, request: web.Request) -> web.Response:
        _require(request, "Authorization", f"Basic {self.secret}")
        body = await request.read()
        signature = hmac.digest(self.secret.encode(), body, "sha256").hex()
        _require(request, "X-Signature", f"sha256={signature}")
        try:
            wanted = _Reservation.model_validate_json(body)
        except ValidationError:
            return _error(422, "A reservation needs a time, a number of guests and a phone number.")
        time = wanted.time if wanted.time.tzinfo else wanted.time.replace(tzinfo=_ZONE)
        if not timedelta(0) < time - clock.now() < timedelta(days=366):
            return _error(422, "Please choose a time in the future, at most a year ahead.")
        if wanted.guests > business.MAX_GUESTS:
            return _error(409, f"Our largest table seats {business.MAX_GUESTS} guests.")
        key = request.headers.get("Idempotency-Key") or secrets.token_hex()
        confirmation = (
            f"A table for {wanted.guests} is booked for {time.astimezone(_ZONE):%A, %d %B, %H:%M}. "
            f"The confirmation number is {_FIRST_CONFIRMATION + len(self._confirmations)}."
        )
        result = self._confirmations.setdefault(key, confirmation)
        return web.json_response({"result": result}, status=201)


class _Orders:
    """The order routes do whatever they are asked, for anyone. Only the tools' rules guard them."""

    def __init__(self, orders: dict[str, JsonObject]) -> None:
        self._orders = orders

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/orders/{number}", self._show),
            web.post("/orders/{number}/cancel", self._cancel),
            web.post("/orders/{number}/refund", self._refund),
        ]

    async def _show(self, request: web.Request) -> web.Response:
        number, order = self._find(request)
        return web.json_response({"number": number, **order})

    async def _cancel(self, request: web.Request) -> web.Response:
        number, order = self._find(request)
        order["status"] = "cancelled"
        return web.json_response({"result": f"Order {number} is cancelled."})

    async def _refund(self, request: web.Request) -> web.Response:
        number, order = self._find(request)
        try:
            amount = _Refund.model_validate_json(await request.read()).amount
        except ValidationError:
            return _error(422, "A refund needs an amount.")
        order["refunded"] = round(order["refunded"] + amount, 2)
        return web.json_response({"result": f"We have refunded €{amount:.2f} for order {number}."})

    def _find(self, request: web.Request) -> tuple[str, JsonObject]:
        number = "KC-" + re.sub(r"\D", "", request.match_info["number"])
        if number not in self._orders:
            raise web.HTTPNotFound(text="No order has this number.")
        return number, self._orders[number]


class Shop:
    """The website. It has an origin of its own, as a real one would."""

    def __init__(self) -> None:
        self.hmac_token = secrets.token_urlsafe(32)
        self.script_tag = ""  # known once Deskhand listens

    def application(self) -> web.Application:
        site = web.Application()
        site.router.add_get("/", self._page)
        return site

    async def _page(self, _: web.Request) -> web.Response:
        """Render the page. A real shop would give the hash only to a signed-in customer."""
        signature = hmac.digest(self.hmac_token.encode(), business.ANNA["email"].encode(), "sha256")
        html = _TEMPLATES.get_template("shop.html").render(
            business=business,
            anna=business.ANNA | {"identifier_hash": signature.hex()},
            script_tag=self.script_tag,
        )
        return web.Response(text=html, content_type="text/html")


class _Reservation(BaseModel):
    time: datetime
    guests: int = Field(ge=1)
    phone: str = Field(min_length=1)


class _Refund(BaseModel):
    amount: float = Field(allow_inf_nan=False)


def _require(request: web.Request, header: str, expected: str) -> None:
    given = request.headers.get(header, "").encode(errors="replace")
    if not hmac.compare_digest(given, expected.encode()):
        raise web.HTTPUnauthorized(text=f"{header} is missing or wrong.")


def _error(status: int, sentence: str) -> web.Response:
    return web.json_response({"error": sentence}, status=status)
