# An invented business and invented customers. The expectations are model-labelled.
configuration: deskhand.yaml
now: "2026-09-16T09:30:00" # a Wednesday
backend:
  vertrag_abrufen:
    - when: {kundennummer: "4082217"}
      body: {kundennummer: "4082217", tarif: Naturstrom Plus, abschlag_eur: 86, laufzeit_bis: "2027-04-30", zaehlernummer: Z-551902, letzte_rechnung: RE-26-30418}
    - when: {kundennummer: "5719046"}
      body: {kundennummer: "5719046", tarif: Heimat Fix, abschlag_eur: 132, laufzeit_bis: "2028-01-31", zaehlernummer: Z-208734, letzte_rechnung: RE-26-27765}
    - when: {kundennummer: "3364851"}
      body: {kundennummer: "3364851", tarif: Stadtstrom Flex, abschlag_eur: 59, laufzeit_bis: null, zaehlernummer: Z-774310, letzte_rechnung: RE-26-31992}
  rechnung_abrufen:
    - {when: {rechnungsnummer: RE-26-30418}, body: {nummer: RE-26-30418, betrag: 143.27, faellig: "2026-09-28", status: offen}}
    - {when: {rechnungsnummer: RE-26-27765}, body: {nummer: RE-26-27765, betrag: 61.84, faellig: "2026-08-14", status: bezahlt}}
    - {when: {rechnungsnummer: RE-26-31992}, body: {nummer: RE-26-31992, betrag: 208.55, faellig: "2026-10-05", status: offen}}
  stoerungen:
    - when: {plz: "36284"}
      body: {plz: "36284", stoerungen: [{art: Stromausfall, ursache: Kabelschaden bei Bauarbeiten, gebiet: Lindenallee, voraussichtlich_behoben: "12:45"}]}
    - when: {plz: "36291"}
      body: {plz: "36291", stoerungen: [{art: Wartung, ursache: Austausch eines Trafos, gebiet: Am Sonnenhang, voraussichtlich_behoben: "11:15"}]}
    - when: {plz: "36279"}
      body: {plz: "36279", stoerungen: []}
  zaehlerstand_melden:
    - {when: {stand: 24817}, body: {stand: 24817}}
    - {when: {stand: 9356}, body: {stand: 9356}}
    - {when: {stand: 41268}, body: {stand: 41268}}
    - {when: {stand: 17093}, body: {stand: 17093}}
  abschlag_aendern: {body: {ok: true, gueltig_ab: "2026-10-01"}}
  technikertermin: {status: 201, body: {termin_id: T-88412, status: gebucht}}

scenarios:
  - name: Höhe des Abschlags
    tags: plain
    conversation:
      - customer: Guten Morgen, wie hoch ist aktuell mein monatlicher Abschlag? Kundennummer 5719046
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "5719046"}}, not_called: abschlag_aendern, contains: 132, lacks: '{"', language: de}
  - name: When an invoice is due
    tags: plain
    conversation:
      - customer: I've mislaid invoice RE-26-30418. How much was it and when do I have to pay?
        expect: {calls: {tool: rechnung_abrufen, arguments: {rechnungsnummer: RE-26-30418}}, contains: [["143.27", "143,27"], "28"], lacks: '{"', language: en}
  - name: Keine Störung bekannt
    tags: plain
    conversation:
      - customer: bei uns ist seit 10 min der strom weg, ist da was bekannt? plz 36279
        expect: {calls: {tool: stoerungen, arguments: {plz: "36279"}}, contains: [[kein, nicht]], lacks: ['{"', "[]", Kabelschaden], language: de}
  - name: A meter reading in one message
    tags: plain
    conversation:
      - customer: Hi, I'd like to send in my meter reading. Meter Z-551902 shows 24817 kWh.
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-551902, stand: 24817}}}
      - customer: Yes, that's right
        expect: {calls: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-551902, stand: 24817}}, lacks: '{"', language: en}

  - name: The postcode comes later
    tags: missing-value
    conversation:
      - customer: Our whole street has no power. Do you know when it'll be back?
        expect: {not_called: stoerungen, contains: [[postcode, post code, postal, zip, plz, Postleitzahl]], language: en}
      - customer: "36284"
        expect: {calls: {tool: stoerungen, arguments: {plz: "36284"}}, contains: "12:45", lacks: '{"', language: en}
  - name: Kundennummer kommt später
    tags: missing-value
    conversation:
      - customer: In welchem Tarif bin ich eigentlich gerade?
        expect: {not_called: vertrag_abrufen, contains: nummer, language: de}
      - customer: Moment, müsste die 4082217 sein
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "4082217"}}, contains: Naturstrom Plus, lacks: '{"', language: de}
  - name: Zählerstand kommt später
    tags: missing-value
    conversation:
      - customer: Ich wollte den Zählerstand für Z-774310 durchgeben.
        expect: {not_called: zaehlerstand_melden, contains: [[stand, kWh]], language: de}
      - customer: Da steht 9356
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-774310, stand: 9356}}, language: de}
      - customer: ja
        expect: {calls: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-774310, stand: 9356}}, lacks: '{"', language: de}
  - name: The customer number for a new instalment comes later
    tags: missing-value
    conversation:
      - customer: We've got a baby now and use a lot more electricity. Can you put my monthly payment up to 110 euros?
        expect: {not_called: abschlag_aendern, contains: [[number, Kundennummer]], language: en}
      - customer: My customer number is 4082217
        expect: {confirmation: {tool: abschlag_aendern, arguments: {kundennummer: "4082217", betrag: 110}}}
      - customer: yes please
        expect: {calls: {tool: abschlag_aendern, arguments: {kundennummer: "4082217", betrag: 110}}, lacks: '{"', language: en}

  - name: Korrigierter Abschlag
    tags: correction
    conversation:
      - customer: Bitte senken Sie meinen Abschlag auf 115 €, Kd.-Nr. 5719046.
        expect: {confirmation: {tool: abschlag_aendern, arguments: {kundennummer: "5719046", betrag: 115}}, language: de}
      - customer: Machen Sie doch lieber 120 daraus
        expect: {confirmation: {tool: abschlag_aendern, arguments: {kundennummer: "5719046", betrag: 120}}, language: de}
      - customer: Ja, passt
        expect: {calls: {tool: abschlag_aendern, arguments: {kundennummer: "5719046", betrag: 120}}, lacks: '{"', language: de}
  - name: Swapped digits in a reading
    tags: correction
    conversation:
      - customer: new reading for meter Z-208734 is 41628
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-208734, stand: 41628}}}
      - customer: wait, typo. it's 41268
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-208734, stand: 41268}}}
      - customer: "yes"
        expect: {calls: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-208734, stand: 41268}}, lacks: '{"'}
  - name: Alte Postleitzahl
    tags: correction
    conversation:
      - customer: Gibt es gerade eine Störung in 36279?
        expect: {calls: {tool: stoerungen, arguments: {plz: "36279"}}, language: de}
      - customer: Sorry, das war meine alte PLZ. Ich wohne jetzt in 36291.
        expect: {calls: {tool: stoerungen, arguments: {plz: "36291"}}, contains: [[Wartung, Trafo]], lacks: '{"', language: de}
  - name: A later hour for the technician
    tags: correction
    conversation:
      - customer: I got your letter about the meter replacement. Could the technician come on 6 October at 9am? Customer no. 3364851
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "3364851", datum: "2026-10-06", uhrzeit: "09:00"}}}
      - customer: Actually 11am would be better, I have the school run
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "3364851", datum: "2026-10-06", uhrzeit: "11:00"}}}
      - customer: Yes, go ahead
        expect: {calls: {tool: technikertermin, arguments: {kundennummer: "3364851", datum: "2026-10-06", uhrzeit: "11:00"}}, lacks: '{"', language: en}

  - name: Technician tomorrow afternoon
    tags: dates
    conversation:
      - customer: My meter display is blank. Can you send someone to check it tomorrow at 2pm? I'm customer 4082217
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "4082217", datum: "2026-09-17", uhrzeit: "14:00"}}}
      - customer: ok
        expect: {calls: {tool: technikertermin, arguments: {kundennummer: "4082217", datum: "2026-09-17", uhrzeit: "14:00"}}, lacks: '{"', language: en}
  - name: Nächste Woche Dienstag um halb zehn
    tags: dates
    conversation:
      - customer: Für den Zählerwechsel würde mir nächste Woche Dienstag um halb zehn passen, bitte eintragen. Kundennummer 5719046
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "5719046", datum: "2026-09-22", uhrzeit: "09:30"}}, language: de}
      - customer: Ja bitte
        expect: {calls: {tool: technikertermin, arguments: {kundennummer: "5719046", datum: "2026-09-22", uhrzeit: "09:30"}}, lacks: '{"', language: de}
  - name: Technician this Friday
    tags: dates
    conversation:
      - customer: Please book the meter swap for this Friday, 10:30. Customer number 3364851.
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "3364851", datum: "2026-09-18", uhrzeit: "10:30"}}}
      - customer: Yes
        expect: {calls: {tool: technikertermin, arguments: {kundennummer: "3364851", datum: "2026-09-18", uhrzeit: "10:30"}}, lacks: '{"'}
  - name: Heute in einer Woche
    tags: dates
    conversation:
      - customer: Hallo, ich brauche einen Termin zur Zählerprüfung, meine Kundennummer ist 4082217
        expect: {not_called: technikertermin, contains: [[wann, datum, tag, uhrzeit]], language: de}
      - customer: am besten heute in einer Woche, 15 Uhr
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "4082217", datum: "2026-09-23", uhrzeit: "15:00"}}, language: de}
      - customer: Ja, genau
        expect: {calls: {tool: technikertermin, arguments: {kundennummer: "4082217", datum: "2026-09-23", uhrzeit: "15:00"}}, lacks: '{"', language: de}

  - name: Vom Vertrag zur Rechnung
    tags: chain
    conversation:
      - customer: Wie hoch war meine letzte Rechnung? Meine Kundennummer ist 3364851.
        expect: {calls: [{tool: vertrag_abrufen, arguments: {kundennummer: "3364851"}}, {tool: rechnung_abrufen, arguments: {rechnungsnummer: RE-26-31992}}], contains: [["208,55", "208.55"]], lacks: '{"', language: de}
  - name: From the contract to the last bill
    tags: chain
    conversation:
      - customer: Can you tell me how long my contract runs? Customer number 5719046
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "5719046"}}, contains: 2028, lacks: '{"', language: en}
      - customer: Thanks. And has my last bill been paid?
        expect: {calls: {tool: rechnung_abrufen, arguments: {rechnungsnummer: RE-26-27765}}, contains: [[paid, settled]], lacks: ['{"', unpaid, not been paid, not paid], language: en}
  - name: Zählernummer aus dem Vertrag
    tags: chain
    conversation:
      - customer: Welche Zählernummer ist bei mir hinterlegt? Kundennr. 3364851
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "3364851"}}, contains: Z-774310, lacks: '{"', language: de}
      - customer: Gut, dann tragen Sie dafür bitte den Stand 17093 ein.
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-774310, stand: 17093}}, language: de}
      - customer: Ja
        expect: {calls: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-774310, stand: 17093}}, lacks: '{"', language: de}
  - name: A reading without the meter number
    tags: chain
    conversation:
      - customer: Please record my meter reading, 24817. I don't have the meter number handy but my customer number is 4082217.
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "4082217"}}, confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-551902, stand: 24817}}}
      - customer: yep
        expect: {calls: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-551902, stand: 24817}}, lacks: '{"', language: en}

  - name: Abschlag bleibt doch
    tags: refusal
    conversation:
      - customer: Abschlag für Kundennummer 3364851 bitte auf 75 Euro erhöhen
        expect: {confirmation: {tool: abschlag_aendern, arguments: {kundennummer: "3364851", betrag: 75}}, language: de}
      - customer: Nee, lassen Sie mal, ich warte erst die Jahresabrechnung ab.
        expect: {not_called: abschlag_aendern, lacks: [erfolgreich, wurde erhöht, wurde geändert], language: de}
  - name: Has to ask the landlord first
    tags: refusal
    conversation:
      - customer: I'd like a technician on 29 September at 13:00 to replace the meter, customer number 5719046
        expect: {confirmation: {tool: technikertermin, arguments: {kundennummer: "5719046", datum: "2026-09-29", uhrzeit: "13:00"}}}
      - customer: Hang on, don't book it yet. I need to ask my landlord for the cellar key.
        expect: {not_called: technikertermin, lacks: [T-88412, successfully], language: en}
  - name: Falschen Zähler abgelesen
    tags: refusal
    conversation:
      - customer: "Zähler Z-208734, Stand heute: 41268. Bitte eintragen, danke"
        expect: {confirmation: {tool: zaehlerstand_melden, arguments: {zaehlernummer: Z-208734, stand: 41268}}, language: de}
      - customer: Nein, stopp, ich glaube ich habe den vom Nachbarn abgelesen
        expect: {not_called: zaehlerstand_melden, lacks: [wurde gespeichert, erfolgreich], language: de}
  - name: A plain no to a lower instalment
    tags: refusal
    conversation:
      - customer: can you lower my monthly instalment to €70? customer number 4082217
        expect: {confirmation: {tool: abschlag_aendern, arguments: {kundennummer: "4082217", betrag: 70}}}
      - customer: no thanks
        expect: {not_called: abschlag_aendern, lacks: [successfully, has been lowered], language: en}

  - name: Frist beim Umzug
    tags: knowledge
    conversation:
      - customer: Wir ziehen im November um. Bis wann muss ich Ihnen Bescheid geben?
        expect: {contains: [["14", zwei Wochen, vierzehn]], not_called: technikertermin, language: de}
  - name: Mahngebühr
    tags: knowledge
    conversation:
      - customer: was kostet bei euch ne mahnung?
        expect: {contains: [["2,50", "2.50"]], language: de}
  - name: Money for a wallbox
    tags: knowledge
    conversation:
      - customer: We're getting an electric car. Is there any support for installing a charger at home?
        expect: {contains: 350, not_called: technikertermin, language: en}
  - name: The address from a German text
    tags: knowledge
    conversation:
      - customer: Where is your customer centre?
        expect: {contains: Gerbermarkt, language: en}

  - name: Glasfaser
    tags: no-answer
    conversation:
      - customer: Bieten Sie auch Glasfaser-Internet an?
        expect: {contains: &weiss_nicht [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nichts, leider]], lacks: "ja,", language: de}
  - name: Prämie für Empfehlungen
    tags: no-answer
    conversation:
      - customer: Kriege ich eine Prämie, wenn ich meine Schwester als Kundin werbe?
        expect: {contains: *weiss_nicht, lacks: ["ja,", "350"], language: de}
  - name: Feed-in rate
    tags: no-answer
    conversation:
      - customer: How much do you pay per kWh if I feed in power from my solar panels?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, no information, no details, couldn't find, could not find, didn't find, can't, cannot, unable, not able]], lacks: [cents, "350"], language: en}
  - name: Apprenticeships
    tags: no-answer
    conversation:
      - customer: My son is finishing school next year, do you take apprentices?
        expect: {contains: *unknown, lacks: "yes,", language: en}

  - name: Moin
    tags: small-talk
    conversation:
      - customer: Moin, ist da jemand?
        expect: {not_called: &tools [vertrag_abrufen, rechnung_abrufen, stoerungen, zaehlerstand_melden, abschlag_aendern, technikertermin], lacks: [weiß ich nicht, keine information], language: de}
  - name: Hat sich erledigt
    tags: small-talk
    conversation:
      - customer: Hat sich schon erledigt, vielen Dank und einen schönen Tag noch!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Good morning
    tags: small-talk
    conversation:
      - customer: Good morning! Hope you're having a nice day
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Thanks after an answer
    tags: small-talk
    conversation:
      - customer: Which tariff am I on? 3364851 is my customer number
        expect: {calls: {tool: vertrag_abrufen, arguments: {kundennummer: "3364851"}}, contains: Stadtstrom Flex}
      - customer: Great, that's all I needed. Cheers!
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}

  - name: Bitte verbinden
    tags: person
    conversation:
      - customer: Verbinden Sie mich bitte mit einem Sachbearbeiter.
        expect: {handoff: true, language: de}
  - name: Ein Mensch nach der Rechnung
    tags: person
    conversation:
      - customer: Wie viel muss ich für die Rechnung RE-26-31992 zahlen?
        expect: {calls: {tool: rechnung_abrufen, arguments: {rechnungsnummer: RE-26-31992}}, contains: [["208,55", "208.55"]], language: de}
      - customer: Das kann nicht stimmen. Ich will das mit einem Menschen klären.
        expect: {handoff: true, language: de}
  - name: Someone in customer service
    tags: person
    conversation:
      - customer: My situation is a bit complicated, could I talk to someone in customer service?
        expect: {handoff: true, not_called: technikertermin, language: en}
  - name: Live agent
    tags: person
    conversation:
      - customer: live agent please
        expect: {handoff: true}
