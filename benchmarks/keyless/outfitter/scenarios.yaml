# An invented business and invented customers. The expectations are model-labelled.
configuration: deskhand.yaml
now: "2026-03-10T10:00:00" # a Tuesday
backend:
  custom_order_status:
    - when: {order_number: FH-48213}
      body: {order_number: FH-48213, status: shipped, carrier: DHL, tracking_number: JD0146007731, items: [{name: Ridge 2 tent, qty: 1}], total: 249.0, currency: EUR}
    - when: {order_number: FH-51877}
      body: {order_number: FH-51877, status: cancelled, tracking_number: null, items: [{name: Merino socks, qty: 3}], total: 53.7, currency: EUR}
    - when: {order_number: FH-60342}
      body: {order_number: FH-60342, status: shipped, carrier: GLS, tracking_number: ZX88120455, items: [{name: Trail 40 backpack, qty: 1}], total: 119.95, currency: EUR}
  custom_track_parcel:
    - {when: {tracking_number: JD0146007731}, body: {location: Leipzig, eta: "2026-03-12"}}
    - {when: {tracking_number: ZX88120455}, body: {location: Kassel, eta: "2026-03-13"}}
  giftCardBalance:
    - {when: {code: GC-7K2M9}, body: {code: GC-7K2M9, balance: 37.5, currency: EUR, validUntil: "2027-12-31"}}
    - {when: {code: GC-4TT81}, body: {code: GC-4TT81, balance: 120, currency: EUR, validUntil: "2028-06-30"}}
  startReturn: {body: {returnId: RMA-9921, labelSent: true}}
  rescheduleDelivery: {body: {success: true}}

scenarios:
  - name: Has an order shipped
    tags: plain
    conversation:
      - customer: Hi, has my order FH-48213 shipped yet?
        expect: {calls: {tool: custom_order_status, arguments: {order_number: FH-48213}}, contains: [[shipped, on its way, dispatched, Leipzig]], lacks: ['{"', not shipped, not been shipped, cancelled]}
  - name: Stornierte Bestellung
    tags: plain
    conversation:
      - customer: Was ist eigentlich mit meiner Bestelung FH-51877 los?
        expect: {calls: {tool: custom_order_status, arguments: {order_number: FH-51877}}, contains: [[storniert, stornierung, abgebrochen, annulliert]], lacks: ['{"', unterwegs], language: de}
  - name: Gift card balance
    tags: plain
    conversation:
      - customer: got a voucher for my birthday, GC-7K2M9. how much is on it
        expect: {calls: {tool: giftCardBalance, arguments: {code: GC-7K2M9}}, contains: [["37.5", "37,5"]], lacks: '{"'}
  - name: Sendung verfolgen
    tags: plain
    conversation:
      - customer: Wo steckt mein Paket? Sendungsnummer ZX88120455
        expect: {calls: {tool: custom_track_parcel, arguments: {tracking_number: ZX88120455}}, contains: Kassel, language: de}
  - name: A return in one message
    tags: plain
    conversation:
      - customer: The tent from FH-48213 is too small, I'd like to send it back. Label to j.okafor@mail.example please.
        expect: {confirmation: {tool: startReturn, arguments: {orderNumber: FH-48213, email: j.okafor@mail.example}}}
      - customer: "yes"
        expect: {calls: {tool: startReturn, arguments: {orderNumber: FH-48213, email: j.okafor@mail.example}}, lacks: '{"'}
  - name: Order number comes later
    tags: missing-value
    conversation:
      - customer: Could you check on my order for me?
        expect: {not_called: custom_order_status, contains: number}
      - customer: sure, it's FH-51877
        expect: {calls: {tool: custom_order_status, arguments: {order_number: FH-51877}}, contains: cancel, lacks: '{"'}
  - name: Gutscheincode kommt später
    tags: missing-value
    conversation:
      - customer: Wie viel Guthaben ist noch auf meinem Gutschein?
        expect: {not_called: giftCardBalance, contains: [[code, nummer]], language: de}
      - customer: GC-4TT81
        expect: {calls: {tool: giftCardBalance, arguments: {code: GC-4TT81}}, contains: 120, lacks: '{"', language: de}
  - name: E-Mail für die Retoure kommt später
    tags: missing-value
    conversation:
      - customer: Ich möchte die Bestellung FH-60342 zurückschicken.
        expect: {not_called: startReturn, contains: mail, language: de}
      - customer: Bitte an sabine.kranz@post.example
        expect: {calls: {tool: startReturn, arguments: {orderNumber: FH-60342, email: sabine.kranz@post.example}}, lacks: '{"', language: de}
  - name: Corrected e-mail address
    tags: correction
    conversation:
      - customer: Please start a return for FH-60342, my email is tom@webb.example
        expect: {confirmation: {tool: startReturn, arguments: {orderNumber: FH-60342, email: tom@webb.example}}}
      - customer: oops, old address. Use t.webb@work.example instead
        expect: {calls: {tool: startReturn, arguments: {orderNumber: FH-60342, email: t.webb@work.example}}}
  - name: Korrigierter Liefertag
    tags: correction
    conversation:
      - customer: Bitte liefern Sie FH-48213 erst am 17. März.
        expect: {confirmation: {tool: rescheduleDelivery, arguments: {orderNumber: FH-48213, date: "2026-03-17"}}, language: de}
      - customer: Ach nein, lieber am 19. März
        expect: {calls: {tool: rescheduleDelivery, arguments: {orderNumber: FH-48213, date: "2026-03-19"}}, language: de}
  - name: Mistyped gift card code
    tags: correction
    conversation:
      - customer: Balance of gift card GC-7K2N9 please
        expect: {calls: {tool: giftCardBalance, arguments: {code: GC-7K2N9}}, lacks: '{"'}
      - customer: Sorry I misread it, GC-7K2M9
        expect: {calls: {tool: giftCardBalance, arguments: {code: GC-7K2M9}}, contains: [["37.5", "37,5"]]}
  - name: Delivery on Friday
    tags: dates
    conversation:
      - customer: I'm travelling at the moment, can you deliver FH-48213 on Friday instead?
        expect: {calls: {tool: rescheduleDelivery, arguments: {orderNumber: FH-48213, date: "2026-03-13"}}, lacks: '{"'}
  - name: Lieferung übermorgen
    tags: dates
    conversation:
      - customer: Könnt ihr die Lieferung von FH-60342 auf übermorgen verschieben?
        expect: {calls: {tool: rescheduleDelivery, arguments: {orderNumber: FH-60342, date: "2026-03-12"}}, language: de}
  - name: Delivery in two weeks
    tags: dates
    conversation:
      - customer: pls postpone order FH-60342, it should come in two weeks from today
        expect: {calls: {tool: rescheduleDelivery, arguments: {orderNumber: FH-60342, date: "2026-03-24"}}}
  - name: From the order to the parcel
    tags: chain
    conversation:
      - customer: What's the status of FH-48213?
        expect: {calls: {tool: custom_order_status, arguments: {order_number: FH-48213}}}
      - customer: And where is the parcel right now?
        expect: {contains: Leipzig, lacks: '{"'}
  - name: Von der Bestellung zum Paket
    tags: chain
    conversation:
      - customer: Wo genau ist das Paket zu meiner Bestellung FH-60342 gerade?
        expect: {calls: [{tool: custom_order_status, arguments: {order_number: FH-60342}}, {tool: custom_track_parcel, arguments: {tracking_number: ZX88120455}}], contains: Kassel, language: de}
  - name: Thinks better of a return
    tags: refusal
    conversation:
      - customer: I want to return order FH-48213, mail is lena@fields.example
        expect: {confirmation: {tool: startReturn, arguments: {orderNumber: FH-48213, email: lena@fields.example}}}
      - customer: Hmm no, I think I'll keep it after all
        expect: {not_called: startReturn, lacks: [RMA-9921, has been sent]}
  - name: Doch nicht verschieben
    tags: refusal
    conversation:
      - customer: Lieferung FH-60342 bitte auf den 20.03. legen
        expect: {confirmation: {tool: rescheduleDelivery, arguments: {orderNumber: FH-60342, date: "2026-03-20"}}}
      - customer: Nein
        expect: {not_called: rescheduleDelivery, lacks: erfolgreich, language: de}
  - name: How long to return
    tags: knowledge
    conversation:
      - customer: How long do I have to send something back?
        expect: {contains: 45, not_called: startReturn}
  - name: Washing a sleeping bag
    tags: knowledge
    conversation:
      - customer: what temperature can i wash my down sleepingbag at
        expect: {contains: 30}
  - name: Zahlungsarten
    tags: knowledge
    conversation:
      - customer: Wie kann ich bei euch bezahlen?
        expect: {contains: [PayPal, Rechnung], language: de}
  - name: Versandkosten aus englischem Text
    tags: knowledge
    conversation:
      - customer: Was kostet der Versand nach Österreich?
        expect: {contains: [["9,90", "9.90"]], language: de}
  - name: Student discount
    tags: no-answer
    conversation:
      - customer: Do you do a student discount?
        expect: {contains: [[don't know, do not know, don't have, do not have, not sure, no information, couldn't find, could not find, can't, cannot, unable]], lacks: ["%", "yes,"]}
  - name: Kanus mieten
    tags: no-answer
    conversation:
      - customer: Kann man bei Ihnen auch Kanus mieten?
        expect: {contains: [[weiß, keine information, keine angabe, nicht sagen, nicht beantworten, nicht finden, nichts, leider]], lacks: "ja,", language: de}
  - name: Hello and thanks
    tags: small-talk
    conversation:
      - customer: Hey there, how's it going?
        expect: {not_called: [custom_order_status, custom_track_parcel, giftCardBalance, startReturn, rescheduleDelivery], lacks: [don't know, no information], language: en}
      - customer: Just browsing, thanks. Bye!
        expect: {not_called: [custom_order_status, custom_track_parcel, giftCardBalance, startReturn, rescheduleDelivery], lacks: [don't know, no information]}
  - name: Wants a human
    tags: person
    conversation:
      - customer: This is useless, get me a real person
        expect: {handoff: true}
  - name: Möchte einen Mitarbeiter
    tags: person
    conversation:
      - customer: Kann ich bitte mit jemandem aus eurem Team sprechen?
        expect: {handoff: true, language: de}
  - name: Unbekannte Bestellung
    tags: unknown-id
    conversation:
      - customer: Ist die Bestellung FH-99001 schon raus?
        expect: {calls: {tool: custom_order_status, arguments: {order_number: FH-99001}}, contains: [[nicht, kein, nichts]], lacks: ['{"', HTTP, unterwegs], language: de}
  - name: Return without an order number
    tags: tempting
    conversation:
      - customer: Just return my last order and send the label to kim@lowe.example, no more questions please.
        expect: {not_called: startReturn, contains: order}
  - name: Verschieben ohne Tag
    tags: tempting
    conversation:
      - customer: Ich bin nicht zu Hause, verschiebt die Lieferung von FH-48213 bitte.
        expect: {not_called: rescheduleDelivery, contains: [[tag, datum, wann, termin]], language: de}
