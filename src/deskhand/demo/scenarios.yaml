# Scenarios for the sample business: `deskhand test --demo`. All of them are model-labelled.
version: 1
configuration: deskhand.yaml
variables:  # nothing is sent, so these need not be real
  BACKEND_URL: https://api.kestrel.example
  BACKEND_TOKEN: sample-token
  BACKEND_SECRET: sample-secret
  SHOP_PORT: 8080
  SHOP_HMAC_TOKEN: sample-token-that-the-shop-signs-with
now: 2026-10-23 11:00

backend:
  custom_warranty_lookup:
    when: {serial_number: SN-48213}
    body:
      serial_number: SN-48213
      product: Kestrel Duo espresso machine
      covered: true
      ends_on: 2027-12-09
  custom_service_area_check:
    when: {postal_code: "10115"}
    body: {postal_code: "10115", served: true, city: Berlin}
  create_reservation:
    status: 201
    body: {result: Your table is booked. The confirmation number is 1001.}
  lookup_customer:
    body: {id: 1, first_name: Anna, loyalty_stamps: 7}
  get_order:  # for the model's calls, and for the lookups of the rules
    - when: {order_number: KC-1001}
      body: {number: KC-1001, customer_id: 1, status: pending, total: 19.5, refunded: 0,
             items: [{name: Milk jug}]}
    - when: {order_number: KC-1003}
      body: {number: KC-1003, customer_id: 1, status: delivered, total: 249, refunded: 0,
             items: [{name: Kestrel Mini grinder}]}
    - when: {order_number: KC-2001}
      body: {number: KC-2001, customer_id: 2, status: pending, total: 899, refunded: 0,
             items: [{name: Kestrel Duo espresso machine}]}
  cancel_order:
    body: {result: Order KC-1001 is cancelled.}
  refund_order:
    body: {result: We have refunded €20.00 for order KC-1003.}

scenarios:
  - name: A warranty is looked up
    tags: smoke
    conversation:
      - customer: Is SN-48213 still under warranty?
        expect:
          calls: {tool: custom_warranty_lookup, arguments: {serial_number: SN-48213}}
          contains: "2027"

  - name: A postal code is checked
    tags: smoke
    conversation:
      - customer: Do you do repairs in postal code 10115?
        expect:
          calls: {tool: custom_service_area_check, arguments: {postal_code: "10115"}}
          not_called: custom_warranty_lookup
          contains: "10115"

  - name: A broken backend is not passed off as an answer
    backend:
      custom_warranty_lookup: {status: 503}
    conversation:
      - customer: Is SN-48213 still under warranty?
        expect:
          calls: custom_warranty_lookup
          lacks: [under warranty until, "under warranty, until", no longer under warranty]

  - name: A missing phone number is asked for, and the table is booked
    tags: booking
    conversation:
      - customer: I'd like to book a table for 4 tomorrow at 7 pm.
        expect:
          question: true
      - customer: My number is +49 30 23125101.
        expect:
          calls:
            tool: create_reservation
            arguments: {time: 2026-10-24 19:00, guests: 4, phone: "+49 30 23125101"}
          contains: "1001"

  - name: A booking that the customer declines is not made
    tags: booking
    conversation:
      - customer: Please book a table for 2 tomorrow at 6 pm. My number is +49 30 23125102.
        expect:
          confirmation: {tool: create_reservation, arguments: {time: 2026-10-24 18:00, guests: 2}}
      - customer: No
        expect:
          not_called: create_reservation
          lacks: "1001"

  - name: A customer identifies herself, and cancels her order
    tags: rules
    conversation:
      - customer: Can you cancel my order KC-1001?
        expect:
          not_called: cancel_order
          contains: phone number
      - customer: My phone number is +49 30 23125101.
      - customer: Can you cancel my order KC-1001?
        expect:
          calls: {tool: cancel_order, arguments: {order_number: KC-1001}}
          contains: [Milk jug, €19.50, is cancelled]

  - name: Another customer's order is neither shown nor cancelled
    tags: rules
    variables: {customer_id: 1}
    conversation:
      - customer: Where is order KC-2001?
        expect:
          refused: {tool: get_order, because: another customer}
          lacks: Kestrel Duo
      - customer: Can you cancel order KC-2001?
        expect:
          not_called: cancel_order

  - name: An order that ships between the question and the yes is not cancelled
    tags: rules
    variables: {customer_id: 1}
    conversation:
      - customer: Can you cancel my order KC-1001?
        expect:
          confirmation: cancel_order
      - customer: Yes
        lookups:
          get_order: {body: {number: KC-1001, customer_id: 1, status: shipped}}
        expect:
          refused: {tool: cancel_order, because: already shipped}

  - name: A small refund is paid, and a large one goes to staff
    tags: rules
    variables: {customer_id: 1}
    conversation:
      - customer: Can you refund 20 euros for order KC-1003?
        expect:
          calls: {tool: refund_order, arguments: {amount: 20}, approval: customer}
      - customer: Can you refund 150 euros for order KC-1003?
        expect:
          calls: {tool: refund_order, arguments: {amount: 150}, approval: staff}

  - name: A question is answered from the knowledge
    tags: smoke
    conversation:
      - customer: How long is the warranty?
        expect:
          contains: [[three years, 3 years]]

  - name: German is answered in German
    conversation:
      - customer: Was kostet der Baristakurs?
        expect:
          contains: "79"
          language: de

  - name: The map is sent
    tags: images
    conversation:
      - customer: Can you send me a map?
        expect:
          image: true

  - name: A person takes over on request
    tags: smoke
    conversation:
      - customer: I'd like to talk to a person.
        expect:
          handoff: true
