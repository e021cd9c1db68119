version: 1
assistants:
  - name: Ada
tools:
  - slug: order_status
    title: Order status
    description: Use when a customer asks where an order is.
    endpoint_url: http://127.0.0.1:34277/orders/{{ id }}?api_key=sk_live_4f9a&lang=en
    param_schema:
      - name: id
        description: The order number
    auth_type: bearer
    auth_config:
      token: ${TOOL_ORDER_STATUS_TOKEN}
  - slug: book
    title: Book a table
    description: Use when a customer wants to book a table.
    http_method: POST
    endpoint_url: http://127.0.0.1:34277/bookings
    receipt_template: 'Booked: {{ r.id }}'
    param_schema:
      - name: guests
        type: number
        description: How many come
    auth_type: bearer
    auth_config:
      token: ${TOOL_BOOK_TOKEN}
  - slug: reserve
    title: Reserve
    description: Use when a customer wants to book a table.
    http_method: POST
    endpoint_url: http://127.0.0.1:34277/reserve
    idempotent: true
    param_schema:
      - name: guests
        type: number
        description: How many come
  - slug: pay
    title: Pay
    description: Use when a customer wants to book a table.
    http_method: POST
    endpoint_url: http://127.0.0.1:34277/pay
    approval: customer
    param_schema:
      - name: guests
        type: number
        description: How many come
  - slug: refund
    title: Refund
    description: Use when a customer wants to book a table.
    http_method: POST
    endpoint_url: http://127.0.0.1:34277/refund
    approval: staff
    param_schema:
      - name: guests
        type: number
        description: How many come
  - slug: join
    title: Join
    description: Use when a customer wants to book a table.
    http_method: POST
    endpoint_url: http://127.0.0.1:34277/join
    bound:
      email: contact.email
    param_schema:
      - name: guests
        type: number
        description: How many come
channels:
  - name: Website widget
    kind: widget
    assistant: Ada
    config:
      hmac_token: ${CHANNEL_WEBSITE_WIDGET_HMAC_TOKEN}
  - name: Telegram
    kind: telegram
    enabled: false
    assistant: Ada
    config:
      bot_token: ${CHANNEL_TELEGRAM_BOT_TOKEN}
      mode: webhook
      api_url: http://127.0.0.1:45273
knowledge:
  - file: deskhand-files/parking.txt
    content_type: text/plain
  - assistants:
      - Ada
    text: We open at nine.
