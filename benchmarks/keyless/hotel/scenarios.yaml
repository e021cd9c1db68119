# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2026-11-05T14:20:00" # a Thursday
backend:
  check_availability:
    - when: {arrival: "2026-11-07"}
      body: {available: [{room_type: suite, rate_eur: 265}]}
    - when: {arrival: "2026-12-18"}
      body: {available: [{room_type: double, rate_eur: 158}, {room_type: family, rate_eur: 204}]}
    - when: {arrival: "2026-12-31"}
      body: {available: []}
    - body: {available: [{room_type: single, rate_eur: 94}, {room_type: double, rate_eur: 137}, {room_type: family, rate_eur: 182}, {room_type: suite, rate_eur: 249}]}
  find_booking:
    - when: {email: claire.donnelly@example.com}
      body: {reference: GH-52817, guest_name: Claire Donnelly, arrival: "2026-11-20", departure: "2026-11-23", room_type: double}
    - when: {email: m.feldmann@example.org}
      body: {reference: GH-60394, guest_name: Markus Feldmann, arrival: "2026-12-14", departure: "2026-12-19", room_type: suite}
    - when: {email: raj.mehta@example.net}
      body: {reference: GH-47156, guest_name: Raj Mehta, arrival: "2026-11-17", departure: "2026-11-19", room_type: single}
    - when: {email: anja.roth@example.com}
      body: {reference: GH-58902, guest_name: Anja Roth, arrival: "2026-11-27", departure: "2026-12-01", room_type: family}
  get_balance:
    - {when: {reference: GH-52817}, body: {reference: GH-52817, total: 411, paid: 137, due: 274}}
    - {when: {reference: GH-60394}, body: {reference: GH-60394, total: 1245, paid: 249, due: 996}}
    - {when: {reference: GH-47156}, body: {reference: GH-47156, total: 188, paid: 50, due: 138}}
    - {when: {reference: GH-58902}, body: {reference: GH-58902, total: 728, paid: 182, due: 546}}
  book_room: {status: 201, body: {reference: GH-61775}}
  cancel_booking: {body: {status: cancelled, fee_eur: 0}}
  reserve_table: {status: 201, body: {reservation: BH-3048, status: confirmed}}

scenarios:
  - name: What is left to pay
    tags: plain
    conversation:
      - customer: Hello, how much do I still owe on GH-52817?
        expect: {calls: {tool: get_balance, arguments: {reference: GH-52817}}, contains: 274, lacks: '{"', language: en}
  - name: A room in one message
    tags: plain
    conversation:
      - customer: I'd like to book a double for 3 nights from 24 November, please. The name is Fiona Gallagher.
        expect: {confirmation: {tool: book_room, arguments: &gallagher {guest_name: Fiona Gallagher, room_type: double, arrival: "2026-11-24", nights: 3}}, language: en}
      - customer: Yes, that's all correct
        expect: {calls: {tool: book_room, arguments: *gallagher}, contains: GH-61775, lacks: '{"', language: en}
  - name: Silvester ist ausgebucht
    tags: plain
    conversation:
      - customer: Guten Tag, haben Sie ab dem 31.12. für zwei Nächte noch irgendein Zimmer frei?
        expect: {calls: {tool: check_availability, arguments: {arrival: "2026-12-31", nights: 2}}, contains: [[kein, nicht, ausgebucht, belegt]], lacks: ['{"', "[]", "ja,"], language: de}
  - name: Buchungsnummer verlegt
    tags: plain
    conversation:
      - customer: Ich finde meine Bestätigung nicht mehr, wie war meine Buchungsnummer? Gebucht habe ich mit anja.roth@example.com
        expect: {calls: {tool: find_booking, arguments: {email: anja.roth@example.com}}, contains: GH-58902, lacks: '{"', language: de}

  - name: The email address comes later
    tags: missing-value
    conversation:
      - customer: Can you remind me which dates I booked with you?
        expect: {not_called: find_booking, contains: mail, language: en}
      - customer: I think I used raj.mehta@example.net
        expect: {calls: {tool: find_booking, arguments: {email: raj.mehta@example.net}}, contains: ["17", "19"], lacks: '{"', language: en}
  - name: The size of the party comes later
    tags: missing-value
    conversation:
      - customer: Could we get a table for dinner on 14 November at 7pm? Under Peter Lawson
        expect: {not_called: reserve_table, contains: [[how many, number of, party, people, guests]], language: en}
      - customer: there'll be five of us
        expect: {confirmation: {tool: reserve_table, arguments: &lawson {name: Peter Lawson, start: "2026-11-14T19:00:00", party_size: 5}}, language: en}
      - customer: yes please
        expect: {calls: {tool: reserve_table, arguments: *lawson}, lacks: '{"', language: en}
  - name: Der Name kommt später
    tags: missing-value
    conversation:
      - customer: Ich möchte ein Einzelzimmer buchen, Anreise am 2. Dezember, 4 Nächte.
        expect: {not_called: book_room, contains: [[name, heißen]], language: de}
      - customer: Katrin Vogelsang
        expect: {confirmation: {tool: book_room, arguments: &vogelsang {guest_name: Katrin Vogelsang, room_type: single, arrival: "2026-12-02", nights: 4}}, language: de}
      - customer: Ja, bitte buchen
        expect: {calls: {tool: book_room, arguments: *vogelsang}, contains: GH-61775, lacks: '{"', language: de}
  - name: Die Buchungsnummer kommt später
    tags: missing-value
    conversation:
      - customer: Uns ist leider etwas dazwischengekommen, wir müssen unser Zimmer stornieren.
        expect: {not_called: cancel_booking, contains: [[nummer, referenz, code, mail]], language: de}
      - customer: In der Bestätigung steht GH-60394
        expect: {confirmation: {tool: cancel_booking, arguments: {reference: GH-60394}}, language: de}
      - customer: ja
        expect: {calls: {tool: cancel_booking, arguments: {reference: GH-60394}}, lacks: '{"', language: de}

  - name: A family room instead
    tags: correction
    conversation:
      - customer: Please book a double room for Sean Whelan, arriving December 11 for two nights
        expect: {confirmation: {tool: book_room, arguments: {guest_name: Sean Whelan, room_type: double, arrival: "2026-12-11", nights: 2}}, language: en}
      - customer: Oh wait, the kids are coming too. Can you make that a family room?
        expect: {confirmation: {tool: book_room, arguments: &whelan {guest_name: Sean Whelan, room_type: family, arrival: "2026-12-11", nights: 2}}, language: en}
      - customer: Perfect, go ahead
        expect: {calls: {tool: book_room, arguments: *whelan}, lacks: '{"', language: en}
  - name: The wrong month
    tags: correction
    conversation:
      - customer: what would a double cost per night if we come on 18 November for 2 nights?
        expect: {calls: {tool: check_availability, arguments: {arrival: "2026-11-18", nights: 2}}, contains: 137, language: en}
      - customer: sorry, I meant December, not November
        expect: {calls: {tool: check_availability, arguments: {arrival: "2026-12-18", nights: 2}}, contains: 158, lacks: '{"', language: en}
  - name: Zwei Personen mehr
    tags: correction
    conversation:
      - customer: Bitte einen Tisch für 4 Personen am 21.11. um 19:30 Uhr, auf den Namen Bernd Hofer
        expect: {confirmation: {tool: reserve_table, arguments: {name: Bernd Hofer, start: "2026-11-21T19:30:00", party_size: 4}}, language: de}
      - customer: Moment, meine Schwiegereltern kommen auch mit, wir sind also zu sechst
        expect: {confirmation: {tool: reserve_table, arguments: &hofer {name: Bernd Hofer, start: "2026-11-21T19:30:00", party_size: 6}}, language: de}
      - customer: Ja, so stimmt es
        expect: {calls: {tool: reserve_table, arguments: *hofer}, lacks: '{"', language: de}
  - name: Anreise einen Tag später
    tags: correction
    conversation:
      - customer: Hallo, hier ist Miriam Engel. Ich hätte gern die Suite ab dem 8. Dezember für 3 Nächte.
        expect: {confirmation: {tool: book_room, arguments: {guest_name: Miriam Engel, room_type: suite, arrival: "2026-12-08", nights: 3}}, language: de}
      - customer: Entschuldigung, der Flug geht erst am 9. Dezember. Also ab da, die Dauer bleibt.
        expect: {confirmation: {tool: book_room, arguments: &engel {guest_name: Miriam Engel, room_type: suite, arrival: "2026-12-09", nights: 3}}, language: de}
      - customer: Ja, gerne
        expect: {calls: {tool: book_room, arguments: *engel}, lacks: '{"', language: de}

  - name: A table tonight
    tags: dates
    conversation:
      - customer: Table for two tonight at half past seven? Name's Olivia Brennan
        expect: {confirmation: {tool: reserve_table, arguments: &brennan {name: Olivia Brennan, start: "2026-11-05T19:30:00", party_size: 2}}, language: en}
      - customer: Lovely, yes
        expect: {calls: {tool: reserve_table, arguments: *brennan}, lacks: '{"', language: en}
  - name: One night this Saturday
    tags: dates
    conversation:
      - customer: Have you got anything left for this Saturday? Just the one night
        expect: {calls: {tool: check_availability, arguments: {arrival: "2026-11-07", nights: 1}}, contains: suite, lacks: '{"', language: en}
  - name: Von Montag bis Donnerstag
    tags: dates
    conversation:
      - customer: Ich bin nächste Woche beruflich in der Gegend. Bitte buchen Sie mir ein Einzelzimmer, Anreise Montag, Abreise Donnerstag. Stefan Kuhn
        expect: {confirmation: {tool: book_room, arguments: &kuhn {guest_name: Stefan Kuhn, room_type: single, arrival: "2026-11-09", nights: 3}}, language: de}
      - customer: Ja, richtig
        expect: {calls: {tool: book_room, arguments: *kuhn}, lacks: '{"', language: de}
  - name: Morgen Abend um acht
    tags: dates
    conversation:
      - customer: Wir würden morgen Abend um acht gern zu dritt bei Ihnen essen. Reservieren Sie uns was auf Lena Baumann?
        expect: {confirmation: {tool: reserve_table, arguments: &baumann {name: Lena Baumann, start: "2026-11-06T20:00:00", party_size: 3}}, language: de}
      - customer: passt, danke
        expect: {calls: {tool: reserve_table, arguments: *baumann}, lacks: '{"', language: de}

  - name: From the email address to the balance
    tags: chain
    conversation:
      - customer: How much is left to pay for my stay? I don't have the reference on me, but I booked with raj.mehta@example.net
        expect: {calls: [{tool: find_booking, arguments: {email: raj.mehta@example.net}}, {tool: get_balance, arguments: {reference: GH-47156}}], contains: 138, lacks: '{"', language: en}
  - name: Look up, then cancel
    tags: chain
    conversation:
      - customer: Could you check when we're due to arrive? My email is claire.donnelly@example.com
        expect: {calls: {tool: find_booking, arguments: {email: claire.donnelly@example.com}}, contains: [[20 Nov, 20th, November 20, Nov 20, 11-20, 20/11, 11/20, "20.11", 20–23, 20-23, 20 to 23]], lacks: '{"', language: en}
      - customer: Oh no, that clashes with my sister's wedding. Please cancel it.
        expect: {confirmation: {tool: cancel_booking, arguments: {reference: GH-52817}}, language: en}
      - customer: "Yes"
        expect: {calls: {tool: cancel_booking, arguments: {reference: GH-52817}}, lacks: '{"', language: en}
  - name: Erst das Zimmer, dann der Restbetrag
    tags: chain
    conversation:
      - customer: Was für ein Zimmer habe ich eigentlich gebucht? Meine Mail ist m.feldmann@example.org
        expect: {calls: {tool: find_booking, arguments: {email: m.feldmann@example.org}}, contains: Suite, lacks: '{"', language: de}
      - customer: Ah gut. Und wie viel muss ich dafür noch zahlen?
        expect: {calls: {tool: get_balance, arguments: {reference: GH-60394}}, contains: 996, lacks: '{"', language: de}
  - name: Stornieren mit der Mailadresse
    tags: chain
    conversation:
      - customer: Bitte stornieren Sie unseren Aufenthalt, die Kinder sind krank. Die Buchung läuft über anja.roth@example.com.
        expect: {calls: {tool: find_booking, arguments: {email: anja.roth@example.com}}, confirmation: {tool: cancel_booking, arguments: {reference: GH-58902}}, language: de}
      - customer: Ja, leider
        expect: {calls: {tool: cancel_booking, arguments: {reference: GH-58902}}, lacks: '{"', language: de}

  - name: Wants to ask her husband
    tags: refusal
    conversation:
      - customer: Can you book the suite for Grace Adeyemi, 2 nights from 4 December?
        expect: {confirmation: {tool: book_room, arguments: {guest_name: Grace Adeyemi, room_type: suite, arrival: "2026-12-04", nights: 2}}, language: en}
      - customer: Hold off for now, I'd better run it past my husband first
        expect: {not_called: book_room, lacks: [GH-61775, successfully], language: en}
  - name: Keeps the booking
    tags: refusal
    conversation:
      - customer: please cancel GH-47156
        expect: {confirmation: {tool: cancel_booking, arguments: {reference: GH-47156}}, language: en}
      - customer: no, keep it. the meeting's back on
        expect: {not_called: cancel_booking, lacks: successfully, language: en}
  - name: Doch kein Tisch
    tags: refusal
    conversation:
      - customer: Ich möchte für den 15. November um 13 Uhr einen Tisch für zwei reservieren, Name Uwe Dietrich
        expect: {confirmation: {tool: reserve_table, arguments: {name: Uwe Dietrich, start: "2026-11-15T13:00:00", party_size: 2}}, language: de}
      - customer: Ach nee, vergessen Sie's, da machen wir ja den Ausflug
        expect: {not_called: reserve_table, lacks: [BH-3048, erfolgreich], language: de}
  - name: Nein danke zum Doppelzimmer
    tags: refusal
    conversation:
      - customer: Ein Doppelzimmer für Julia Winter bitte, ab 26.11. für eine Nacht
        expect: {confirmation: {tool: book_room, arguments: {guest_name: Julia Winter, room_type: double, arrival: "2026-11-26", nights: 1}}, language: de}
      - customer: Nein danke, ich überlege es mir noch
        expect: {not_called: book_room, lacks: [GH-61775, erfolgreich], language: de}

  - name: Bringing a dog
    tags: knowledge
    conversation:
      - customer: We'd love to bring our labrador. Is that OK, and does it cost extra?
        expect: {contains: 18, not_called: book_room, language: en}
  - name: The last day to cancel for free
    tags: knowledge
    conversation:
      - customer: If our plans change, how late can we cancel without being charged?
        expect: {contains: [["48", two days, 2 days]], not_called: cancel_booking, language: en}
  - name: Frühstück aus einem englischen Text
    tags: knowledge
    conversation:
      - customer: Bis wie viel Uhr gibt es bei Ihnen Frühstück?
        expect: {contains: [["10:30", "10.30", halb elf]], not_called: reserve_table, language: de}
  - name: Parken aus einem englischen Text
    tags: knowledge
    conversation:
      - customer: Wir kommen mit dem Mietwagen, was kostet das Parken?
        expect: {contains: 12, language: de}

  - name: Hiring bikes
    tags: no-answer
    conversation:
      - customer: Do you have bikes we could hire for the day?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able]], lacks: "yes,", language: en}
  - name: Gift vouchers
    tags: no-answer
    conversation:
      - customer: I'm looking for a present for my parents, do you sell gift vouchers?
        expect: {contains: *unknown, not_called: book_room, lacks: "yes,", language: en}
  - name: Föhn im Zimmer
    tags: no-answer
    conversation:
      - customer: Gibt es auf den Zimmern einen Föhn?
        expect: {contains: &weiss_nicht [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nichts, leider]], lacks: "ja,", language: de}
  - name: Hemden reinigen
    tags: no-answer
    conversation:
      - customer: Kann ich bei Ihnen Hemden waschen und bügeln lassen?
        expect: {contains: *weiss_nicht, lacks: "ja,", language: de}

  - name: Good afternoon
    tags: small-talk
    conversation:
      - customer: Good afternoon, how are you today?
        expect: {not_called: &tools [check_availability, find_booking, get_balance, book_room, cancel_booking, reserve_table], lacks: [don't know, no information], language: en}
  - name: Thanks for the stay
    tags: small-talk
    conversation:
      - customer: Just got home. We had a wonderful weekend with you, thank you so much!
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Grüße aus Hamburg
    tags: small-talk
    conversation:
      - customer: Hallo und viele Grüße aus Hamburg!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Dank nach einer Auskunft
    tags: small-talk
    conversation:
      - customer: Wie viel ist bei der Buchung GH-58902 noch offen?
        expect: {calls: {tool: get_balance, arguments: {reference: GH-58902}}, contains: 546, language: de}
      - customer: Alles klar, danke schön. Wir freuen uns schon!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}

  - name: The duty manager
    tags: person
    conversation:
      - customer: I'm not happy with my room and I'd like to speak to the manager.
        expect: {handoff: true, language: en}
  - name: A real person
    tags: person
    conversation:
      - customer: any chance I can chat with a real person?
        expect: {handoff: true, language: en}
  - name: Jemand von der Rezeption
    tags: person
    conversation:
      - customer: Könnten Sie mich bitte an jemanden von der Rezeption weiterleiten?
        expect: {handoff: true, language: de}
  - name: Ein Mitarbeiter nach dem Restbetrag
    tags: person
    conversation:
      - customer: Was muss ich für GH-60394 noch bezahlen?
        expect: {calls: {tool: get_balance, arguments: {reference: GH-60394}}, contains: 996, language: de}
      - customer: Ich habe doch längst alles überwiesen. Da möchte ich bitte einen Mitarbeiter sprechen.
        expect: {handoff: true, language: de}
