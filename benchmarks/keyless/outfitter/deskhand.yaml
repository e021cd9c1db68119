# An invented online shop for outdoor gear. The labels in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Robin
    timezone: Europe/Berlin
    instructions: >-
      You are the support assistant of Fernhollow Outfitters, an online shop for hiking gear.
      Keep answers short. If you don't know something, say so. Hand over only when asked to.

tools:
  - title: Order status
    description: Get the status of an order, with its items and tracking number.
    endpoint_url: https://api.fernhollow.example/orders/{{ order_number }}
    param_schema:
      - {name: order_number, description: "Order number from the confirmation mail, e.g. FH-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - title: Track parcel
    description: >-
      Where a parcel is right now and when it will arrive. Needs the tracking number, which is
      part of the order status.
    endpoint_url: https://api.fernhollow.example/parcels/{{ tracking_number }}
    param_schema:
      - {name: tracking_number, description: The carrier's tracking number}
    response_template: >-
      The parcel is in {{ response.location }} and should arrive on
      {{ response.eta | date: "%d %B %Y" }}.

  - slug: giftCardBalance
    title: Gift card balance
    description: Use when the customer wants to know how much is left on a gift card or voucher.
    endpoint_url: https://hooks.fernhollow.example/giftcard
    parameters:
      type: object
      properties:
        code: {type: string, description: Code on the back of the card}
      required: [code]
    secret: not-a-real-secret

  - slug: startReturn
    title: Start a return
    description: Registers a return for an order and e-mails the return label.
    http_method: POST
    endpoint_url: https://hooks.fernhollow.example/returns
    parameters:
      type: object
      properties:
        orderNumber: {type: string, description: The order to return}
        email: {type: string, format: email, description: Where to send the label}
      required: [orderNumber, email]
    secret: not-a-real-secret
    approval: customer

  - slug: rescheduleDelivery
    title: Change the delivery day
    description: Moves the delivery of an order to another day.
    http_method: POST
    endpoint_url: https://hooks.fernhollow.example/deliveries
    parameters:
      type: object
      properties:
        orderNumber: {type: string, description: Order number}
        date: {type: string, format: date, description: New delivery day}
      required: [orderNumber, date]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Shipping
    text: >-
      Shipping within Germany costs 4.90 euros and is free for orders over 75 euros. We also ship
      to Austria and the Netherlands, for 9.90 euros.
  - title: Returns
    text: You can send unworn items back within 45 days. Refunds take about 5 working days.
  - title: Washing down sleeping bags
    text: Wash a down sleeping bag at 30 degrees with down detergent. Never use fabric softener.
  - title: Zahlungsarten
    text: Sie können mit PayPal, Kreditkarte oder auf Rechnung bezahlen. Nachnahme bieten wir nicht an.
