# An invented laundry and dry cleaner with pick-up. The labels in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Lotte
    timezone: Europe/Berlin
    instructions: >-
      You answer customers of Weißfalter, a laundry and dry cleaner that collects and delivers.
      Keep it short and friendly, and reply in the customer's language. If you don't know
      something, say so. Hand over to the team only when the customer asks for it.

tools:
  - slug: find_customer
    title: Find customer
    description: Looks up a customer by mobile number. Returns the customer number, credit and the number of the current order.
    endpoint_url: https://api.weissfalter.example/v1/customers?mobile={{ mobile }}
    param_schema:
      - {name: mobile, description: Mobile number the customer registered with}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: order_status
    title: Order status
    description: Progress, total and delivery day of an order.
    endpoint_url: https://api.weissfalter.example/v1/orders/{{ order_number }}
    param_schema:
      - {name: order_number, description: "On the ticket and in the confirmation text, e.g. WF-00000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: pickup_times
    title: Free pick-up times
    description: Lists the times at which a driver can still collect on a given day.
    endpoint_url: https://api.weissfalter.example/v1/routes/free?date={{ date }}
    param_schema:
      - {name: date, description: "Day, as YYYY-MM-DD"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: rug_quote
    title: Rug cleaning quote
    description: Calculates the price of cleaning a rug from its size and material.
    http_method: POST
    read_only: true
    endpoint_url: https://hooks.weissfalter.example/rug-quote
    parameters:
      type: object
      properties:
        square_metres: {type: number, description: Size of the rug in m²}
        material: {type: string, enum: [wool, silk, synthetic], description: What the rug is made of}
      required: [square_metres, material]
    secret: not-a-real-secret
    response_template: Cleaning this rug costs {{ response.price }} euros and takes {{ response.days }} working days.

  - slug: book_pickup
    title: Book a pick-up
    description: Sends a driver to collect laundry or dry cleaning from the customer's saved address.
    http_method: POST
    endpoint_url: https://hooks.weissfalter.example/pickups
    parameters:
      type: object
      properties:
        customer_number: {type: string, description: Six digits}
        date: {type: string, format: date, description: Day of the pick-up}
        time: {type: string, description: "Time as HH:MM"}
        bags: {type: integer, description: How many bags to collect}
      required: [customer_number, date, time, bags]
    secret: not-a-real-secret
    response_template: Your pick-up is booked. The order number is {{ response.order_number }}.
    approval: customer

  - slug: move_delivery
    title: Change delivery
    description: Moves the delivery of an order to another day or round.
    http_method: PUT
    endpoint_url: https://api.weissfalter.example/v1/deliveries
    parameters:
      type: object
      properties:
        order_number: {type: string, description: "Order number, e.g. WF-00000"}
        date: {type: string, format: date, description: New delivery day}
        round: {type: string, enum: [morning, afternoon, evening], description: Part of the day}
      required: [order_number, date, round]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

knowledge:
  - title: Shop and opening hours
    text: >-
      Our shop is at Färberstieg 12 in Aldenrode. The counter is open Monday to Friday from 7:30 to
      18:30 and on Saturday from 9:00 to 13:00.
  - title: Preise für die Reinigung
    text: >-
      Ein Hemd kostet gewaschen und gebügelt 2,90 Euro, eine Hose 8,40 Euro, ein zweiteiliger Anzug
      19,50 Euro und ein Wintermantel 23 Euro.
  - title: Wash and fold
    text: >-
      Everyday laundry is washed, dried and folded for 4.20 euros per kilo. One of our bags holds
      about six kilos. You don't need to sort it.
  - title: Liefergebühr
    text: >-
      Abholung und Lieferung sind ab einem Auftragswert von 35 Euro kostenlos. Darunter berechnen
      wir 4,90 Euro Anfahrt.
  - title: Turnaround and express
    text: >-
      Laundry and dry cleaning usually take three working days. With express service you get your
      things back the next working day, for a surcharge of 40 percent.
  - title: Bezahlung
    text: >-
      Sie zahlen bei der Lieferung mit Karte oder vorab per PayPal. Unsere Fahrer nehmen kein
      Bargeld an. Guthaben wird automatisch verrechnet.
  - title: Reklamation
    text: >-
      Ist ein Fleck geblieben oder ein Stück beschädigt, melden Sie sich bitte innerhalb von 14
      Tagen nach der Lieferung mit einem Foto. Flecken behandeln wir kostenlos nach.
  - title: Duvets and pillows
    text: >-
      We wash down and synthetic bedding. A duvet costs 27 euros and a pillow 11 euros. Drying takes
      longer, so please allow a week.
  - title: Detergents and allergies
    text: >-
      On request we use a fragrance-free detergent and no softener, at no extra charge. Just tell
      the driver.
  - title: Nicht abgeholte Kleidung
    text: Fertige Stücke bewahren wir im Laden 90 Tage auf. Danach geben wir sie an die Kleiderkammer.
