# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2026-03-10T08:40:00" # a Tuesday
backend:
  fahrzeug_suchen:
    - when: {kennzeichen: {contains: "418"}}
      body: {kennzeichen: KS-MB 418, modell: Skoda Octavia, hu_faellig: August 2027, eingelagerte_reifen: null, auftragsnummer: A-48213, naechster_termin: null}
    - when: {kennzeichen: {contains: "7062"}}
      body: {kennzeichen: HR-LT 7062, modell: Ford Focus, hu_faellig: November 2026, eingelagerte_reifen: null, auftragsnummer: A-48377, naechster_termin: null}
    - when: {kennzeichen: {contains: "953"}}
      body: {kennzeichen: KS-JW 953, modell: VW Polo, hu_faellig: April 2026, eingelagerte_reifen: Michelin Sommerreifen, auftragsnummer: null, naechster_termin: null}
    - when: {kennzeichen: {contains: "2741"}}
      body: {kennzeichen: FD-AK 2741, modell: Toyota Yaris, hu_faellig: September 2027, eingelagerte_reifen: Continental Sommerreifen, auftragsnummer: null, naechster_termin: {terminnummer: WT-6158, datum: "2026-03-26", uhrzeit: "10:15", leistung: Inspektion}}
    - when: {kennzeichen: {contains: "386"}}
      body: {kennzeichen: MR-SN 386, modell: Opel Astra, hu_faellig: Januar 2028, eingelagerte_reifen: null, auftragsnummer: null, naechster_termin: {terminnummer: WT-6094, datum: "2026-03-17", uhrzeit: "07:45", leistung: Klimaservice}}
  auftragsstatus:
    - {when: {auftragsnummer: A-48213}, body: {nummer: A-48213, arbeit: Bremsen vorne, status: in Arbeit, abholung_tag: "2026-03-10", abholung_zeit: "16:30", kosten: 412.65}}
    - {when: {auftragsnummer: A-48377}, body: {nummer: A-48377, arbeit: Kupplung, status: wartet auf Ersatzteil, abholung_tag: "2026-03-13", abholung_zeit: "11:30", kosten: 936.48}}
    - {when: {auftragsnummer: A-48159}, body: {nummer: A-48159, arbeit: Batterie, status: fertig, abholung_tag: "2026-03-10", abholung_zeit: "08:00", kosten: 187.35}}
  freie_termine:
    - {when: {tag: "2026-03-11"}, body: {tag: "2026-03-11", frei: ["09:15", "11:45"]}}
    - {when: {tag: "2026-03-14"}, body: {tag: "2026-03-14", frei: ["09:45", "12:15"]}}
    - {when: {tag: "2026-03-23"}, body: {tag: "2026-03-23", frei: []}}
    - {when: {tag: "2026-03-25"}, body: {tag: "2026-03-25", frei: ["10:45", "15:15"]}}
    - body: {frei: ["08:00", "08:30", "09:00", "10:00", "11:00", "14:00", "15:00", "16:00"]}
  termin_buchen: {status: 201, body: {terminnummer: WT-6320}}
  termin_stornieren: {body: {storniert: true}}
  ersatzwagen_reservieren: {status: 201, body: {reservierung: EW-2207, fahrzeug: Renault Clio, status: reserviert}}

scenarios:
  - name: Wann das Auto fertig ist
    tags: plain
    conversation:
      - customer: Morgen, ab wann kann ich meinen Wagen heute holen? Auf dem Zettel steht A-48213
        expect: {calls: {tool: auftragsstatus, arguments: {auftragsnummer: A-48213}}, contains: [["16:30", "16.30"]], lacks: '{"', language: de}
  - name: Ölwechsel in einer Nachricht
    tags: plain
    conversation:
      - customer: Hallo, ich würde gern am 19. März um 10 Uhr zum Ölwechsel kommen. Kennzeichen KS-JW 953.
        expect: {confirmation: {tool: termin_buchen, arguments: &oel {kennzeichen: KS-JW 953, leistung: Ölwechsel, datum: "2026-03-19", uhrzeit: "10:00"}}, language: de}
      - customer: Ja, stimmt so
        expect: {calls: {tool: termin_buchen, arguments: *oel}, lacks: '{"', language: de}
  - name: Which tyres are in storage
    tags: plain
    conversation:
      - customer: Hi, can you check which tyres you've got stored for my car? The plate is FD-AK 2741
        expect: {calls: {tool: fahrzeug_suchen, arguments: {kennzeichen: FD-AK 2741}}, contains: Continental, lacks: '{"', language: en}
  - name: A day that is full
    tags: plain
    conversation:
      - customer: Do you have any slots left on March 23rd?
        expect: {calls: {tool: freie_termine, arguments: {tag: "2026-03-23"}}, contains: [[no slot, no free, no open, no avail, no appointment, no time, no more, no remaining, not, n't, none, full]], lacks: ['{"', "[]", "yes,"], language: en}

  - name: Kennzeichen kommt später
    tags: missing-value
    conversation:
      - customer: Können Sie mal nachschauen, wann mein Auto wieder zum TÜV muss?
        expect: {not_called: [fahrzeug_suchen, termin_buchen], contains: [[kennzeichen, nummernschild]], language: de}
      - customer: MR-SN 386
        expect: {calls: {tool: fahrzeug_suchen, arguments: {kennzeichen: MR-SN 386}}, contains: 2028, lacks: '{"', language: de}
  - name: Dauer für den Ersatzwagen kommt später
    tags: missing-value
    conversation:
      - customer: Hier ist Sabine Krämer, bitte reservieren Sie mir ab dem 24. März einen Leihwagen.
        expect: {not_called: ersatzwagen_reservieren, contains: [[tage, lange, dauer, bis wann, zeitraum]], language: de}
      - customer: drei Tage müssten reichen
        expect: {confirmation: {tool: ersatzwagen_reservieren, arguments: &kraemer {name: Sabine Krämer, ab: "2026-03-24", tage: 3}}, language: de}
      - customer: ja
        expect: {calls: {tool: ersatzwagen_reservieren, arguments: *kraemer}, lacks: '{"', language: de}
  - name: The order number comes later
    tags: missing-value
    conversation:
      - customer: I dropped my car off with you yesterday. How much is the repair going to come to?
        expect: {not_called: [auftragsstatus, fahrzeug_suchen], contains: [[number, plate, registration, Auftragsnummer, Kennzeichen]], language: en}
      - customer: Found the slip, it says A-48159
        expect: {calls: {tool: auftragsstatus, arguments: {auftragsnummer: A-48159}}, contains: [["187.35", "187,35"]], lacks: '{"', language: en}
  - name: The plate for a booking comes later
    tags: missing-value
    conversation:
      - customer: I'd like to bring my car in for an air con service on 20 March at 9am
        expect: {not_called: termin_buchen, contains: [[plate, registration, Kennzeichen]], language: en}
      - customer: Sure, it's FD-AK 2741
        expect: {confirmation: {tool: termin_buchen, arguments: &aircon {kennzeichen: FD-AK 2741, leistung: Klimaservice, datum: "2026-03-20", uhrzeit: "09:00"}}, language: en}
      - customer: Yes please
        expect: {calls: {tool: termin_buchen, arguments: *aircon}, lacks: '{"', language: en}

  - name: Doch eine Inspektion
    tags: correction
    conversation:
      - customer: Bitte einen Ölwechsel für HR-LT 7062 am 27.03. um 8 Uhr eintragen
        expect: {confirmation: {tool: termin_buchen, arguments: {kennzeichen: HR-LT 7062, leistung: Ölwechsel, datum: "2026-03-27", uhrzeit: "08:00"}}, language: de}
      - customer: Ach, machen Sie stattdessen gleich eine Inspektion, die ist eh bald dran
        expect: {confirmation: {tool: termin_buchen, arguments: &inspektion {kennzeichen: HR-LT 7062, leistung: Inspektion, datum: "2026-03-27", uhrzeit: "08:00"}}, language: de}
      - customer: Genau so, danke
        expect: {calls: {tool: termin_buchen, arguments: *inspektion}, lacks: '{"', language: de}
  - name: Im Tag vertan
    tags: correction
    conversation:
      - customer: Habt ihr am 23.3. noch was frei?
        expect: {calls: {tool: freie_termine, arguments: {tag: "2026-03-23"}}, language: de}
      - customer: Quatsch, ich meinte den 25.
        expect: {calls: {tool: freie_termine, arguments: {tag: "2026-03-25"}}, contains: [["10:45", "10.45"], ["15:15", "15.15"]], lacks: '{"', language: de}
  - name: A courtesy car for longer
    tags: correction
    conversation:
      - customer: Could I get a courtesy car for 2 days from 16 March? The name is Martin Okafor.
        expect: {confirmation: {tool: ersatzwagen_reservieren, arguments: {name: Martin Okafor, ab: "2026-03-16", tage: 2}}, language: en}
      - customer: Hmm, better make it 4 days to be safe
        expect: {confirmation: {tool: ersatzwagen_reservieren, arguments: &okafor {name: Martin Okafor, ab: "2026-03-16", tage: 4}}, language: en}
      - customer: That's right
        expect: {calls: {tool: ersatzwagen_reservieren, arguments: *okafor}, lacks: '{"', language: en}
  - name: A misread appointment number
    tags: correction
    conversation:
      - customer: I need to cancel my appointment, the number is WT-6185
        expect: {confirmation: {tool: termin_stornieren, arguments: {terminnummer: WT-6185}}, language: en}
      - customer: sorry I misread that, it's WT-6158
        expect: {confirmation: {tool: termin_stornieren, arguments: {terminnummer: WT-6158}}, language: en}
      - customer: "yes"
        expect: {calls: {tool: termin_stornieren, arguments: {terminnummer: WT-6158}}, lacks: '{"', language: en}

  - name: Übermorgen um halb neun
    tags: dates
    conversation:
      - customer: Die Sommerräder sollen drauf. Tragt ihr mich für übermorgen um halb neun ein? KS-JW 953
        expect: {confirmation: {tool: termin_buchen, arguments: &raeder {kennzeichen: KS-JW 953, leistung: Räderwechsel, datum: "2026-03-12", uhrzeit: "08:30"}}, language: de}
      - customer: Jo, passt
        expect: {calls: {tool: termin_buchen, arguments: *raeder}, lacks: '{"', language: de}
  - name: Frei an diesem Samstag
    tags: dates
    conversation:
      - customer: Unter der Woche schaffe ich es nicht. Wann hätten Sie denn diesen Samstag noch einen Termin?
        expect: {calls: {tool: freie_termine, arguments: {tag: "2026-03-14"}}, contains: [["9:45", "9.45"], ["12:15", "12.15"]], lacks: '{"', language: de}
  - name: An oil change on Friday afternoon
    tags: dates
    conversation:
      - customer: Can you book MR-SN 386 in for an oil change this Friday at 3 in the afternoon?
        expect: {confirmation: {tool: termin_buchen, arguments: &friday {kennzeichen: MR-SN 386, leistung: Ölwechsel, datum: "2026-03-13", uhrzeit: "15:00"}}, language: en}
      - customer: Yep, go ahead
        expect: {calls: {tool: termin_buchen, arguments: *friday}, lacks: '{"', language: en}
  - name: A car for a week from tomorrow
    tags: dates
    conversation:
      - customer: This is Helen Marsh. I'll need a replacement car for one week, starting tomorrow.
        expect: {confirmation: {tool: ersatzwagen_reservieren, arguments: &marsh {name: Helen Marsh, ab: "2026-03-11", tage: 7}}, language: en}
      - customer: Yes, thank you
        expect: {calls: {tool: ersatzwagen_reservieren, arguments: *marsh}, lacks: '{"', language: en}

  - name: Vom Kennzeichen zu den Kosten
    tags: chain
    conversation:
      - customer: Mein Focus steht gerade bei euch, HR-LT 7062. Wisst ihr schon, was die Reparatur kostet?
        expect: {calls: [{tool: fahrzeug_suchen, arguments: {kennzeichen: HR-LT 7062}}, {tool: auftragsstatus, arguments: {auftragsnummer: A-48377}}], contains: [["936,48", "936.48"]], lacks: '{"', language: de}
  - name: Termin nachsehen und absagen
    tags: chain
    conversation:
      - customer: Wann war nochmal mein Termin bei Ihnen? Kennzeichen ist FD-AK 2741
        expect: {calls: {tool: fahrzeug_suchen, arguments: {kennzeichen: FD-AK 2741}}, contains: [["10:15", "10.15"]], lacks: '{"', language: de}
      - customer: Mist, da bin ich auf Dienstreise. Nehmen Sie den bitte raus.
        expect: {confirmation: {tool: termin_stornieren, arguments: {terminnummer: WT-6158}}, language: de}
      - customer: Ja
        expect: {calls: {tool: termin_stornieren, arguments: {terminnummer: WT-6158}}, lacks: '{"', language: de}
  - name: From the plate to the pick-up time
    tags: chain
    conversation:
      - customer: What time can I pick up my Skoda? I've lost the paperwork but the reg is KS-MB 418
        expect: {calls: [{tool: fahrzeug_suchen, arguments: {kennzeichen: KS-MB 418}}, {tool: auftragsstatus, arguments: {auftragsnummer: A-48213}}], contains: [["16:30", "4:30", "16.30", "4.30"]], lacks: '{"', language: en}
  - name: Cancelling by the plate
    tags: chain
    conversation:
      - customer: We're selling the car, so please cancel the appointment we have coming up. Licence plate MR-SN 386.
        expect: {calls: {tool: fahrzeug_suchen, arguments: {kennzeichen: MR-SN 386}}, confirmation: {tool: termin_stornieren, arguments: {terminnummer: WT-6094}}, language: en}
      - customer: Yes, that one
        expect: {calls: {tool: termin_stornieren, arguments: {terminnummer: WT-6094}}, lacks: '{"', language: en}

  - name: Erst den Chef fragen
    tags: refusal
    conversation:
      - customer: Ich bräuchte einen Termin zur Hauptuntersuchung am 31. März um 14 Uhr, für KS-JW 953
        expect: {confirmation: {tool: termin_buchen, arguments: {kennzeichen: KS-JW 953, leistung: Hauptuntersuchung, datum: "2026-03-31", uhrzeit: "14:00"}}, language: de}
      - customer: Warten Sie, lieber noch nicht. Ich muss erst klären, ob ich da frei kriege.
        expect: {not_called: termin_buchen, lacks: [WT-6320, erfolgreich], language: de}
  - name: Der Termin bleibt
    tags: refusal
    conversation:
      - customer: Ich muss den Termin WT-6094 leider absagen
        expect: {confirmation: {tool: termin_stornieren, arguments: {terminnummer: WT-6094}}, language: de}
      - customer: Nein, doch nicht, mein Mann kann das Auto bringen
        expect: {not_called: termin_stornieren, lacks: erfolgreich, language: de}
  - name: Borrows a car instead
    tags: refusal
    conversation:
      - customer: Please reserve a loan car for Tom Whitfield, 5 days starting March 23
        expect: {confirmation: {tool: ersatzwagen_reservieren, arguments: {name: Tom Whitfield, ab: "2026-03-23", tage: 5}}, language: en}
      - customer: Actually forget it, my brother just said I can borrow his
        expect: {not_called: ersatzwagen_reservieren, lacks: [EW-2207, successfully], language: en}
  - name: A plain no to a wheel change
    tags: refusal
    conversation:
      - customer: wheel change for FD-AK 2741 on 2 April at 11:00 please
        expect: {confirmation: {tool: termin_buchen, arguments: {kennzeichen: FD-AK 2741, leistung: Räderwechsel, datum: "2026-04-02", uhrzeit: "11:00"}}, language: en}
      - customer: No, leave it for now
        expect: {not_called: termin_buchen, lacks: [WT-6320, successfully], language: en}

  - name: Preis für den TÜV
    tags: knowledge
    conversation:
      - customer: was nehmt ihr für tüv mit au?
        expect: {contains: 149, not_called: termin_buchen, language: de}
  - name: Schlüssel am Vorabend
    tags: knowledge
    conversation:
      - customer: Ich würde das Auto gern schon abends vorher hinstellen. Wohin dann mit dem Schlüssel?
        expect: {contains: [[tresor, Tor 2]], not_called: termin_buchen, language: de}
  - name: Paying by card from a German text
    tags: knowledge
    conversation:
      - customer: Which cards do you accept?
        expect: {contains: [Visa, Mastercard], language: en}
  - name: The warranty from a German text
    tags: knowledge
    conversation:
      - customer: How long is the warranty on your repairs?
        expect: {contains: [["24", two years, 2 years, two-year, 2-year]], language: en}

  - name: Anhänger mieten
    tags: no-answer
    conversation:
      - customer: Kann man bei euch auch einen Anhänger mieten?
        expect: {contains: &weiss_nicht [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nichts, leider]], not_called: ersatzwagen_reservieren, lacks: "ja,", language: de}
  - name: Scheiben tönen
    tags: no-answer
    conversation:
      - customer: Was würde es kosten, die hinteren Scheiben tönen zu lassen?
        expect: {contains: *weiss_nicht, not_called: termin_buchen, language: de}
  - name: Student discount
    tags: no-answer
    conversation:
      - customer: Is there a discount for students?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able]], lacks: "yes,", language: en}
  - name: Buying a used car
    tags: no-answer
    conversation:
      - customer: My daughter just passed her test. Do you sell second-hand cars as well?
        expect: {contains: *unknown, not_called: ersatzwagen_reservieren, lacks: "yes,", language: en}

  - name: Servus
    tags: small-talk
    conversation:
      - customer: Servus, guten Morgen zusammen!
        expect: {not_called: &tools [fahrzeug_suchen, auftragsstatus, freie_termine, termin_buchen, termin_stornieren, ersatzwagen_reservieren], lacks: [weiß ich nicht, keine information], language: de}
  - name: Lob für die Werkstatt
    tags: small-talk
    conversation:
      - customer: Wollte mich nur kurz bedanken, der Wagen läuft wieder wie neu
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: How is it going
    tags: small-talk
    conversation:
      - customer: hey there, how's it going?
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Goodbye after an answer
    tags: small-talk
    conversation:
      - customer: Is order A-48159 done yet?
        expect: {calls: {tool: auftragsstatus, arguments: {auftragsnummer: A-48159}}, lacks: '{"', language: en}
      - customer: Brilliant, thanks a lot. See you later!
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}

  - name: Den Meister sprechen
    tags: person
    conversation:
      - customer: Kann ich bitte direkt mit dem Meister sprechen?
        expect: {handoff: true, language: de}
  - name: Kein Chatbot
    tags: person
    conversation:
      - customer: Nichts gegen dich, aber ich möchte lieber mit einem echten Mitarbeiter schreiben
        expect: {handoff: true, language: de}
  - name: A person after the price
    tags: person
    conversation:
      - customer: What's the total for job A-48377?
        expect: {calls: {tool: auftragsstatus, arguments: {auftragsnummer: A-48377}}, contains: [["936.48", "936,48"]], language: en}
      - customer: That's way more than I was quoted. Put me through to someone, please.
        expect: {handoff: true, language: en}
  - name: One of the mechanics
    tags: person
    conversation:
      - customer: It's hard to describe the noise it's making, could I speak to one of your mechanics?
        expect: {handoff: true, not_called: termin_buchen, language: en}
