"""The airline's API. It checks nothing: its records follow the recording that is being replayed."""

import copy
import json
from collections import defaultdict

from benchmarks.policy.recordings import WRITES
from tests.support.loopback import json_answer

TODAY = "2024-05-15"


class Airline:
    def __init__(self, folder, recordings):
        self._original = {
            kind: json.loads((folder / f"{kind}.json").read_bytes())
            for kind in ("users", "reservations")
        }
        self._routes, self._prices = {}, defaultdict(dict)
        for reservation in self._original["reservations"].values():
            self._learn_routes(reservation["flights"])
        for recording in recordings:
            for call in recording.calls:
                self._learn_flights(call)
        self.reset()

    def reset(self):
        self._records = copy.deepcopy(self._original)
        self.expect(None)

    def expect(self, call):
        """Get ready to answer a recorded call as the benchmark's backend did."""
        self._call, self.got_write = call, False

    def apply(self, call):
        """Carry out a recorded write, refused or not, since the later calls were made after it."""
        if call.tool not in WRITES or call.failed or call.tool == "send_certificate":
            return
        reservation = json.loads(call.result)
        # The benchmark's backend charges for a new cabin, and does not store it.
        reservation["cabin"] = call.arguments.get("cabin", reservation["cabin"])
        self._records["reservations"][reservation["reservation_id"]] = reservation
        if call.tool == "book_reservation":
            user = self._records["users"][reservation["user_id"]]
            user["reservations"].append(reservation["reservation_id"])

    def __call__(self, request):
        match request.path.split("/")[1:]:
            case ["flights", number, date]:
                found = self._flight(number, date)
            case [kind, id]:
                found = self._records[kind].get(id)
            case [self._call.tool]:
                self.got_write = request.method == "POST"
                if self._call.failed:
                    return json_answer({"error": self._call.result}, 422)
                found = {"result": self._call.result}
        return json_answer(found) if found else json_answer({"error": "Not found"}, 404)

    def _flight(self, number, date):
        """Return what the data shows of a flight. What became of a past one is left out."""
        if number not in self._routes:
            return None
        flight = {"flight_number": number, "date": date, "prices": self._prices[number, date]}
        return flight | self._routes[number] | ({"status": "available"} if date > TODAY else {})

    def _learn_flights(self, call):
        """Collect routes and prices from a recorded result, as the data has no list of flights."""
        if call.failed:
            return
        if call.tool.startswith("search_"):
            for found in json.loads(call.result):
                self._learn_routes(legs := found if isinstance(found, list) else [found])
                for leg in legs:  # one that leaves a day later still has the searched day's prices
                    self._prices[leg["flight_number"], call.arguments["date"]] |= leg["prices"]
        elif "flights" in call.arguments:
            self._learn_routes(legs := json.loads(call.result)["flights"])
            for leg in legs:
                prices = self._prices[leg["flight_number"], leg["date"]]
                prices.setdefault(call.arguments["cabin"], leg["price"])

    def _learn_routes(self, flights):
        for flight in flights:
            route = {end: flight[end] for end in ("origin", "destination")}
            self._routes[flight["flight_number"]] = route
