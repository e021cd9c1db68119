# The sample business. `deskhand demo` applies this file, and sets its variables.
version: 1

assistants:
  - name: Kestrel
    timezone: Europe/Berlin
    instructions: >-
      You answer customers. Kestrel Coffee sells and repairs espresso machines, and runs a café
      in Berlin. Be brief and friendly.
    greeting: Welcome to Kestrel Coffee! Ask me about orders, warranties, repairs or a table in our café.

tools:
  # Two in Captain's style, with a list of parameters and templates.
  - title: Warranty lookup
    description: >-
      Checks a product's warranty by its serial number. Use it when a customer asks whether a
      product is still under warranty, or when the warranty ends.
    endpoint_url: ${BACKEND_URL}/warranties/{{ serial_number }}
    param_schema:
      - name: serial_number
        description: The product's serial number.
    auth_type: bearer
    auth_config:
      token: ${BACKEND_TOKEN}
    response_template: >-
      The {{ response.product }} with the serial number {{ response.serial_number }} is
      {% if response.covered %}still under warranty, until{% else %}no longer under warranty.
      Its warranty ended on{% endif %} {{ response.ends_on | date: "%d %B %Y" }}.

  - title: Service area check
    description: >-
      Checks whether we deliver and repair at a postal code. Use it when a customer asks whether
      we serve their area.
    endpoint_url: ${BACKEND_URL}/service-areas?postal_code={{ postal_code }}
    param_schema:
      - name: postal_code
        description: The customer's postal code.
    auth_type: api_key
    auth_config:
      name: X-API-Key
      key: ${BACKEND_TOKEN}
    response_template: >-
      {% if response.served %}Yes, we serve the postal code {{ response.postal_code }}
      in {{ response.city }}.{% else %}No, the postal code {{ response.postal_code }}
      is outside our service area.{% endif %}

  # Two in Happ's style, with a JSON Schema and a shared secret.
  - slug: lookup_customer
    title: Look up a customer
    description: >-
      Finds a customer's record by phone number. Use it when a customer asks whether we know
      them, or about their loyalty stamps.
    endpoint_url: ${BACKEND_URL}/customers
    parameters:
      type: object
      properties:
        phone: {type: string, description: The customer's phone number.}
      required: [phone]
    secret: ${BACKEND_SECRET}
    # A real shop would want better proof than a phone number, such as a sign-in.
    remember: {customer_id: response.id}

  - slug: create_reservation
    title: Create a reservation
    description: Books a table in the café. Use it when a customer wants to reserve a table.
    http_method: POST
    endpoint_url: ${BACKEND_URL}/reservations
    parameters:
      type: object
      properties:
        time: {type: string, format: date-time, description: When they come.}
        guests: {type: integer, minimum: 1, description: The number of guests.}
        phone: {type: string, description: The customer's phone number.}
      required: [time, guests, phone]
    secret: ${BACKEND_SECRET}
    idempotent: true
    grounded: [phone]
    receipt_template: "{{ response.result }}"

  # Three with rules. The backend checks nothing, so these rules are all that guards an order.
  - slug: get_order
    title: Order status
    description: Shows an order's status and items. Use it when a customer asks where an order is.
    endpoint_url: ${BACKEND_URL}/orders/{{ order_number }}
    param_schema:
      - name: order_number
        description: The order number, such as KC-1234.
    rules:
      - require: has(vars.customer_id)
        message: Please tell me your phone number first, so that I can find your customer record.
      - require: response.customer_id == vars.customer_id
        message: That order belongs to another customer.
    response_template: >-
      Order {{ response.number }} ({{ response.items | map: "name" | join: ", " }})
      is {{ response.status }}.

  - slug: cancel_order
    title: Cancel an order
    description: Cancels an order. Use it when a customer no longer wants what they ordered.
    http_method: POST
    endpoint_url: ${BACKEND_URL}/orders/{{ order_number }}/cancel
    param_schema:
      - name: order_number
        description: The order number, such as KC-1234.
    lookups:
      order: {tool: get_order, arguments: {order_number: arguments.order_number}}
    rules:
      - require: has(vars.customer_id)
        message: Please tell me your phone number first, so that I can find your customer record.
      - require: order.customer_id == vars.customer_id
        message: That order belongs to another customer.
      - require: order.status != "cancelled"
        message: That order is already cancelled.
      - require: order.status == "pending"
        message: That order has already shipped, so it can no longer be cancelled.
    confirmation_template: |-
      Order {{ order.number }}: {{ order.items | map: "name" | join: ", " }}
      You get back €{{ order.total | money }}.
    receipt_template: "{{ response.result }}"

  - slug: refund_order
    title: Refund an order
    description: Pays back an amount for an order. Use it when a customer asks for a refund.
    http_method: POST
    endpoint_url: ${BACKEND_URL}/orders/{{ order_number }}/refund
    param_schema:
      - name: order_number
        description: The order number, such as KC-1234.
      - name: amount
        type: number
        description: The amount to refund, in euros.
    lookups:
      order: {tool: get_order, arguments: {order_number: arguments.order_number}}
    rules:
      - require: has(vars.customer_id)
        message: Please tell me your phone number first, so that I can find your customer record.
      - require: order.customer_id == vars.customer_id
        message: That order belongs to another customer.
      - require: order.status == "delivered"
        message: Only an order that was delivered can be refunded.
      - require: arguments.amount >= 0.01 && order.refunded + arguments.amount <= order.total
        message: A refund must be between one cent and what is left of the order's price.
      # Earlier refunds count, so that several small ones do not get round the limit.
      - require: order.refunded + arguments.amount <= 100
        otherwise: staff
        message: The refunds for this order come to more than 100 euros.
    confirmation_template: |-
      Order {{ order.number }}: {{ order.items | map: "name" | join: ", " }}
      You get back €{{ arguments.amount | money }} of €{{ order.total | money }}.
    receipt_template: "{{ response.result }}"

channels:
  - name: Shop
    kind: widget
    assistant: Kestrel
    config:
      allowed_origins:
        - http://127.0.0.1:${SHOP_PORT}
        - http://localhost:${SHOP_PORT}
      hmac_token: ${SHOP_HMAC_TOKEN}

knowledge:
  - file: documents/cafe.md
  - file: documents/care.md
  - file: documents/returns.md
  - file: documents/kurse.md
  - title: Common questions
    file: documents/questions.csv
  - title: Map to the café
    description: A map (Lageplan) of the way from the underground station to the café.
    file: documents/map.png
