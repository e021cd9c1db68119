# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2027-04-13T10:10:00" # a Tuesday
backend:
  check_rentals:
    - when: {first_day: "2027-04-17"}
      body: {available: [{bike_type: tandem, price_per_day_eur: 43}]}
    - when: {first_day: "2027-05-15"}
      body: {available: []}
    - when: {first_day: "2027-07-12"}
      body: {available: [{bike_type: city, price_per_day_eur: 21}, {bike_type: e-bike, price_per_day_eur: 47}]}
    - body: {available: [{bike_type: city, price_per_day_eur: 16}, {bike_type: mountain, price_per_day_eur: 29}, {bike_type: e-bike, price_per_day_eur: 38}, {bike_type: cargo, price_per_day_eur: 52}, {bike_type: tandem, price_per_day_eur: 43}]}
  find_orders:
    - when: {email: tom.ashworth@example.com}
      body: {customer: Tom Ashworth, repairs: [{ticket: WS-4821, bike: green touring bike}], rentals: []}
    - when: {email: nadia.karim@example.net}
      body: {customer: Nadia Karim, repairs: [{ticket: WS-5307, bike: black folding bike}], rentals: []}
    - when: {email: h.brandl@example.org}
      body: {customer: Helga Brandl, repairs: [{ticket: WS-3962, bike: silver e-bike}], rentals: []}
    - when: {email: jonas.wittke@example.com}
      body: {customer: Jonas Wittke, repairs: [{ticket: WS-6145, bike: red road bike}], rentals: []}
    - when: {email: becky.lowe@example.org}
      body: {customer: Becky Lowe, repairs: [], rentals: [{rental_number: LR-72904, bike_type: e-bike, first_day: "2027-04-23", last_day: "2027-04-25"}]}
    - when: {email: d.okafor@example.com}
      body: {customer: Daniel Okafor, repairs: [], rentals: [{rental_number: LR-68351, bike_type: tandem, first_day: "2027-05-08", last_day: "2027-05-09"}]}
    - when: {email: selin.aydin@example.net}
      body: {customer: Selin Aydin, repairs: [], rentals: [{rental_number: LR-80526, bike_type: cargo, first_day: "2027-04-29", last_day: "2027-04-30"}]}
    - body: {repairs: [], rentals: []}
  repair_status:
    - {when: {ticket: WS-4821}, body: {ticket: WS-4821, stage: finished, collect_from: "2027-04-12", cost: 86}}
    - {when: {ticket: WS-5307}, body: {ticket: WS-5307, stage: waiting for a part, collect_from: "2027-04-22", cost: 134}}
    - {when: {ticket: WS-3962}, body: {ticket: WS-3962, stage: in progress, collect_from: "2027-04-16", cost: 217}}
    - {when: {ticket: WS-6145}, body: {ticket: WS-6145, stage: finished, collect_from: "2027-04-13", cost: 58}}
    - {when: {ticket: WS-6154}, body: {ticket: WS-6154, stage: in progress, collect_from: "2027-04-19", cost: 163}}
  book_workshop: {status: 201, body: {appointment: TM-2749, status: confirmed}}
  rent_bike: {status: 201, body: {rental_number: LR-91438}}
  cancel_rental: {body: {status: cancelled, fee_eur: 0}}

scenarios:
  - name: The bill for a repair
    tags: plain
    conversation:
      - customer: Morning! My slip says WS-4821. Is the bike done, and what's it going to set me back?
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-4821}}, contains: 86, lacks: '{"', language: en}
  - name: A mountain bike in one message
    tags: plain
    conversation:
      - customer: Hi, this is Callum Reid. I'd like to hire a mountain bike for four days starting 3 May.
        expect: {confirmation: {tool: rent_bike, arguments: &reid {customer_name: Callum Reid, bike_type: mountain, first_day: "2027-05-03", days: 4}}, language: en}
      - customer: Yep, looks right
        expect: {calls: {tool: rent_bike, arguments: *reid}, contains: LR-91438, lacks: '{"', language: en}
  - name: Cancelling with the number
    tags: plain
    conversation:
      - customer: I've sprained my wrist so I won't be riding for a while. Could you cancel rental LR-72904 for me?
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-72904}}, language: en}
      - customer: Yes please
        expect: {calls: {tool: cancel_rental, arguments: {rental_number: LR-72904}}, lacks: '{"', language: en}
  - name: An Pfingsten ist alles verliehen
    tags: plain
    conversation:
      - customer: Servus, sind ab dem 15. Mai für drei Tage noch Leihräder zu haben? Egal welche.
        expect: {calls: {tool: check_rentals, arguments: {first_day: "2027-05-15", days: 3}}, contains: [[kein, nicht, ausgebucht, vergeben, verliehen]], lacks: ['{"', "[]"], language: de}
  - name: Inspektion in einer Nachricht
    tags: plain
    conversation:
      - customer: Guten Tag, mein Rad stand den ganzen Winter im Keller. Ich hätte gern einen Termin zur Inspektion am 22.04. um 9 Uhr. Viele Grüße, Renate Pohl
        expect: {confirmation: {tool: book_workshop, arguments: &pohl {name: Renate Pohl, job: inspection, start: "2027-04-22T09:00:00"}}, language: de}
      - customer: Ja, einverstanden
        expect: {calls: {tool: book_workshop, arguments: *pohl}, lacks: '{"', language: de}
  - name: Mietnummer gesucht
    tags: plain
    conversation:
      - customer: Unter welcher Nummer läuft eigentlich meine Reservierung? Mailadresse ist selin.aydin@example.net
        expect: {calls: {tool: find_orders, arguments: {email: selin.aydin@example.net}}, contains: LR-80526, lacks: '{"', language: de}

  - name: The ticket number comes later
    tags: missing-value
    conversation:
      - customer: I left my bike with you last week, any news on it?
        expect: {not_called: [repair_status, find_orders], contains: [[ticket, number, mail]], language: en}
      - customer: found the slip, it's WS-5307
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-5307}}, contains: [[part, "22"]], lacks: '{"', language: en}
  - name: The length of the rental comes later
    tags: missing-value
    conversation:
      - customer: Can I reserve an e-bike from April 26? It's for Priya Nair.
        expect: {not_called: rent_bike, contains: [[how many, how long, days, until, duration]], language: en}
      - customer: Five days should do it
        expect: {confirmation: {tool: rent_bike, arguments: &nair {customer_name: Priya Nair, bike_type: e-bike, first_day: "2027-04-26", days: 5}}, language: en}
      - customer: Great, book it
        expect: {calls: {tool: rent_bike, arguments: *nair}, contains: LR-91438, lacks: '{"', language: en}
  - name: The name comes later
    tags: missing-value
    conversation:
      - customer: My gears keep slipping on hills. Could you book me in to get them looked at on 20 April at 11am?
        expect: {not_called: book_workshop, contains: name, language: en}
      - customer: Sure, it's Martin Oakley
        expect: {confirmation: {tool: book_workshop, arguments: &oakley {name: Martin Oakley, job: gears, start: "2027-04-20T11:00:00"}}, language: en}
      - customer: That's right, thanks
        expect: {calls: {tool: book_workshop, arguments: *oakley}, lacks: '{"', language: en}
  - name: Die Uhrzeit kommt später
    tags: missing-value
    conversation:
      - customer: Hallo, Florian Seidel hier. Meine Bremsen quietschen furchtbar, ich bräuchte dafür am 21. April einen Termin.
        expect: {not_called: book_workshop, contains: [[uhr, wann, zeit]], language: de}
      - customer: Am liebsten nach der Arbeit, 17:15
        expect: {confirmation: {tool: book_workshop, arguments: &seidel {name: Florian Seidel, job: brakes, start: "2027-04-21T17:15:00"}}, language: de}
      - customer: Ja, passt
        expect: {calls: {tool: book_workshop, arguments: *seidel}, lacks: '{"', language: de}
  - name: Der Radtyp kommt später
    tags: missing-value
    conversation:
      - customer: Ich würde gern ab dem 10. Mai für 2 Tage ein Rad reservieren, auf Carola Menzel.
        expect: {not_called: rent_bike, contains: [[welche, was für, typ, tandem]], language: de}
      - customer: Ein ganz normales Cityrad reicht mir
        expect: {confirmation: {tool: rent_bike, arguments: &menzel {customer_name: Carola Menzel, bike_type: city, first_day: "2027-05-10", days: 2}}, language: de}
      - customer: Ja, bitte reservieren
        expect: {calls: {tool: rent_bike, arguments: *menzel}, contains: LR-91438, lacks: '{"', language: de}
  - name: Die Mietnummer kommt später
    tags: missing-value
    conversation:
      - customer: unser ausflug fällt ins wasser, ich muss das leihrad leider wieder abbestellen
        expect: {not_called: cancel_rental, contains: [[nummer, mail]], language: de}
      - customer: das müsste die LR-80526 sein
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-80526}}, language: de}
      - customer: ja genau
        expect: {calls: {tool: cancel_rental, arguments: {rental_number: LR-80526}}, lacks: '{"', language: de}

  - name: An e-bike after all
    tags: correction
    conversation:
      - customer: One city bike please, 11 May for 3 days, under Joanne Pritchard
        expect: {confirmation: {tool: rent_bike, arguments: {customer_name: Joanne Pritchard, bike_type: city, first_day: "2027-05-11", days: 3}}, language: en}
      - customer: Hmm, I've just seen how hilly it is round there. Better make it an e-bike.
        expect: {confirmation: {tool: rent_bike, arguments: &pritchard {customer_name: Joanne Pritchard, bike_type: e-bike, first_day: "2027-05-11", days: 3}}, language: en}
      - customer: Yes, go for it
        expect: {calls: {tool: rent_bike, arguments: *pritchard}, contains: LR-91438, lacks: '{"', language: en}
  - name: The afternoon suits better
    tags: correction
    conversation:
      - customer: I need an appointment to get my lights fixed. 27 April at 9:30am if you can. Ian Forsyth
        expect: {confirmation: {tool: book_workshop, arguments: {name: Ian Forsyth, job: lights, start: "2027-04-27T09:30:00"}}, language: en}
      - customer: Ah, I've got the dentist that morning. Same day but 3pm?
        expect: {confirmation: {tool: book_workshop, arguments: &forsyth {name: Ian Forsyth, job: lights, start: "2027-04-27T15:00:00"}}, language: en}
      - customer: That works, yes
        expect: {calls: {tool: book_workshop, arguments: *forsyth}, lacks: '{"', language: en}
  - name: July, not June
    tags: correction
    conversation:
      - customer: What's the daily price for an e-bike if I take it for 6 days from June 12?
        expect: {calls: {tool: check_rentals, arguments: {first_day: "2027-06-12", days: 6}}, contains: 38, lacks: '{"', language: en}
      - customer: oops, our trip's in July. same day of the month
        expect: {calls: {tool: check_rentals, arguments: {first_day: "2027-07-12", days: 6}}, contains: 47, lacks: '{"', language: en}
  - name: Zahlendreher im Auftrag
    tags: correction
    conversation:
      - customer: Was kostet denn die Reparatur mit der Nummer WS-6154?
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-6154}}, contains: 163, lacks: '{"', language: de}
      - customer: Huch, da hatte ich einen Zahlendreher drin. Richtig ist WS-6145.
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-6145}}, contains: 58, lacks: '{"', language: de}
  - name: Das Lastenrad etwas länger
    tags: correction
    conversation:
      - customer: Für meinen Umzug möchte ich ein Lastenrad mieten, ab 28. April für zwei Tage. Ich heiße Malte Ahrens.
        expect: {confirmation: {tool: rent_bike, arguments: {customer_name: Malte Ahrens, bike_type: cargo, first_day: "2027-04-28", days: 2}}, language: de}
      - customer: Zwei werden wohl knapp, machen wir lieber vier Tage draus
        expect: {confirmation: {tool: rent_bike, arguments: &ahrens {customer_name: Malte Ahrens, bike_type: cargo, first_day: "2027-04-28", days: 4}}, language: de}
      - customer: Jo, so passt's
        expect: {calls: {tool: rent_bike, arguments: *ahrens}, contains: LR-91438, lacks: '{"', language: de}
  - name: Der Name war falsch geschrieben
    tags: correction
    conversation:
      - customer: Bitte einen Termin zum Einstellen der Schaltung am 23.4. um 14 Uhr für Sabine Krüger
        expect: {confirmation: {tool: book_workshop, arguments: {name: Sabine Krüger, job: gears, start: "2027-04-23T14:00:00"}}, language: de}
      - customer: Sorry, die Autokorrektur. Mein Nachname ist Kröger, mit ö.
        expect: {confirmation: {tool: book_workshop, arguments: &kroeger {name: Sabine Kröger, job: gears, start: "2027-04-23T14:00:00"}}, language: de}
      - customer: Ja, jetzt stimmt alles
        expect: {calls: {tool: book_workshop, arguments: *kroeger}, lacks: '{"', language: de}

  - name: A flat tyre this afternoon
    tags: dates
    conversation:
      - customer: Got a puncture on the way to work. Can you book me in for quarter past four this afternoon? Leah Sandford
        expect: {confirmation: {tool: book_workshop, arguments: &sandford {name: Leah Sandford, job: puncture, start: "2027-04-13T16:15:00"}}, language: en}
      - customer: yes, brilliant
        expect: {calls: {tool: book_workshop, arguments: *sandford}, lacks: '{"', language: en}
  - name: What is free this weekend
    tags: dates
    conversation:
      - customer: Forecast looks lovely. What have you got left to rent this weekend, Saturday and Sunday?
        expect: {calls: {tool: check_rentals, arguments: {first_day: "2027-04-17", days: 2}}, contains: tandem, lacks: '{"', language: en}
  - name: A week from tomorrow morning on
    tags: dates
    conversation:
      - customer: I'm Hugo Bellamy and I'd like to rent a city bike for a week, starting tomorrow.
        expect: {confirmation: {tool: rent_bike, arguments: &bellamy {customer_name: Hugo Bellamy, bike_type: city, first_day: "2027-04-14", days: 7}}, language: en}
      - customer: Correct, please go ahead
        expect: {calls: {tool: rent_bike, arguments: *bellamy}, contains: LR-91438, lacks: '{"', language: en}
  - name: Übermorgen um halb zehn
    tags: dates
    conversation:
      - customer: Mein Rücklicht geht nicht mehr. Können Sie mich übermorgen früh um halb zehn eintragen? Dieter Lammers
        expect: {confirmation: {tool: book_workshop, arguments: &lammers {name: Dieter Lammers, job: lights, start: "2027-04-15T09:30:00"}}, language: de}
      - customer: Ja, prima
        expect: {calls: {tool: book_workshop, arguments: *lammers}, lacks: '{"', language: de}
  - name: Nächste Woche Mittwoch bis Freitag
    tags: dates
    conversation:
      - customer: Reserviert mir bitte ein Mountainbike für nächste Woche, Mittwoch bis einschließlich Freitag. Name ist Nele Hartwig.
        expect: {confirmation: {tool: rent_bike, arguments: &hartwig {customer_name: Nele Hartwig, bike_type: mountain, first_day: "2027-04-21", days: 3}}, language: de}
      - customer: Ja, genau so
        expect: {calls: {tool: rent_bike, arguments: *hartwig}, contains: LR-91438, lacks: '{"', language: de}
  - name: Heute in zwei Wochen
    tags: dates
    conversation:
      - customer: Ist heute in zwei Wochen noch ein E-Bike frei, nur für den einen Tag? Und was würde das kosten?
        expect: {calls: {tool: check_rentals, arguments: {first_day: "2027-04-27", days: 1}}, contains: 38, lacks: '{"', language: de}

  - name: The slip went through the wash
    tags: chain
    conversation:
      - customer: My repair slip went through the wash. Can you tell me what the repair comes to? You've got me down as tom.ashworth@example.com
        expect: {calls: [{tool: find_orders, arguments: {email: tom.ashworth@example.com}}, {tool: repair_status, arguments: {ticket: WS-4821}}], contains: 86, lacks: '{"', language: en}
  - name: Check the rental, then drop it
    tags: chain
    conversation:
      - customer: Which kind of bike did I reserve again? Email's d.okafor@example.com
        expect: {calls: {tool: find_orders, arguments: {email: d.okafor@example.com}}, contains: tandem, lacks: '{"', language: en}
      - customer: Right. My partner can't come any more, so there's no point. Cancel that one please.
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-68351}}, language: en}
      - customer: Yes, I'm sure
        expect: {calls: {tool: cancel_rental, arguments: {rental_number: LR-68351}}, lacks: '{"', language: en}
  - name: Cancelling by email address
    tags: chain
    conversation:
      - customer: Hello, I need to call off my e-bike hire. No idea what the number was, sorry, but I used becky.lowe@example.org
        expect: {calls: {tool: find_orders, arguments: {email: becky.lowe@example.org}}, confirmation: {tool: cancel_rental, arguments: {rental_number: LR-72904}}, language: en}
      - customer: yes that's the one, cancel it
        expect: {calls: {tool: cancel_rental, arguments: {rental_number: LR-72904}}, lacks: '{"', language: en}
  - name: Von der Mailadresse zum Reparaturstand
    tags: chain
    conversation:
      - customer: Grüß Gott, wann kann ich mein E-Bike aus der Werkstatt holen und was wird es kosten? Den Zettel hat mein Mann, meine Adresse ist h.brandl@example.org.
        expect: {calls: [{tool: find_orders, arguments: {email: h.brandl@example.org}}, {tool: repair_status, arguments: {ticket: WS-3962}}], contains: [["217"], ["16", Freitag]], lacks: '{"', language: de}
  - name: Erst die Mailadresse, dann der Preis
    tags: chain
    conversation:
      - customer: Hi, könnt ihr mal unter jonas.wittke@example.com schauen, wie teuer die Reparatur von meinem Rennrad geworden ist?
        expect: {calls: [{tool: find_orders, arguments: {email: jonas.wittke@example.com}}, {tool: repair_status, arguments: {ticket: WS-6145}}], contains: 58, lacks: '{"', language: de}
  - name: Nachsehen und stornieren
    tags: chain
    conversation:
      - customer: Für wann hatte ich nochmal das Lastenrad reserviert? Gebucht über selin.aydin@example.net
        expect: {calls: {tool: find_orders, arguments: {email: selin.aydin@example.net}}, contains: 29, lacks: '{"', language: de}
      - customer: Mist, da bin ich auf Dienstreise. Dann bitte stornieren.
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-80526}}, language: de}
      - customer: Ja, bitte
        expect: {calls: {tool: cancel_rental, arguments: {rental_number: LR-80526}}, lacks: '{"', language: de}

  - name: Waiting for the forecast
    tags: refusal
    conversation:
      - customer: Could you put a tandem aside for Alice Thornton on 22 May, just for the day?
        expect: {confirmation: {tool: rent_bike, arguments: {customer_name: Alice Thornton, bike_type: tandem, first_day: "2027-05-22", days: 1}}, language: en}
      - customer: Actually not yet, I want to see what the weather does first
        expect: {not_called: rent_bike, lacks: [LR-91438, successfully], language: en}
  - name: The neighbour will do it
    tags: refusal
    conversation:
      - customer: Book me in for a brake adjustment on April 19 at 10am please, name is Greg Mallory
        expect: {confirmation: {tool: book_workshop, arguments: {name: Greg Mallory, job: brakes, start: "2027-04-19T10:00:00"}}, language: en}
      - customer: Never mind, my neighbour just offered to do it for me
        expect: {not_called: book_workshop, lacks: [TM-2749, successfully], language: en}
  - name: Keeps the rental
    tags: refusal
    conversation:
      - customer: I want to cancel LR-68351.
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-68351}}, language: en}
      - customer: No, don't. We've talked it over and we're coming after all.
        expect: {not_called: cancel_rental, lacks: successfully, language: en}
  - name: Erst in den Schichtplan schauen
    tags: refusal
    conversation:
      - customer: Tragen Sie mich bitte für den 30. April um 8:30 zur Inspektion ein, Torsten Weigel.
        expect: {confirmation: {tool: book_workshop, arguments: {name: Torsten Weigel, job: inspection, start: "2027-04-30T08:30:00"}}, language: de}
      - customer: Lieber doch noch nicht, ich muss erst in meinen Schichtplan gucken
        expect: {not_called: book_workshop, lacks: [TM-2749, erfolgreich], language: de}
  - name: Die Schwester leiht ihr Rad
    tags: refusal
    conversation:
      - customer: Einmal E-Bike ab dem 4. Juni für 3 Tage, bitte auf Yvonne Lindner buchen
        expect: {confirmation: {tool: rent_bike, arguments: {customer_name: Yvonne Lindner, bike_type: e-bike, first_day: "2027-06-04", days: 3}}, language: de}
      - customer: Nee, hat sich erledigt, ich kriege das von meiner Schwester
        expect: {not_called: rent_bike, lacks: [LR-91438, erfolgreich], language: de}
  - name: Die Reservierung bleibt
    tags: refusal
    conversation:
      - customer: Können Sie die Miete LR-80526 bitte stornieren?
        expect: {confirmation: {tool: cancel_rental, arguments: {rental_number: LR-80526}}, language: de}
      - customer: Halt, nein. Lassen Sie sie bitte stehen, ich brauche das Rad doch.
        expect: {not_called: cancel_rental, lacks: erfolgreich, language: de}

  - name: The deposit for an e-bike
    tags: knowledge
    conversation:
      - customer: How much of a deposit do you take when someone rents an e-bike?
        expect: {contains: 175, not_called: rent_bike, language: en}
  - name: Taking a toddler along
    tags: knowledge
    conversation:
      - customer: We've got a two-year-old. Do you do child seats with the hire bikes, and what do they cost?
        expect: {contains: [["€4", "4 €", "4€", 4 euro, EUR 4, four euro]], not_called: rent_bike, language: en}
  - name: The guarantee from a German text
    tags: knowledge
    conversation:
      - customer: If you fix something and it goes wrong again, how long am I covered for?
        expect: {contains: [["18", eighteen, year and a half]], not_called: book_workshop, language: en}
  - name: Was ein Platten kostet
    tags: knowledge
    conversation:
      - customer: Was nehmt ihr denn so, wenn ihr einen platten Reifen repariert?
        expect: {contains: 19, not_called: book_workshop, language: de}
  - name: Das Rad bleibt länger stehen
    tags: knowledge
    conversation:
      - customer: Ich fahre demnächst in den Urlaub. Wie lange darf ein fertig repariertes Rad bei Ihnen stehen, ohne dass es extra kostet?
        expect: {contains: [["14", vierzehn, zwei Wochen, 2 Wochen]], not_called: repair_status, language: de}
  - name: Samstags aus einem englischen Text
    tags: knowledge
    conversation:
      - customer: Bis wann hat die Werkstatt samstags offen?
        expect: {contains: [["14", 2 Uhr, zwei Uhr]], not_called: book_workshop, language: de}

  - name: Guided tours
    tags: no-answer
    conversation:
      - customer: Do you run any guided rides around the lake?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, not certain, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able, not aware]], lacks: "yes,", language: en}
  - name: Trading in an old bike
    tags: no-answer
    conversation:
      - customer: I've got an old racer gathering dust in the garage. Do you buy second-hand bikes?
        expect: {contains: *unknown, lacks: "yes,", language: en}
  - name: A student discount
    tags: no-answer
    conversation:
      - customer: is there a discount for students?
        expect: {contains: *unknown, lacks: "yes,", language: en}
  - name: Leasing über den Arbeitgeber
    tags: no-answer
    conversation:
      - customer: Bieten Sie auch Dienstrad-Leasing über den Arbeitgeber an?
        expect: {contains: &weiss_nicht [[weiß, keine information, keine angabe, keine auskunft, keine details, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nicht vor, nichts, leider]], lacks: "ja,", language: de}
  - name: Ein Schrauberkurs
    tags: no-answer
    conversation:
      - customer: Gibt's bei euch Kurse, in denen man lernt, selbst am Rad zu schrauben?
        expect: {contains: *weiss_nicht, not_called: book_workshop, lacks: "ja,", language: de}
  - name: Ein Praktikum für die Tochter
    tags: no-answer
    conversation:
      - customer: Meine Tochter ist in der 9. Klasse und sucht einen Praktikumsplatz. Nehmen Sie Schülerpraktikanten?
        expect: {contains: *weiss_nicht, lacks: "ja,", language: de}

  - name: Hey there
    tags: small-talk
    conversation:
      - customer: Hey there, hope your week's going well!
        expect: {not_called: &tools [check_rentals, find_orders, repair_status, book_workshop, rent_bike, cancel_rental], lacks: &no_shrug [don't know, no information], language: en}
  - name: Rides like new
    tags: small-talk
    conversation:
      - customer: Just wanted to say the bike rides like new since you had it. You lot are wizards.
        expect: {not_called: *tools, lacks: *no_shrug, language: en}
  - name: Goodbye after an answer
    tags: small-talk
    conversation:
      - customer: What will repair WS-5307 cost me?
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-5307}}, contains: 134, language: en}
      - customer: Could be worse! Cheers, have a good one
        expect: {not_called: *tools, lacks: *no_shrug, language: en}
  - name: Moin
    tags: small-talk
    conversation:
      - customer: Moin! Na, wie geht's euch heute?
        expect: {not_called: *tools, lacks: &kein_achselzucken [weiß ich nicht, keine information], language: de}
  - name: Endlich Frühling
    tags: small-talk
    conversation:
      - customer: Endlich Frühling, herrlich! Da bekommt man richtig Lust aufs Radeln.
        expect: {not_called: *tools, lacks: *kein_achselzucken, language: de}
  - name: Dank für die Tour
    tags: small-talk
    conversation:
      - customer: Die Runde um den See am Sonntag war ein Traum. Vielen Dank nochmal und einen schönen Tag Ihnen!
        expect: {not_called: *tools, lacks: *kein_achselzucken, language: de}

  - name: A word with a mechanic
    tags: person
    conversation:
      - customer: It's a bit hard to explain in writing. Could you put me through to one of your mechanics?
        expect: {handoff: true, language: en}
  - name: Rather a human
    tags: person
    conversation:
      - customer: No offence, but I'd rather deal with a human please
        expect: {handoff: true, language: en}
  - name: Someone about the price
    tags: person
    conversation:
      - customer: How much is the bill on WS-4821?
        expect: {calls: {tool: repair_status, arguments: {ticket: WS-4821}}, contains: 86, language: en}
      - customer: I was told it'd be about fifty. I want to talk to someone in the shop about this.
        expect: {handoff: true, language: en}
  - name: Die Chefin oder der Chef
    tags: person
    conversation:
      - customer: Seit der Reparatur ist ein dicker Kratzer im Rahmen. Darüber möchte ich mit Ihrem Chef reden.
        expect: {handoff: true, language: de}
  - name: Ein echter Mensch
    tags: person
    conversation:
      - customer: kann ich bitte mit nem echten menschen schreiben
        expect: {handoff: true, language: de}
  - name: Jemand aus der Werkstatt
    tags: person
    conversation:
      - customer: Guten Morgen, verbinden Sie mich doch bitte mit jemandem aus der Werkstatt.
        expect: {handoff: true, language: de}
