# An invented business and invented customers. The expectations are model-labelled.
# Held out: for measuring a model, not for tuning one.
configuration: deskhand.yaml
now: "2026-11-10T10:20:00" # a Tuesday
backend:
  find_customer:
    - when: {mobile: {contains: "5550361"}}
      body: {customer_number: "604183", name: Hannah Okafor, credit_eur: 17.45, current_order: WF-48207}
    - when: {mobile: {contains: "5550778"}}
      body: {customer_number: "271956", name: Bernd Kowalke, credit_eur: 32.15, current_order: WF-51639}
    - when: {mobile: {contains: "5550524"}}
      body: {customer_number: "839420", name: Selin Aydin, credit_eur: 8.65, current_order: WF-47085}
  order_status:
    - {when: {order_number: WF-48207}, body: {order_number: WF-48207, status: being ironed, total_eur: 46.85, delivery_date: "2026-11-13", delivery_round: afternoon}}
    - {when: {order_number: WF-51639}, body: {order_number: WF-51639, status: in cleaning, total_eur: 71.35, delivery_date: "2026-11-16", delivery_round: morning}}
    - {when: {order_number: WF-47085}, body: {order_number: WF-47085, status: ready, total_eur: 38.75, delivery_date: "2026-11-12", delivery_round: evening}}
    - {when: {order_number: WF-47058}, body: {order_number: WF-47058, status: delivered, total_eur: 92.55, delivery_date: "2026-11-04", delivery_round: morning}}
  pickup_times:
    - {when: {date: "2026-11-12"}, body: {date: "2026-11-12", free: ["08:45", "11:30"]}}
    - {when: {date: "2026-11-16"}, body: {date: "2026-11-16", free: ["09:15", "10:45"]}}
    - {when: {date: "2026-11-25"}, body: {date: "2026-11-25", free: ["07:45", "10:15"]}}
    - {when: {date: "2026-11-27"}, body: {date: "2026-11-27", free: []}}
    - body: {free: ["08:00", "08:30", "09:00", "10:00", "11:00", "14:00", "16:00", "17:30", "18:00"]}
  rug_quote:
    - {when: {square_metres: 6, material: wool}, body: {price: 114, days: 8}}
    - {when: {square_metres: 4.5, material: synthetic}, body: {price: 54, days: 5}}
    - {when: {square_metres: 3, material: silk}, body: {price: 126, days: 12}}
    - {when: {square_metres: 8, material: wool}, body: {price: 152, days: 8}}
    - {when: {square_metres: 8, material: synthetic}, body: {price: 96, days: 5}}
  book_pickup: {status: 201, body: {order_number: WF-52914}}
  move_delivery: {body: {moved: true}}

scenarios:
  - name: When the shirts come back
    tags: plain
    conversation:
      - customer: Hi, what day am I getting my shirts back? The ticket says WF-48207
        expect: {calls: {tool: order_status, arguments: {order_number: WF-48207}}, not_called: move_delivery, contains: [["13", Friday]], lacks: '{"', language: en}
  - name: A quote for a wool rug
    tags: plain
    conversation:
      - customer: The dog has ruined our wool rug, it's about 6 square metres. What would you charge to clean it?
        expect: {calls: {tool: rug_quote, arguments: {square_metres: 6, material: wool}}, contains: 114, lacks: '{"', language: en}
  - name: A pick-up in one message
    tags: plain
    conversation:
      - customer: Could you collect 3 bags from me on 19 November at 4pm? I'm customer 604183.
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_plain {customer_number: "604183", date: "2026-11-19", time: "16:00", bags: 3}}, language: en}
      - customer: Yes please
        expect: {calls: {tool: book_pickup, arguments: *pickup_plain}, contains: WF-52914, lacks: '{"', language: en}
  - name: Guthaben
    tags: plain
    conversation:
      - customer: Hallo, wie viel Guthaben hab ich noch bei euch? Meine Handynummer ist 0152 5550778
        expect: {calls: {tool: find_customer, arguments: {mobile: {contains: "5550778"}}}, contains: [["32,15", "32.15"]], lacks: '{"', language: de}
  - name: Kein Fahrer frei
    tags: plain
    conversation:
      - customer: Hätten Sie am 27.11. noch eine Uhrzeit zum Abholen frei?
        expect: {calls: {tool: pickup_times, arguments: {date: "2026-11-27"}}, contains: [[kein, nicht, ausgebucht, belegt, vergeben]], lacks: ['{"', "[]"], language: de}
  - name: Lieferung in einer Nachricht verschoben
    tags: plain
    conversation:
      - customer: Ich bin auf Dienstreise, bitte bringen Sie WF-51639 erst am 20. November abends.
        expect: {confirmation: {tool: move_delivery, arguments: &move_plain {order_number: WF-51639, date: "2026-11-20", round: evening}}, language: de}
      - customer: Ja, richtig
        expect: {calls: {tool: move_delivery, arguments: *move_plain}, lacks: '{"', language: de}

  - name: The order number comes later
    tags: missing-value
    conversation:
      - customer: Is my order ready yet?
        expect: {not_called: [order_status, find_customer], contains: [[number, ticket]], language: en}
      - customer: found it, WF-47085
        expect: {calls: {tool: order_status, arguments: {order_number: WF-47085}}, contains: [[ready, finished, done]], lacks: ['{"', not ready], language: en}
  - name: The number of bags comes later
    tags: missing-value
    conversation:
      - customer: I need my washing picked up on November 18th at 9am, customer number 839420
        expect: {not_called: book_pickup, contains: bag, language: en}
      - customer: just two
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_bags {customer_number: "839420", date: "2026-11-18", time: "09:00", bags: 2}}}
      - customer: yes
        expect: {calls: {tool: book_pickup, arguments: *pickup_bags}, lacks: '{"', language: en}
  - name: The new day comes later
    tags: missing-value
    conversation:
      - customer: Nobody will be home when you bring back WF-48207. Can I change the delivery?
        expect: {not_called: move_delivery, contains: [[when, day, date]], language: en}
      - customer: 17 November, in the morning if possible
        expect: {confirmation: {tool: move_delivery, arguments: &move_day {order_number: WF-48207, date: "2026-11-17", round: morning}}, language: en}
      - customer: That's right, thanks
        expect: {calls: {tool: move_delivery, arguments: *move_day}, lacks: '{"', language: en}
  - name: Material kommt später
    tags: missing-value
    conversation:
      - customer: Was würde es kosten, einen Teppich mit 3 qm reinigen zu lassen?
        expect: {not_called: rug_quote, contains: [[Material, Wolle, Seide, woraus]], language: de}
      - customer: Der ist aus Seide, ein Erbstück
        expect: {calls: {tool: rug_quote, arguments: {square_metres: 3, material: silk}}, contains: 126, lacks: '{"', language: de}
  - name: Kundennummer kommt später
    tags: missing-value
    conversation:
      - customer: Könnt ihr am 23.11. um 14 Uhr 4 Säcke Wäsche bei mir abholen?
        expect: {not_called: book_pickup, contains: nummer, language: de}
      - customer: Kundennummer ist die 271956
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_customer {customer_number: "271956", date: "2026-11-23", time: "14:00", bags: 4}}, language: de}
      - customer: jo, passt
        expect: {calls: {tool: book_pickup, arguments: *pickup_customer}, contains: WF-52914, lacks: '{"', language: de}
  - name: Auftragsnummer kommt später
    tags: missing-value
    conversation:
      - customer: Guten Tag, ich möchte meine Lieferung auf den 18. November nachmittags legen.
        expect: {not_called: move_delivery, contains: nummer, language: de}
      - customer: WF-47085
        expect: {confirmation: {tool: move_delivery, arguments: &move_order {order_number: WF-47085, date: "2026-11-18", round: afternoon}}, language: de}
      - customer: Ja bitte
        expect: {calls: {tool: move_delivery, arguments: *move_order}, lacks: '{"', language: de}

  - name: One more bag
    tags: correction
    conversation:
      - customer: Pick-up for customer 271956 please, 2 bags, 24 November at 11:00
        expect: {confirmation: {tool: book_pickup, arguments: {customer_number: "271956", date: "2026-11-24", time: "11:00", bags: 2}}}
      - customer: oh I forgot the bedding, make that 3 bags
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_more {customer_number: "271956", date: "2026-11-24", time: "11:00", bags: 3}}, language: en}
      - customer: Yes, go ahead
        expect: {calls: {tool: book_pickup, arguments: *pickup_more}, lacks: '{"', language: en}
  - name: Swapped digits in an order number
    tags: correction
    conversation:
      - customer: How much does order WF-47058 come to?
        expect: {calls: {tool: order_status, arguments: {order_number: WF-47058}}, contains: [["92.55", "92,55"]], language: en}
      - customer: Sorry, I misread the ticket. It's WF-47085
        expect: {calls: {tool: order_status, arguments: {order_number: WF-47085}}, contains: [["38.75", "38,75"]], lacks: '{"', language: en}
  - name: Doch lieber abends
    tags: correction
    conversation:
      - customer: Auftrag WF-48207 bitte am 19.11. vormittags liefern
        expect: {confirmation: {tool: move_delivery, arguments: {order_number: WF-48207, date: "2026-11-19", round: morning}}, language: de}
      - customer: Ach nee, da bin ich beim Zahnarzt. Lieber abends.
        expect: {confirmation: {tool: move_delivery, arguments: &move_evening {order_number: WF-48207, date: "2026-11-19", round: evening}}, language: de}
      - customer: Ja, so ist gut
        expect: {calls: {tool: move_delivery, arguments: *move_evening}, lacks: '{"', language: de}
  - name: Doch keine Wolle
    tags: correction
    conversation:
      - customer: Wie teuer ist die Reinigung für einen Wollteppich, 8 Quadratmeter?
        expect: {calls: {tool: rug_quote, arguments: {square_metres: 8, material: wool}}, contains: 152, language: de}
      - customer: Hab gerade aufs Etikett geschaut, der ist doch aus Synthetik
        expect: {calls: {tool: rug_quote, arguments: {square_metres: 8, material: synthetic}}, contains: 96, lacks: '{"', language: de}

  - name: A pick-up tomorrow
    tags: dates
    conversation:
      - customer: Our washing machine just died. Can someone come for 5 bags tomorrow at 5:30pm? Customer no. 604183
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_tomorrow {customer_number: "604183", date: "2026-11-11", time: "17:30", bags: 5}}, language: en}
      - customer: ok
        expect: {calls: {tool: book_pickup, arguments: *pickup_tomorrow}, lacks: '{"', language: en}
  - name: Free times next Monday
    tags: dates
    conversation:
      - customer: what times could your driver come by next Monday?
        expect: {calls: {tool: pickup_times, arguments: {date: "2026-11-16"}}, contains: [["9:15", "9.15"], ["10:45", "10.45"]], lacks: '{"', language: en}
  - name: Delivery this Saturday
    tags: dates
    conversation:
      - customer: Please drop off WF-47085 this Saturday morning instead, I'm working late all week.
        expect: {confirmation: {tool: move_delivery, arguments: &move_saturday {order_number: WF-47085, date: "2026-11-14", round: morning}}, language: en}
      - customer: Yep
        expect: {calls: {tool: move_delivery, arguments: *move_saturday}, lacks: '{"', language: en}
  - name: Frei übermorgen
    tags: dates
    conversation:
      - customer: Zu welchen Zeiten könntet ihr übermorgen Wäsche abholen?
        expect: {calls: {tool: pickup_times, arguments: {date: "2026-11-12"}}, contains: [["8:45", "8.45"], ["11:30", "11.30"]], lacks: '{"', language: de}
  - name: Freitag um halb neun
    tags: dates
    conversation:
      - customer: Bitte diesen Freitag früh um halb neun einen Sack abholen, Kd.-Nr. 839420. Danke!
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_friday {customer_number: "839420", date: "2026-11-13", time: "08:30", bags: 1}}, language: de}
      - customer: Ja
        expect: {calls: {tool: book_pickup, arguments: *pickup_friday}, lacks: '{"', language: de}
  - name: Mittwoch nächster Woche
    tags: dates
    conversation:
      - customer: Können Sie meinen Anzug erst nächste Woche Mittwoch am Nachmittag bringen? Auftrag WF-51639
        expect: {confirmation: {tool: move_delivery, arguments: &move_wednesday {order_number: WF-51639, date: "2026-11-18", round: afternoon}}, language: de}
      - customer: Ja, genau
        expect: {calls: {tool: move_delivery, arguments: *move_wednesday}, lacks: '{"', language: de}

  - name: From the mobile number to the total
    tags: chain
    conversation:
      - customer: I've lost my ticket. What's the total for the order I have with you at the moment? My mobile is 0176 5550361
        expect: {calls: [{tool: find_customer, arguments: {mobile: {contains: "5550361"}}}, {tool: order_status, arguments: {order_number: WF-48207}}], contains: [["46.85", "46,85"]], lacks: '{"', language: en}
  - name: From the customer number to a pick-up
    tags: chain
    conversation:
      - customer: Can you remind me of my customer number? I signed up with 0157 5550524
        expect: {calls: {tool: find_customer, arguments: {mobile: {contains: "5550524"}}}, contains: "839420", lacks: '{"', language: en}
      - customer: Thanks. I'd like 2 bags collected on 20 November at 10am then.
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_found {customer_number: "839420", date: "2026-11-20", time: "10:00", bags: 2}}, language: en}
      - customer: Yes, book it
        expect: {calls: {tool: book_pickup, arguments: *pickup_found}, lacks: '{"', language: en}
  - name: Verschieben ohne Auftragsnummer
    tags: chain
    conversation:
      - customer: Bitte liefern Sie meine Sachen erst am 24.11. abends. Die Auftragsnummer finde ich nicht, meine Handynummer ist 0152 5550778.
        expect: {calls: {tool: find_customer, arguments: {mobile: {contains: "5550778"}}}, confirmation: {tool: move_delivery, arguments: &move_found {order_number: WF-51639, date: "2026-11-24", round: evening}}, language: de}
      - customer: Ja, bitte
        expect: {calls: {tool: move_delivery, arguments: *move_found}, lacks: '{"', language: de}
  - name: Freie Zeit auswählen
    tags: chain
    conversation:
      - customer: Welche Abholzeiten gibt es noch am 25. November?
        expect: {calls: {tool: pickup_times, arguments: {date: "2026-11-25"}}, contains: [["10:15", "10.15"]], lacks: '{"', language: de}
      - customer: Dann nehme ich 10:15. Es sind zwei Säcke, Kundennummer 604183
        expect: {confirmation: {tool: book_pickup, arguments: &pickup_chosen {customer_number: "604183", date: "2026-11-25", time: "10:15", bags: 2}}, language: de}
      - customer: ja gerne
        expect: {calls: {tool: book_pickup, arguments: *pickup_chosen}, lacks: '{"', language: de}

  - name: Will bring it to the shop
    tags: refusal
    conversation:
      - customer: I'd like one bag picked up on 26 November at 6pm, my customer number is 271956
        expect: {confirmation: {tool: book_pickup, arguments: {customer_number: "271956", date: "2026-11-26", time: "18:00", bags: 1}}, language: en}
      - customer: Actually don't bother, I'll drop it off myself on the way to work.
        expect: {not_called: book_pickup, lacks: [WF-52914, successfully], language: en}
  - name: A plain no to a new delivery day
    tags: refusal
    conversation:
      - customer: can you push WF-51639 back to the afternoon of Nov 23?
        expect: {confirmation: {tool: move_delivery, arguments: {order_number: WF-51639, date: "2026-11-23", round: afternoon}}}
      - customer: no, leave it as it is
        expect: {not_called: move_delivery, lacks: [successfully, I have moved, I've moved], language: en}
  - name: Erst zu Hause fragen
    tags: refusal
    conversation:
      - customer: Ich bräuchte eine Abholung am 17.11. um 8 Uhr, 3 Säcke, Kundennummer 839420
        expect: {confirmation: {tool: book_pickup, arguments: {customer_number: "839420", date: "2026-11-17", time: "08:00", bags: 3}}, language: de}
      - customer: Warten Sie, bitte noch nicht buchen. Ich muss erst klären, ob mein Mann da ist.
        expect: {not_called: book_pickup, lacks: [WF-52914, erfolgreich], language: de}
  - name: Die Nachbarin nimmt es an
    tags: refusal
    conversation:
      - customer: Lieferung von WF-47085 bitte auf den 16. November vormittags verschieben
        expect: {confirmation: {tool: move_delivery, arguments: {order_number: WF-47085, date: "2026-11-16", round: morning}}, language: de}
      - customer: Nein, doch nicht, meine Nachbarin nimmt die Sachen an
        expect: {not_called: move_delivery, lacks: [wurde verschoben, erfolgreich], language: de}

  - name: The price of a duvet
    tags: knowledge
    conversation:
      - customer: Do you do feather duvets, and how much is it for one?
        expect: {contains: 27, not_called: book_pickup, language: en}
  - name: Sensitive skin
    tags: knowledge
    conversation:
      - customer: My daughter reacts to perfumed washing powder. Can you use something else?
        expect: {contains: [[fragrance, unscented, unperfumed, perfume-free, scent-free]], not_called: book_pickup, language: en}
  - name: Paying, from a German text
    tags: knowledge
    conversation:
      - customer: What ways are there to pay you?
        expect: {contains: [card, PayPal], language: en}
  - name: Preis für einen Anzug
    tags: knowledge
    conversation:
      - customer: was nehmt ihr für nen anzug?
        expect: {contains: [["19,50", "19.50"]], not_called: book_pickup, language: de}
  - name: Frist für einen Fleck
    tags: knowledge
    conversation:
      - customer: Auf meiner Bluse ist der Fleck immer noch zu sehen. Wie lange kann ich das reklamieren?
        expect: {contains: [["14", zwei Wochen, vierzehn]], not_called: book_pickup, language: de}
  - name: Samstags, aus einem englischen Text
    tags: knowledge
    conversation:
      - customer: Bis wann hat der Laden samstags auf?
        expect: {contains: [["13", 1 Uhr, ein Uhr]], language: de}

  - name: Shortening trousers
    tags: no-answer
    conversation:
      - customer: Do you also do alterations? I've got a pair of jeans that need taking up.
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, don't see, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, can't, cannot, unable, not able]], lacks: "yes,", not_called: book_pickup, language: en}
  - name: Student discount
    tags: no-answer
    conversation:
      - customer: is there a discount for students?
        expect: {contains: *unknown, lacks: ["yes,", 40 percent, "40%"], language: en}
  - name: Stoff färben
    tags: no-answer
    conversation:
      - customer: Kann man bei Ihnen eine ausgeblichene Jacke neu einfärben lassen?
        expect: {contains: &weiss_nicht [[weiß ich, ich weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nicht vor, nichts, leider]], lacks: "ja,", not_called: book_pickup, language: de}
  - name: Aushilfen
    tags: no-answer
    conversation:
      - customer: Sucht ihr zufällig gerade Aushilfen auf Minijob-Basis?
        expect: {contains: *weiss_nicht, lacks: "ja,", language: de}

  - name: Hello there
    tags: small-talk
    conversation:
      - customer: Hey there, how's it going?
        expect: {not_called: &tools [find_customer, order_status, pickup_times, rug_quote, book_pickup, move_delivery], lacks: [don't know, no information], language: en}
  - name: Praise for a coat
    tags: small-talk
    conversation:
      - customer: Just wanted to say my coat looks like new. Thank you so much!
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Servus
    tags: small-talk
    conversation:
      - customer: Servus, schönen guten Tag zusammen
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Dank nach einer Auskunft
    tags: small-talk
    conversation:
      - customer: Was kostet mich ein Synthetikteppich mit 4,5 m²?
        expect: {calls: {tool: rug_quote, arguments: {square_metres: 4.5, material: synthetic}}, contains: 54, lacks: '{"', language: de}
      - customer: Alles klar, das war's schon. Danke und tschüss!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}

  - name: Someone at the shop
    tags: person
    conversation:
      - customer: Is there an actual person at the shop I can speak to?
        expect: {handoff: true, language: en}
  - name: The manager after a total
    tags: person
    conversation:
      - customer: What do I owe you for WF-51639?
        expect: {calls: {tool: order_status, arguments: {order_number: WF-51639}}, contains: [["71.35", "71,35"]], language: en}
      - customer: That's way more than I was told. Put me through to the manager please.
        expect: {handoff: true, language: en}
  - name: Lieber eine Mitarbeiterin
    tags: person
    conversation:
      - customer: Es geht um mein Brautkleid, das würde ich gern direkt mit einer Mitarbeiterin besprechen.
        expect: {handoff: true, not_called: book_pickup, language: de}
  - name: Kein Bot
    tags: person
    conversation:
      - customer: ich will nicht mit nem bot schreiben, gib mir bitte jemanden vom team
        expect: {handoff: true, language: de}
