# An invented hotel. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Nora
    timezone: Europe/Dublin
    instructions: >-
      You work on the front desk of the Gullhaven Hotel, a small hotel by the sea. Be warm and
      brief, and answer in the guest's language. If you don't know something, say so. Only hand over
      to a colleague when the guest asks for one.

tools:
  - slug: check_availability
    title: Room availability
    description: Lists the room types that are free for a stay, with the rate per night.
    endpoint_url: https://pms.gullhaven.example/v1/availability?arrival={{ arrival }}&nights={{ nights }}
    param_schema:
      - {name: arrival, description: "Arrival date, YYYY-MM-DD"}
      - {name: nights, type: integer, description: Number of nights}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: find_booking
    title: Find a booking
    description: Finds a guest's booking by email address. Returns the reference, dates and room.
    http_method: POST
    read_only: true
    endpoint_url: https://pms.gullhaven.example/v1/bookings/search
    parameters:
      type: object
      properties:
        email: {type: string, format: email, description: The address the guest booked with}
      required: [email]
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: get_balance
    title: Booking balance
    description: >-
      Shows the total for a booking, what has been paid and what is still due. The reference is in
      the confirmation email, or can be found with the booking search.
    endpoint_url: https://pms.gullhaven.example/v1/bookings/{{ reference }}/folio
    param_schema:
      - {name: reference, description: "Booking reference, e.g. GH-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: >-
      Booking {{ response.reference }} comes to €{{ response.total }}. €{{ response.paid }} has been
      paid and €{{ response.due }} is still due.

  - slug: book_room
    title: Book a room
    description: Makes a new room reservation.
    http_method: POST
    endpoint_url: https://pms.gullhaven.example/v1/bookings
    parameters:
      type: object
      properties:
        guest_name: {type: string, description: First and last name}
        room_type: {type: string, enum: [single, double, family, suite]}
        arrival: {type: string, format: date, description: Check-in date}
        nights: {type: integer, minimum: 1, maximum: 21, description: Length of the stay}
      required: [guest_name, room_type, arrival, nights]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: The room is booked. The booking reference is {{ response.reference }}.
    approval: customer

  - slug: cancel_booking
    title: Cancel a booking
    description: Cancels a room booking by its reference.
    http_method: POST
    endpoint_url: https://pms.gullhaven.example/v1/bookings/{{ reference }}/cancel
    param_schema:
      - {name: reference, description: Booking reference}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

  - slug: reserve_table
    title: Restaurant reservation
    description: Reserves a table in our restaurant, The Boathouse. Open to non-residents too.
    http_method: POST
    endpoint_url: https://hooks.gullhaven.example/tables
    parameters:
      type: object
      properties:
        name: {type: string, description: Full name for the reservation}
        start: {type: string, format: date-time, description: Date and time}
        party_size: {type: integer, minimum: 1, maximum: 12, description: Number of people}
      required: [name, start, party_size]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Check-in and check-out
    text: >-
      Rooms are ready from 3 pm and check-out is by 11 am. You can keep your room until 2 pm for
      €25. Reception is staffed around the clock and will store your luggage for free.
  - title: Breakfast
    text: >-
      Breakfast is included in every rate. It is served in the conservatory from 7:00 to 10:30 every
      day, with vegan and gluten-free options.
  - title: Parking
    text: >-
      Our car park behind the hotel costs €12 a night. Spaces cannot be reserved. There are two
      charging points for electric cars.
  - title: Pets
    text: >-
      Dogs are welcome in our ground-floor rooms for €18 a night, with a bed and a bowl. They may
      join you in the bar but not in the restaurant.
  - title: Cancellation policy
    text: >-
      You can cancel free of charge up to 48 hours before arrival. After that, or if you do not turn
      up, we charge the first night.
  - title: Getting here
    text: >-
      We are at 4 Cormorant Quay, Kilbrannock, ten minutes on foot from the station. From the
      airport, bus 64 takes about 50 minutes and stops at the harbour.
  - title: Pool and sauna
    text: >-
      The indoor pool and the sauna are free for hotel guests and open daily from 6:30 am to 9 pm.
      Towels and robes are in your room.
  - title: The Boathouse restaurant
    text: >-
      The Boathouse serves local fish and seasonal dishes every day, with lunch from noon to 2:30 pm
      and dinner from 6 to 10 pm.
  - title: Children
    text: >-
      Children under six stay free in their parents' room. Cots are free, and an extra bed is €30 a
      night. Family rooms sleep four.
  - title: Wi-Fi
    text: Wi-Fi is free throughout the hotel. Join Gullhaven-Guest and sign in with your room number.
  - title: Accessibility
    text: >-
      The entrance is step-free and a lift serves every floor. Three rooms have a roll-in shower and
      grab rails.
