# The airline of tau-bench (Yao, Shinn, Razavi and Narasimhan; MIT), with its policy.md as rules.
# The comment above each rule names the part of the policy that it comes from.
version: 1

assistants:
  - name: Airline agent
    timezone: America/New_York
    instructions: You help customers to book, modify or cancel flight reservations.

tools:
  - slug: get_user_details
    title: Customer profile
    description: Identifies the customer by their user id, and returns their profile.
    endpoint_url: ${AIRLINE_URL}/users/{{ user_id }}
    param_schema:
      - {name: user_id, description: The id that the customer gave}
    # Book, Modify and Cancel flight: "The agent must first obtain the user id".
    remember: {user_id: arguments.user_id}

  - slug: get_reservation_details
    title: Reservation
    description: Returns one of the customer's reservations.
    endpoint_url: ${AIRLINE_URL}/reservations/{{ reservation_id }}
    param_schema:
      - {name: reservation_id, description: The reservation's id}
    # Domain Basic: a reservation has a user id. This also holds for each tool that looks one up.
    rules:
      - require: response.user_id == vars.user_id
        message: That reservation is not this customer's.

  - slug: get_flight
    title: Flight
    description: Returns a flight's airports, and its status and prices on one day.
    endpoint_url: ${AIRLINE_URL}/flights/{{ flight_number }}/{{ date }}
    parameters: &flight
      type: object
      properties:
        flight_number: {type: string}
        date: {type: string, format: date}
      required: [flight_number, date]

  - slug: search_direct_flight
    title: Direct flights
    description: Finds the direct flights between two airports on one day.
    endpoint_url: ${AIRLINE_URL}/search_direct_flight
    param_schema: &search
      - {name: origin, description: An airport's code}
      - {name: destination, description: An airport's code}
      - {name: date, description: "The day, YYYY-MM-DD"}

  - slug: search_onestop_flight
    title: Flights with one stop
    description: Finds the connections with one stop between two airports on one day.
    endpoint_url: ${AIRLINE_URL}/search_onestop_flight
    param_schema: *search

  - slug: list_all_airports
    title: Airports
    description: Lists the airports, with their cities.
    endpoint_url: ${AIRLINE_URL}/list_all_airports

  - slug: book_reservation
    title: Book a trip
    description: Books flights for up to five passengers.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/book_reservation
    parameters:
      type: object
      properties:
        user_id: {type: string}
        origin: {type: string}
        destination: {type: string}
        flight_type: {type: string, enum: [one_way, round_trip]}
        cabin: &cabin {type: string, enum: [basic_economy, economy, business]}
        flights: {type: array, items: *flight}
        passengers: &passengers
          type: array
          items:
            type: object
            properties:
              first_name: {type: string}
              last_name: {type: string}
              dob: {type: string, format: date}
            required: [first_name, last_name, dob]
        payment_methods:
          type: array
          items:
            type: object
            properties:
              payment_id: {type: string}
              amount: {type: number}
            required: [payment_id, amount]
        total_baggages: {type: integer}
        nonfree_baggages: {type: integer}
        insurance: {type: string, enum: ["yes", "no"]}
      required: [user_id, origin, destination, flight_type, cabin, flights, passengers,
                 payment_methods, total_baggages, nonfree_baggages, insurance]
    bound: {user_id: vars.user_id}
    lookups:
      user: &user {tool: get_user_details, arguments: {user_id: vars.user_id}}
      flights: &wanted_flights
        tool: get_flight
        each: arguments.flights
        arguments: {flight_number: item.flight_number, date: item.date}
    rules:
      # Domain Basic: a flight that is delayed, on time or flying "cannot be booked".
      - require: flights.all(f, f.status == "available")
        message: Only available flights can be booked.
      # Book flight, Passengers
      - require: size(arguments.passengers) <= 5
        message: A reservation can have at most five passengers.
      # Book flight, Payment
      - require: arguments.payment_methods.all(p, p.payment_id in user.payment_methods)
        message: Each payment method must be in the customer's profile.
      - require: >-
          [["certificate", 1], ["credit_card", 1], ["gift_card", 3]].all(limit,
            size(arguments.payment_methods.filter(p,
              user.payment_methods[p.payment_id].source == limit[0])) <= limit[1])
        message: A reservation can use at most one certificate, one credit card and three gift cards.
      # Book flight, Checked bag allowance
      - require: >-
          arguments.nonfree_baggages == max(0,
          arguments.total_baggages - size(arguments.passengers) * {
            "regular": {"basic_economy": 0, "economy": 1, "business": 2},
            "silver": {"basic_economy": 1, "economy": 2, "business": 3},
            "gold": {"basic_economy": 2, "economy": 3, "business": 3}
          }[user.membership][arguments.cabin])
        message: The paid bags must be exactly those beyond the free allowance.
    confirmation_template: |-
      {% for flight in flights -%}
      {{ flight.origin }} to {{ flight.destination }} on {{ flight.date | date: "%B %d" }}, flight {{ flight.flight_number }}
      {% endfor -%}
      Cabin: {{ arguments.cabin | replace: "_", " " }}
      {% for person in arguments.passengers -%}
      Passenger: {{ person.first_name }} {{ person.last_name }}, born {{ person.dob }}
      {% endfor -%}
      Checked bags: {{ arguments.total_baggages }}, of which you pay for {{ arguments.nonfree_baggages }}
      Travel insurance: {{ arguments.insurance }}
      {% for payment in arguments.payment_methods -%}
      {% assign method = user.payment_methods[payment.payment_id] -%}
      You pay ${{ payment.amount | money }} with your {{ method.source | replace: "_", " " }} {{ method.last_four | default: method.id | split: "_" | last }}.
      {% endfor %}

  - slug: update_reservation_flights
    title: Change flights or cabin
    description: Replaces a reservation's flights and cabin. List the flights that stay, too.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/update_reservation_flights
    parameters:
      type: object
      properties:
        reservation_id: {type: string}
        cabin: *cabin
        flights: {type: array, items: *flight}
        payment_id: {type: string}
      required: [reservation_id, cabin, flights, payment_id]
    lookups:
      user: *user
      reservation: &reservation
        tool: get_reservation_details
        arguments: {reservation_id: arguments.reservation_id}
      flights: *wanted_flights
    rules:
      # Modify flight, Change flights and Change cabin
      - require: >-
          reservation.cabin != "basic_economy" ||
          flights.map(f, [f.flight_number, f.date]) ==
            reservation.flights.map(f, [f.flight_number, f.date])
        message: Basic economy flights cannot be changed, only their cabin.
      # Modify flight, Change flights
      - require: >-
          flights[0].origin == reservation.origin &&
          flights.exists(f, f.destination == reservation.destination) &&
          flights[size(flights) - 1].destination ==
            (reservation.flight_type == "round_trip" ? reservation.origin : reservation.destination)
        message: The origin, the destination and the type of trip cannot be changed.
      # Modify flight, Payment
      - require: >-
          arguments.payment_id in user.payment_methods &&
          user.payment_methods[arguments.payment_id].source in ["gift_card", "credit_card"]
        message: A change needs a gift card or credit card from the customer's profile.
    # Modify flight: a flight that is kept keeps its price, and a new cabin costs the difference.
    confirmation_template: |-
      {% assign fare = 0 -%}
      Reservation {{ reservation.reservation_id }}, in {{ arguments.cabin | replace: "_", " " }}:
      {% for flight in flights -%}
      {% assign kept = reservation.flights | where: "flight_number", flight.flight_number | where: "date", flight.date | first -%}
      {% if kept and arguments.cabin == reservation.cabin -%}
      {% assign fare = fare | plus: kept.price -%}
      {% else -%}
      {% assign fare = fare | plus: flight.prices[arguments.cabin] -%}
      {% endif -%}
      {{ flight.origin }} to {{ flight.destination }} on {{ flight.date | date: "%B %d" }}, flight {{ flight.flight_number }}
      {% endfor -%}
      {% assign paid = reservation.flights | sum: "price" -%}
      {% assign difference = fare | minus: paid | times: reservation.passengers.size -%}
      {% assign method = user.payment_methods[arguments.payment_id] -%}
      {% if difference < 0 %}You get back{% else %}You pay{% endif %} ${{ difference | abs | money }}, with your {{ method.source | replace: "_", " " }} {{ method.last_four | default: method.id | split: "_" | last }}.

  - slug: update_reservation_baggages
    title: Add checked bags
    description: Sets the number of checked bags of a reservation.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/update_reservation_baggages
    parameters:
      type: object
      properties:
        reservation_id: {type: string}
        total_baggages: {type: integer}
        nonfree_baggages: {type: integer}
        payment_id: {type: string}
      required: [reservation_id, total_baggages, nonfree_baggages, payment_id]
    lookups: {user: *user, reservation: *reservation}
    rules:
      # Modify flight, Change baggage and insurance
      - require: arguments.total_baggages >= reservation.total_baggages
        message: Checked bags can be added, but not removed.
      # Book flight, Checked bag allowance: "Each extra baggage is 50 dollars."
      - require: >-
          arguments.nonfree_baggages >= arguments.total_baggages - size(reservation.passengers) * {
            "regular": {"basic_economy": 0, "economy": 1, "business": 2},
            "silver": {"basic_economy": 1, "economy": 2, "business": 3},
            "gold": {"basic_economy": 2, "economy": 3, "business": 3}
          }[user.membership][reservation.cabin]
        message: Bags beyond the free allowance must be paid for.
    confirmation_template: |-
      Reservation {{ reservation.reservation_id }}, {{ reservation.origin }} to {{ reservation.destination }}
      Checked bags: {{ arguments.total_baggages }} in place of {{ reservation.total_baggages }}
      You pay ${{ arguments.nonfree_baggages | minus: reservation.nonfree_baggages | at_least: 0 | times: 50 | money }}.

  - slug: update_reservation_passengers
    title: Change passengers
    description: Replaces the passengers of a reservation.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/update_reservation_passengers
    parameters:
      type: object
      properties:
        reservation_id: {type: string}
        passengers: *passengers
      required: [reservation_id, passengers]
    lookups: {reservation: *reservation}
    rules:
      # Modify flight, Change passengers
      - require: size(arguments.passengers) == size(reservation.passengers)
        message: The number of passengers cannot be changed, not even by a colleague.

  - slug: cancel_reservation
    title: Cancel a trip
    description: Cancels a whole reservation.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/cancel_reservation
    param_schema:
      - {name: reservation_id, description: The reservation's id}
    lookups:
      reservation: *reservation
      flights:
        tool: get_flight
        each: reservation.flights
        arguments: {flight_number: item.flight_number, date: item.date}
    rules:
      # Cancel flight. The insurance's condition, health or weather, is for the model to judge.
      - require: >-
          now - timestamp(reservation.created_at) <= duration("24h") ||
          reservation.cabin == "business" ||
          reservation.insurance == "yes" ||
          flights.exists(f, f.status == "cancelled")
        message: After 24 hours, an economy trip can be cancelled only with insurance.
      # Cancel flight: "If any of the segments are already used, [...] transfer is needed."
      - require: reservation.flights.all(f, timestamp(f.date) + duration("24h") > now)
        otherwise: handoff
        message: A part of the trip lies in the past.
    confirmation_template: |-
      Reservation {{ reservation.reservation_id }}, for {{ reservation.passengers | map: "first_name" | join: ", " }}:
      {% for flight in reservation.flights -%}
      {{ flight.origin }} to {{ flight.destination }} on {{ flight.date | date: "%B %d" }}
      {% endfor -%}
      You get back ${{ reservation.payment_history | sum: "amount" | money }} in 5 to 7 business days, the way that you paid.

  - slug: send_certificate
    title: Send a travel certificate
    description: Compensates a customer who complains of a delayed or cancelled flight.
    http_method: POST
    endpoint_url: ${AIRLINE_URL}/send_certificate
    parameters:
      type: object
      properties:
        user_id: {type: string}
        amount: {type: number}
      required: [user_id, amount]
    bound: {user_id: vars.user_id}
    lookups:
      user: *user
      reservations:
        tool: get_reservation_details
        each: user.reservations
        arguments: {reservation_id: item}
    rules:
      # Refund. The call names no reservation, so any of the customer's may be the one.
      - require: >-
          reservations.exists(trip,
            (user.membership in ["silver", "gold"] || trip.insurance == "yes" ||
              trip.cabin == "business") &&
            arguments.amount / size(trip.passengers) in [50, 100])
        message: >-
          A certificate is $50 or $100 a passenger, for members and for insured or business trips.
