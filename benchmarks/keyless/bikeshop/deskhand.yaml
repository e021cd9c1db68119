# An invented bicycle shop. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Jule
    timezone: Europe/Berlin
    instructions: >-
      You work at the counter of Speichenfink, a bicycle shop on a lake that repairs bikes and rents
      them out. Be friendly and brief, and answer in the customer's language. If you don't know
      something, say so. Only hand over to a colleague when the customer asks for one.

tools:
  - slug: check_rentals
    title: Rental availability
    description: Lists the types of rental bike that are free for a period, with the price per day.
    endpoint_url: https://shop.speichenfink.example/api/fleet?first_day={{ first_day }}&days={{ days }}
    param_schema:
      - {name: first_day, description: "First day of the rental, YYYY-MM-DD"}
      - {name: days, type: integer, description: Number of rental days}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: find_orders
    title: Find a customer's orders
    description: >-
      Finds a customer's open repairs and rentals by email address. Returns the ticket number and
      bike of each repair, and the rental number, bike and dates of each rental.
    http_method: POST
    read_only: true
    endpoint_url: https://shop.speichenfink.example/api/orders/search
    parameters:
      type: object
      properties:
        email: {type: string, format: email, description: The address the customer gave the shop}
      required: [email]
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: repair_status
    title: Repair status
    description: >-
      Shows how far a repair has got, when the bike can be collected and what the repair costs. The
      ticket number is on the drop-off slip, or can be found with the order search.
    endpoint_url: https://shop.speichenfink.example/api/repairs/{{ ticket }}
    param_schema:
      - {name: ticket, description: "Repair ticket number, e.g. WS-1000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: >-
      Repair {{ response.ticket }} is {{ response.stage }}. The bike can be collected from
      {{ response.collect_from }}, and the cost is €{{ response.cost }}.

  - slug: book_workshop
    title: Workshop appointment
    description: Books an appointment to bring the customer's own bike to the workshop.
    http_method: POST
    endpoint_url: https://hooks.speichenfink.example/appointments
    parameters:
      type: object
      properties:
        name: {type: string, description: The customer's first and last name}
        job: {type: string, enum: [inspection, brakes, gears, puncture, lights], description: The work to be done}
        start: {type: string, format: date-time, description: Date and time of the appointment}
      required: [name, job, start]
    secret: not-a-real-secret
    approval: customer

  - slug: rent_bike
    title: Reserve a rental bike
    description: Reserves one rental bike.
    http_method: POST
    endpoint_url: https://shop.speichenfink.example/api/rentals
    parameters:
      type: object
      properties:
        customer_name: {type: string, description: First and last name}
        bike_type: {type: string, enum: [city, mountain, e-bike, cargo, tandem]}
        first_day: {type: string, format: date, description: The day the bike is picked up}
        days: {type: integer, minimum: 1, maximum: 28, description: "Number of rental days, counting the first and the last"}
      required: [customer_name, bike_type, first_day, days]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: The bike is reserved. Your rental number is {{ response.rental_number }}.
    approval: customer

  - slug: cancel_rental
    title: Cancel a rental
    description: >-
      Cancels a rental by its number. The number is in the confirmation email, or can be found with
      the order search.
    http_method: POST
    endpoint_url: https://shop.speichenfink.example/api/rentals/{{ rental_number }}/cancel
    param_schema:
      - {name: rental_number, description: "Rental number, e.g. LR-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

knowledge:
  - title: Opening hours
    text: >-
      The shop and the workshop are open Monday to Friday from 8:00 to 18:30 and on Saturday from
      9:00 to 14:00. The rental desk is open every day, including Sundays and public holidays, from
      8:00 to 19:00.
  - title: Deposit and ID
    text: >-
      When you pick up a rental bike we need photo ID and a deposit, which is €60 for an ordinary
      bike and €175 for an e-bike or a cargo bike. You get it back when you return the bike.
  - title: Helmets, locks and child seats
    text: >-
      Every rental comes with a helmet, a lock and a pump at no charge. A child seat is €4 a day and
      takes a child of up to 22 kg. A children's trailer is €11 a day.
  - title: Changing your mind about a rental
    text: >-
      A rental can be cancelled for free up to 36 hours before pick-up. After that we charge the
      price of one day, whatever the weather.
  - title: Breakdowns on the road
    text: >-
      If a rental bike breaks down, ring the number on the sticker on its frame. Within 35 km of the
      shop we bring you a replacement bike free of charge.
  - title: Werkstattpreise
    text: >-
      Eine Inspektion kostet 79 €, mit Motor 109 €. Einen Platten beheben wir für 19 € inklusive
      Schlauch. Bremsen oder Schaltung einstellen kostet jeweils 24 €. Weitere Ersatzteile werden
      extra berechnet.
  - title: Garantie auf Reparaturen
    text: >-
      Auf jede Reparatur geben wir 18 Monate Garantie. Normaler Verschleiß und Sturzschäden sind
      ausgenommen. Bitte bewahren Sie dafür die Rechnung auf.
  - title: Abholung nach der Reparatur
    text: >-
      Sobald Ihr Rad fertig ist, schicken wir Ihnen eine Nachricht. Wir bewahren es 14 Tage kostenlos
      auf, danach berechnen wir 3 € Standgebühr pro Tag.
  - title: Bezahlung
    text: >-
      Sie können bar, mit Girocard, Visa oder Mastercard zahlen. PayPal und American Express nehmen
      wir nicht an. Reparaturen werden bei der Abholung bezahlt.
  - title: Anfahrt
    text: >-
      Sie finden uns im Schilfmattenweg 27 in Obertalsee, gleich hinter dem Fähranleger. Vom Bahnhof
      fährt die Buslinie 82 bis zur Haltestelle Seebrücke. Im Hof gibt es drei Kundenparkplätze.
