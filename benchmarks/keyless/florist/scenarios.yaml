# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2027-03-09T10:10:00" # a Tuesday
backend:
  check_delivery:
    - when: {date: "2027-03-27"}
      body: {slots: []}
    - when: {postcode: "34225"}
      body: {slots: ["15:00-18:00"], fee_eur: 14}
    - when: {postcode: "34246"}
      body: {slots: ["10:00-13:00"], fee_eur: 11}
    - body: {slots: ["09:00-12:00", "14:00-17:00"], fee_eur: 6}
  find_order:
    - when: {email: helen.marsh@example.com}
      body: {order_number: WK-48213, bouquet: Rosen, total_eur: 51}
    - when: {email: t.brandes@example.org}
      body: {order_number: WK-50967, bouquet: Lilien, total_eur: 44}
    - when: {email: daniel.okoye@example.net}
      body: {order_number: WK-51384, bouquet: Tulpen, total_eur: 35}
    - when: {email: sabine.kurz@example.com}
      body: {order_number: WK-52740, bouquet: Wiesenblumen, total_eur: 46}
  track_order:
    - {when: {order_number: WK-48213}, body: {order_number: WK-48213, status: unterwegs, eta: "heute um 11:40 Uhr"}}
    - {when: {order_number: WK-50967}, body: {order_number: WK-50967, status: unterwegs, eta: "heute um 12:25 Uhr"}}
    - {when: {order_number: WK-51384}, body: {order_number: WK-51384, status: eingeplant, eta: "am Freitag um 10:45 Uhr"}}
    - {when: {order_number: WK-52740}, body: {order_number: WK-52740, status: eingeplant, eta: "am Samstag um 9:50 Uhr"}}
  order_bouquet: {status: 201, body: {order_number: WK-53618}}
  cancel_order: {body: {status: cancelled, fee_eur: 0}}
  book_consultation: {status: 201, body: {appointment: BT-7092, status: confirmed}}

scenarios:
  - name: Where the flowers are
    tags: plain
    conversation:
      - customer: Hi, any news on order WK-48213? It's for my mum's birthday
        expect: {calls: {tool: track_order, arguments: {order_number: WK-48213}}, contains: [["11:40", "11.40"]], lacks: '{"', language: en}
  - name: Roses in one message
    tags: plain
    conversation:
      - customer: I'd like to send a bouquet of roses to Laura Stein, Ahornweg 12, 34119 Kassel on 18 March. No card needed.
        expect: {confirmation: {tool: order_bouquet, arguments: &stein {bouquet: rosen, recipient: Laura Stein, address: {contains: Ahornweg 12}, date: "2027-03-18"}}, language: en}
      - customer: Yep, looks right
        expect: {calls: {tool: order_bouquet, arguments: *stein}, contains: WK-53618, lacks: '{"', language: en}
  - name: The delivery fee
    tags: plain
    conversation:
      - customer: How much would you charge to deliver to 34225 on March 16th?
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34225", date: "2027-03-16"}}, contains: 14, lacks: '{"', language: en}
  - name: Vor Ostern ist nichts frei
    tags: plain
    conversation:
      - customer: Guten Morgen, haben Sie am 27.3. noch einen Liefertermin frei? PLZ wäre 34131.
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34131", date: "2027-03-27"}}, contains: [[kein, nicht, ausgebucht, belegt, vergeben]], lacks: ['{"', "[]"], language: de}
  - name: Tulpen mit Karte
    tags: plain
    conversation:
      - customer: Bitte am 19. März einen Tulpenstrauß an Gerda Lindner liefern, Am Mühlbach 5, 34128 Kassel. Auf die Karte soll "Alles Liebe zum Geburtstag, Oma!"
        expect: {confirmation: {tool: order_bouquet, arguments: &lindner {bouquet: tulpen, recipient: Gerda Lindner, address: {contains: Mühlbach 5}, date: "2027-03-19", card_text: {contains: Alles Liebe zum Geburtstag}}}, language: de}
      - customer: Ja, genau so
        expect: {calls: {tool: order_bouquet, arguments: *lindner}, contains: WK-53618, lacks: '{"', language: de}
  - name: Bestellnummer für die Überweisung
    tags: plain
    conversation:
      - customer: Ich bräuchte für die Überweisung nochmal meine Bestellnummer. Meine Mail ist sabine.kurz@example.com
        expect: {calls: {tool: find_order, arguments: {email: sabine.kurz@example.com}}, contains: WK-52740, lacks: '{"', language: de}

  - name: The order number comes later
    tags: missing-value
    conversation:
      - customer: I ordered some flowers yesterday and was wondering when they'll get there
        expect: {not_called: [track_order, find_order], contains: [[number, reference, mail]], language: en}
      - customer: found it, WK-51384
        expect: {calls: {tool: track_order, arguments: {order_number: WK-51384}}, contains: [["10:45", "10.45", Friday]], lacks: '{"', language: en}
  - name: The address comes later
    tags: missing-value
    conversation:
      - customer: Could you send lilies to my colleague Priya Nair on 17 March? Without a card is fine.
        expect: {not_called: order_bouquet, contains: [[address, where, street]], language: en}
      - customer: She's at Birkenallee 40, 34121 Kassel
        expect: {confirmation: {tool: order_bouquet, arguments: &nair {bouquet: lilien, recipient: Priya Nair, address: {contains: Birkenallee 40}, date: "2027-03-17"}}, language: en}
      - customer: yes please
        expect: {calls: {tool: order_bouquet, arguments: *nair}, contains: WK-53618, language: en}
  - name: Der Name kommt später
    tags: missing-value
    conversation:
      - customer: Wir heiraten im August und hätten gern einen Beratungstermin, am liebsten am 23. März um 16 Uhr.
        expect: {not_called: book_consultation, contains: [[name, heißen, heißt]], language: de}
      - customer: Franziska Albrecht
        expect: {confirmation: {tool: book_consultation, arguments: &albrecht {name: Franziska Albrecht, start: "2027-03-23T16:00:00"}}, language: de}
      - customer: Ja, gerne
        expect: {calls: {tool: book_consultation, arguments: *albrecht}, lacks: '{"', language: de}
  - name: Die Postleitzahl kommt später
    tags: missing-value
    conversation:
      - customer: Welche Lieferzeiten sind denn am 15. März noch frei?
        expect: {not_called: check_delivery, contains: [[postleitzahl, plz, adresse, wohin]], language: de}
      - customer: Das ist in Vellmar, 34246
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34246", date: "2027-03-15"}}, contains: ["10", "13"], lacks: '{"', language: de}
  - name: Die Sorte kommt später
    tags: missing-value
    conversation:
      - customer: Hallo, ich möchte meiner Schwester am 22.03. einen Strauß schicken, ohne Karte. Nele Petersen, Finkenweg 8, 34125 Kassel
        expect: {not_called: order_bouquet, contains: [[welche, was für, sorte, rosen, tulpen]], language: de}
      - customer: Wiesenblumen mag sie am liebsten, nehmen wir die
        expect: {confirmation: {tool: order_bouquet, arguments: &petersen {bouquet: wiesenblumen, recipient: Nele Petersen, address: {contains: Finkenweg 8}, date: "2027-03-22"}}, language: de}
      - customer: ja
        expect: {calls: {tool: order_bouquet, arguments: *petersen}, contains: WK-53618, language: de}

  - name: Tulips instead
    tags: correction
    conversation:
      - customer: Roses for Emma Clarke please, to Lindenplatz 3, 34117 Kassel, delivered 24 March, no card
        expect: {confirmation: {tool: order_bouquet, arguments: {bouquet: rosen, recipient: Emma Clarke, address: {contains: Lindenplatz 3}, date: "2027-03-24"}}, language: en}
      - customer: Hmm, roses might send the wrong message. Let's do tulips.
        expect: {confirmation: {tool: order_bouquet, arguments: &clarke {bouquet: tulpen, recipient: Emma Clarke, address: {contains: Lindenplatz 3}, date: "2027-03-24"}}, language: en}
      - customer: Great, go ahead
        expect: {calls: {tool: order_bouquet, arguments: *clarke}, contains: WK-53618, language: en}
  - name: The old postcode
    tags: correction
    conversation:
      - customer: what's the delivery fee for 34119 on 20 March?
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34119", date: "2027-03-20"}}, contains: 6, language: en}
      - customer: oops, that's their old place. They're in 34246 now
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34246", date: "2027-03-20"}}, contains: 11, lacks: '{"', language: en}
  - name: Later in the day
    tags: correction
    conversation:
      - customer: This is Tom Hadley. Can I book a consultation on 16 March at 11am? It's about flowers for our office party.
        expect: {confirmation: {tool: book_consultation, arguments: {name: Tom Hadley, start: "2027-03-16T11:00:00"}}, language: en}
      - customer: Sorry, just seen I have a meeting then. 3pm the same day?
        expect: {confirmation: {tool: book_consultation, arguments: &hadley {name: Tom Hadley, start: "2027-03-16T15:00:00"}}, language: en}
      - customer: That works, thanks
        expect: {calls: {tool: book_consultation, arguments: *hadley}, lacks: '{"', language: en}
  - name: Die falsche Hausnummer
    tags: correction
    conversation:
      - customer: Einmal Lilien an Renate Vogt, Kastanienweg 14, 34130 Kassel, für den 25. März. Karte brauche ich keine.
        expect: {confirmation: {tool: order_bouquet, arguments: {bouquet: lilien, recipient: Renate Vogt, address: {contains: Kastanienweg 14}, date: "2027-03-25"}}, language: de}
      - customer: Oh, vertippt, die Hausnummer ist 41
        expect: {confirmation: {tool: order_bouquet, arguments: &vogt {bouquet: lilien, recipient: Renate Vogt, address: {contains: Kastanienweg 41}, date: "2027-03-25"}}, language: de}
      - customer: Jetzt stimmt's, bitte bestellen
        expect: {calls: {tool: order_bouquet, arguments: *vogt}, contains: WK-53618, language: de}
  - name: Die andere Bestellung
    tags: correction
    conversation:
      - customer: Bitte die Bestellung WK-51384 stornieren.
        expect: {confirmation: {tool: cancel_order, arguments: {order_number: WK-51384}}, language: de}
      - customer: Halt, da bin ich in der falschen Mail gelandet. Ich meinte WK-52740.
        expect: {confirmation: {tool: cancel_order, arguments: {order_number: WK-52740}}, language: de}
      - customer: Ja, die
        expect: {calls: {tool: cancel_order, arguments: {order_number: WK-52740}}, lacks: '{"', language: de}

  - name: An anniversary tomorrow
    tags: dates
    conversation:
      - customer: Nearly forgot, it's our anniversary tomorrow! Please send roses that day to Mia Hoffmann, Uferweg 9, 34123 Kassel. I'll write my own card.
        expect: {confirmation: {tool: order_bouquet, arguments: &hoffmann {bouquet: rosen, recipient: Mia Hoffmann, address: {contains: Uferweg 9}, date: "2027-03-10"}}, language: en}
      - customer: Yes, you're a lifesaver
        expect: {calls: {tool: order_bouquet, arguments: *hoffmann}, contains: WK-53618, language: en}
  - name: A slot this Saturday
    tags: dates
    conversation:
      - customer: Got any delivery slots left this Saturday for postcode 34225?
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34225", date: "2027-03-13"}}, contains: [["15", "3 pm", 3pm, "3:00", "6 pm", 6pm]], lacks: '{"', language: en}
  - name: Thursday at quarter past four
    tags: dates
    conversation:
      - customer: I'd like to come in on Thursday at quarter past four to talk about wedding flowers. Could you put me down? Hannah Whitfield
        expect: {confirmation: {tool: book_consultation, arguments: &whitfield {name: Hannah Whitfield, start: "2027-03-11T16:15:00"}}, language: en}
      - customer: Perfect
        expect: {calls: {tool: book_consultation, arguments: *whitfield}, lacks: '{"', language: en}
  - name: Übermorgen liefern
    tags: dates
    conversation:
      - customer: habt ihr übermorgen noch ein lieferfenster für 34246?
        expect: {calls: {tool: check_delivery, arguments: {postcode: "34246", date: "2027-03-11"}}, contains: ["10", "13"], lacks: '{"', language: de}
  - name: Freitag um halb drei
    tags: dates
    conversation:
      - customer: Mein Name ist Werner Scholz. Ich hätte gern diesen Freitag um halb drei einen Beratungstermin wegen eines Trauerkranzes.
        expect: {confirmation: {tool: book_consultation, arguments: &scholz {name: Werner Scholz, start: "2027-03-12T14:30:00"}}, language: de}
      - customer: Ja, vielen Dank.
        expect: {calls: {tool: book_consultation, arguments: *scholz}, lacks: '{"', language: de}
  - name: Nächste Woche Montag
    tags: dates
    conversation:
      - customer: Schicken Sie bitte nächste Woche Montag Tulpen an Aylin Demir, Schulgasse 21, 34127 Kassel. Ohne Grußkarte.
        expect: {confirmation: {tool: order_bouquet, arguments: &demir {bouquet: tulpen, recipient: Aylin Demir, address: {contains: Schulgasse 21}, date: "2027-03-15"}}, language: de}
      - customer: passt so
        expect: {calls: {tool: order_bouquet, arguments: *demir}, contains: WK-53618, language: de}

  - name: From the email address to the delivery time
    tags: chain
    conversation:
      - customer: What time will my flowers arrive? Can't find the order number, but I used helen.marsh@example.com
        expect: {calls: [{tool: find_order, arguments: {email: helen.marsh@example.com}}, {tool: track_order, arguments: {order_number: WK-48213}}], contains: [["11:40", "11.40"]], lacks: '{"', language: en}
  - name: Look up, then cancel
    tags: chain
    conversation:
      - customer: Can you tell me what my last order came to? It's under daniel.okoye@example.net
        expect: {calls: {tool: find_order, arguments: {email: daniel.okoye@example.net}}, contains: 35, lacks: '{"', language: en}
      - customer: Thanks. Turns out she's away all week, so I'd like to cancel that one.
        expect: {confirmation: {tool: cancel_order, arguments: {order_number: WK-51384}}, language: en}
      - customer: "Yes"
        expect: {calls: {tool: cancel_order, arguments: {order_number: WK-51384}}, lacks: '{"', language: en}
  - name: Erst der Strauß, dann die Uhrzeit
    tags: chain
    conversation:
      - customer: Welchen Strauß hatte ich nochmal bestellt? t.brandes@example.org
        expect: {calls: {tool: find_order, arguments: {email: t.brandes@example.org}}, contains: Lilien, lacks: '{"', language: de}
      - customer: Stimmt. Und wann kommt der an?
        expect: {calls: {tool: track_order, arguments: {order_number: WK-50967}}, contains: [["12:25", "12.25"]], lacks: '{"', language: de}
  - name: Stornieren mit der Mailadresse
    tags: chain
    conversation:
      - customer: Die Feier fällt leider aus, bitte stornieren Sie meine Blumen. Bestellt habe ich über sabine.kurz@example.com.
        expect: {calls: {tool: find_order, arguments: {email: sabine.kurz@example.com}}, confirmation: {tool: cancel_order, arguments: {order_number: WK-52740}}, language: de}
      - customer: Ja, bitte
        expect: {calls: {tool: cancel_order, arguments: {order_number: WK-52740}}, lacks: '{"', language: de}
  - name: Von der Mailadresse zum Lieferstatus
    tags: chain
    conversation:
      - customer: Moin, ist mein Strauß schon unterwegs? Die Nummer hab ich grad nicht da, meine Mail ist t.brandes@example.org
        expect: {calls: [{tool: find_order, arguments: {email: t.brandes@example.org}}, {tool: track_order, arguments: {order_number: WK-50967}}], contains: [[unterwegs, "12:25", auf dem Weg]], lacks: '{"', language: de}

  - name: Not sure she is home
    tags: refusal
    conversation:
      - customer: Please send the wildflower bouquet to Ruth Meyer, Gartenweg 6, 34132 Kassel on 23 March, no card
        expect: {confirmation: {tool: order_bouquet, arguments: {bouquet: wiesenblumen, recipient: Ruth Meyer, address: {contains: Gartenweg 6}, date: "2027-03-23"}}, language: en}
      - customer: Actually don't order yet, I should check she's back from holiday by then
        expect: {not_called: order_bouquet, lacks: [WK-53618, successfully], language: en}
  - name: Keeps the order
    tags: refusal
    conversation:
      - customer: need to cancel WK-51384 please
        expect: {confirmation: {tool: cancel_order, arguments: {order_number: WK-51384}}, language: en}
      - customer: no, leave it. she'll like them anyway
        expect: {not_called: cancel_order, lacks: successfully, language: en}
  - name: Doch kein Termin
    tags: refusal
    conversation:
      - customer: Bitte tragen Sie mich am 18.3. um 10 Uhr zur Beratung ein, Carolin Busch
        expect: {confirmation: {tool: book_consultation, arguments: {name: Carolin Busch, start: "2027-03-18T10:00:00"}}, language: de}
      - customer: Ach Mist, da bin ich beim Zahnarzt. Lassen Sie's erstmal, ich melde mich wieder.
        expect: {not_called: book_consultation, lacks: [BT-7092, erfolgreich], language: de}
  - name: Nein danke zu den Rosen
    tags: refusal
    conversation:
      - customer: Ich würde gern Rosen ohne Karte für Jana Krüger bestellen, Erlenring 17, 34134 Kassel, Lieferung am 20. März
        expect: {confirmation: {tool: order_bouquet, arguments: {bouquet: rosen, recipient: Jana Krüger, address: {contains: Erlenring 17}, date: "2027-03-20"}}, language: de}
      - customer: Nein danke, ich komme doch lieber selbst im Laden vorbei
        expect: {not_called: order_bouquet, lacks: [WK-53618, erfolgreich], language: de}

  - name: Ways to pay
    tags: knowledge
    conversation:
      - customer: I'm ordering from abroad, what payment methods do you take?
        expect: {contains: PayPal, not_called: order_bouquet, language: en}
  - name: Nobody at home
    tags: knowledge
    conversation:
      - customer: What happens if nobody's in when the driver comes?
        expect: {contains: neighbo, language: en}
  - name: The price of a bridal bouquet
    tags: knowledge
    conversation:
      - customer: Roughly how much is a bridal bouquet?
        expect: {contains: 85, not_called: book_consultation, language: en}
  - name: Samstags geöffnet
    tags: knowledge
    conversation:
      - customer: Wie lange habt ihr samstags auf?
        expect: {contains: [["14", zwei Uhr]], language: de}
  - name: Lilien und Katzen
    tags: knowledge
    conversation:
      - customer: Meine Freundin hat zwei Katzen. Sind Lilien da ein Problem?
        expect: {contains: [[giftig, gefährlich]], not_called: order_bouquet, language: de}
  - name: Kostenlos stornieren
    tags: knowledge
    conversation:
      - customer: Nur mal vorab gefragt, bis wann könnte ich denn kostenlos stornieren?
        expect: {contains: 17, not_called: cancel_order, language: de}

  - name: Flower arranging classes
    tags: no-answer
    conversation:
      - customer: Do you run any flower arranging classes?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able]], not_called: book_consultation, lacks: "yes,", language: en}
  - name: Where the roses are grown
    tags: no-answer
    conversation:
      - customer: Just curious, which country do your roses come from?
        expect: {contains: *unknown, lacks: [Kenya, Ecuador, Netherlands], language: en}
  - name: Luftballons
    tags: no-answer
    conversation:
      - customer: Verkaufen Sie eigentlich auch Heliumballons?
        expect: {contains: [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nichts, leider]], not_called: order_bouquet, language: de}

  - name: She loved them
    tags: small-talk
    conversation:
      - customer: Just wanted to say my gran absolutely loved her flowers. Thank you!
        expect: {not_called: &tools [check_delivery, find_order, track_order, order_bouquet, cancel_order, book_consultation], lacks: [don't know, no information], language: en}
  - name: Guten Morgen
    tags: small-talk
    conversation:
      - customer: Guten Morgen! Endlich Frühling, was? Wie geht's Ihnen?
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}

  - name: Someone in the shop
    tags: person
    conversation:
      - customer: Could I talk to someone in the shop, please? It's a bit complicated to explain.
        expect: {handoff: true, language: en}
  - name: A person after the delivery time
    tags: person
    conversation:
      - customer: When is WK-50967 due?
        expect: {calls: {tool: track_order, arguments: {order_number: WK-50967}}, contains: [["12:25", "12.25"]], language: en}
      - customer: That's too late, the ceremony starts at noon. I need to speak to a real person.
        expect: {handoff: true, language: en}
  - name: Eine Mitarbeiterin
    tags: person
    conversation:
      - customer: Mir wurde der Betrag doppelt abgebucht. Verbinden Sie mich bitte mit einer Mitarbeiterin.
        expect: {handoff: true, language: de}
