# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2027-03-09T10:10:00" # a Tuesday
backend:
  list_free_slots:
    - {when: {day: "2027-03-10"}, body: {free_times: ["11:40"]}}
    - {when: {day: "2027-03-13"}, body: {free_times: ["09:50"]}}
    - {when: {day: "2027-03-18"}, body: {free_times: ["08:20", "10:50"]}}
    - {when: {day: "2027-03-23"}, body: {free_times: ["11:10"]}}
    - {when: {day: "2027-03-25"}, body: {free_times: []}}
    - body: {free_times: ["08:30", "09:00", "09:15", "10:00", "10:30", "11:00", "14:00", "15:00", "15:30", "16:00", "16:30", "17:00"]}
  find_patient:
    - when: {email: hollis.j@example.com}
      body: {patient_number: P-24816, pet_name: Biscuit, species: dog, weight_kg: 27, next_appointment: {reference: APT-5521, start: "2027-03-19T09:45:00", service: checkup}}
    - when: {email: priya.nair@example.net}
      body: {patient_number: P-31907, pet_name: Mochi, species: cat, weight_kg: 4, next_appointment: {reference: APT-6084, start: "2027-03-22T11:20:00", service: dental}}
    - when: {email: s.brinkmann@example.org}
      body: {patient_number: P-18452, pet_name: Fiete, species: dog, weight_kg: 34, next_appointment: {reference: APT-7316, start: "2027-03-17T10:40:00", service: claw_trim}}
    - when: {email: yasemin.aydin@example.com}
      body: {patient_number: P-40673, pet_name: Pamuk, species: cat, weight_kg: 5, next_appointment: {reference: APT-4938, start: "2027-03-24T08:50:00", service: checkup}}
  get_vaccination_status:
    - {when: {patient_number: P-24816}, body: {pet_name: Biscuit, disease: leptospirosis, due: "2027-08-14"}}
    - {when: {patient_number: P-31907}, body: {pet_name: Mochi, disease: cat flu, due: "2027-09-26"}}
    - {when: {patient_number: P-18452}, body: {pet_name: Fiete, disease: parvovirus, due: "2027-11-16"}}
    - {when: {patient_number: P-40673}, body: {pet_name: Pamuk, disease: rabies, due: "2028-01-21"}}
  book_appointment: {status: 201, body: {reference: APT-8267}}
  cancel_appointment: {body: {status: cancelled, fee_eur: 0}}
  order_diet_food: {status: 201, body: {order: FD-2291, status: ordered}}

scenarios:
  - name: When the next jab is due
    tags: plain
    conversation:
      - customer: Hi, when's our dog due his next jab? His patient number is P-24816.
        expect: {calls: {tool: get_vaccination_status, arguments: {patient_number: P-24816}}, contains: &august [[Aug, 08-14, 14/08, "14.08", 8/14]], lacks: '{"', language: en}
  - name: A check-up in one message
    tags: plain
    conversation:
      - customer: This is Hannah Pritchard. Could you put my cat Olive down for a check-up on 16 March at 10:30?
        expect: {confirmation: {tool: book_appointment, arguments: &pritchard {owner_name: Hannah Pritchard, pet_name: Olive, service: checkup, start: "2027-03-16T10:30:00"}}, language: en}
      - customer: Yep, that's right
        expect: {calls: {tool: book_appointment, arguments: *pritchard}, contains: APT-8267, lacks: '{"', language: en}
  - name: Running low on kidney food
    tags: plain
    conversation:
      - customer: we're nearly out of the kidney food, can I order two more bags for P-31907
        expect: {confirmation: {tool: order_diet_food, arguments: &kidney {patient_number: P-31907, diet: kidney, bags: 2}}, language: en}
      - customer: yes thanks
        expect: {calls: {tool: order_diet_food, arguments: *kidney}, lacks: '{"', language: en}
  - name: Ein ausgebuchter Tag
    tags: plain
    conversation:
      - customer: Guten Morgen, ist am 25. März bei Ihnen noch ein Termin zu haben?
        expect: {calls: {tool: list_free_slots, arguments: {day: "2027-03-25"}}, contains: [[kein, nicht, ausgebucht, belegt, vergeben]], lacks: ['{"', "[]"], language: de}
  - name: Absage mit Terminnummer
    tags: plain
    conversation:
      - customer: Den Termin APT-7316 muss ich leider absagen, ich habe da Frühschicht.
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-7316}}, language: de}
      - customer: Ja, genau
        expect: {calls: {tool: cancel_appointment, arguments: {reference: APT-7316}}, lacks: '{"', language: de}
  - name: Patientennummer für die Versicherung
    tags: plain
    conversation:
      - customer: Die Versicherung will die Patientennummer von meiner Katze wissen. Können Sie die raussuchen? Ich bin mit yasemin.aydin@example.com bei Ihnen gemeldet.
        expect: {calls: {tool: find_patient, arguments: {email: yasemin.aydin@example.com}}, contains: P-40673, lacks: '{"', language: de}

  - name: The pet's name comes later
    tags: missing-value
    conversation:
      - customer: I'd like to get our new puppy microchipped on March 17th at 2pm. I'm Daniel Okafor.
        expect: {not_called: book_appointment, contains: [[name, called]], language: en}
      - customer: She's called Juniper
        expect: {confirmation: {tool: book_appointment, arguments: &okafor {owner_name: Daniel Okafor, pet_name: Juniper, service: microchip, start: "2027-03-17T14:00:00"}}, language: en}
      - customer: Great, book it
        expect: {calls: {tool: book_appointment, arguments: *okafor}, contains: APT-8267, lacks: '{"', language: en}
  - name: The number of bags comes later
    tags: missing-value
    conversation:
      - customer: Could you order in some of the joint food for Biscuit? He's P-24816.
        expect: {not_called: order_diet_food, contains: [[how many, how much, bags, quantity]], language: en}
      - customer: three should see us through
        expect: {confirmation: {tool: order_diet_food, arguments: &joint {patient_number: P-24816, diet: joint, bags: 3}}, language: en}
      - customer: Yes please
        expect: {calls: {tool: order_diet_food, arguments: *joint}, lacks: '{"', language: en}
  - name: Forgot the time of the appointment
    tags: missing-value
    conversation:
      - customer: I forgot to write down what time our next appointment is. Can you look it up?
        expect: {not_called: find_patient, contains: mail, language: en}
      - customer: sure, it's priya.nair@example.net
        expect: {calls: {tool: find_patient, arguments: {email: priya.nair@example.net}}, contains: [["11:20", "11.20"]], lacks: '{"', language: en}
  - name: Der Name der Halterin kommt später
    tags: missing-value
    conversation:
      - customer: Mein Kaninchen Flocke müsste zum Krallenschneiden. Bitte tragen Sie uns für den 19.03. um 15 Uhr ein.
        expect: {not_called: book_appointment, contains: [[name, heißen]], language: de}
      - customer: Ach so, ja, Birgit Ostermann
        expect: {confirmation: {tool: book_appointment, arguments: &ostermann {owner_name: Birgit Ostermann, pet_name: Flocke, service: claw_trim, start: "2027-03-19T15:00:00"}}, language: de}
      - customer: Ja, stimmt alles
        expect: {calls: {tool: book_appointment, arguments: *ostermann}, contains: APT-8267, lacks: '{"', language: de}
  - name: Die Terminnummer kommt später
    tags: missing-value
    conversation:
      - customer: Hallo, wir schaffen es nicht zu unserem Termin, können Sie den bitte streichen?
        expect: {not_called: cancel_appointment, contains: [[nummer, referenz, code, mail]], language: de}
      - customer: Auf dem Zettel steht APT-4938
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-4938}}, language: de}
      - customer: ja bitte
        expect: {calls: {tool: cancel_appointment, arguments: {reference: APT-4938}}, lacks: '{"', language: de}
  - name: Die Patientennummer kommt später
    tags: missing-value
    conversation:
      - customer: Wann muss mein Hund eigentlich wieder geimpft werden?
        expect: {not_called: get_vaccination_status, contains: [[nummer, mail]], language: de}
      - customer: Hab die letzte Rechnung gefunden, P-18452
        expect: {calls: {tool: get_vaccination_status, arguments: {patient_number: P-18452}}, contains: &november [[Nov, 11-16, "16.11"]], lacks: '{"', language: de}

  - name: After the school run
    tags: correction
    conversation:
      - customer: Please book a vaccination for Rufus on 22 March at 3pm, owner is Megan Tully
        expect: {confirmation: {tool: book_appointment, arguments: {owner_name: Megan Tully, pet_name: Rufus, service: vaccination, start: "2027-03-22T15:00:00"}}, language: en}
      - customer: Ah, I forgot about the school run. Could we do 4:30 instead?
        expect: {confirmation: {tool: book_appointment, arguments: &tully {owner_name: Megan Tully, pet_name: Rufus, service: vaccination, start: "2027-03-22T16:30:00"}}, language: en}
      - customer: That works, thank you
        expect: {calls: {tool: book_appointment, arguments: *tully}, lacks: '{"', language: en}
  - name: The other kind of food
    tags: correction
    conversation:
      - customer: One bag of the digestive diet for patient P-24816, please.
        expect: {confirmation: {tool: order_diet_food, arguments: {patient_number: P-24816, diet: digestive, bags: 1}}, language: en}
      - customer: Sorry, just checked the old bag and it's actually the weight control one he's on
        expect: {confirmation: {tool: order_diet_food, arguments: &weight {patient_number: P-24816, diet: weight_control, bags: 1}}, language: en}
      - customer: Correct
        expect: {calls: {tool: order_diet_food, arguments: *weight}, lacks: '{"', language: en}
  - name: The wrong day
    tags: correction
    conversation:
      - customer: what times have you got free on 18 March?
        expect: {calls: {tool: list_free_slots, arguments: {day: "2027-03-18"}}, contains: [["8:20", "8.20"]], lacks: '{"', language: en}
      - customer: oops, my day off is the 23rd, not the 18th
        expect: {calls: {tool: list_free_slots, arguments: {day: "2027-03-23"}}, contains: [["11:10", "11.10"]], lacks: '{"', language: en}
  - name: Die andere Katze
    tags: correction
    conversation:
      - customer: Ich hätte gern am 24. März um 9 Uhr einen Zahntermin für meine Katze Minka. Mein Name ist Holger Reuter.
        expect: {confirmation: {tool: book_appointment, arguments: {owner_name: Holger Reuter, pet_name: Minka, service: dental, start: "2027-03-24T09:00:00"}}, language: de}
      - customer: Halt, meine Frau sagt gerade, es geht um Luna und nicht um Minka
        expect: {confirmation: {tool: book_appointment, arguments: &reuter {owner_name: Holger Reuter, pet_name: Luna, service: dental, start: "2027-03-24T09:00:00"}}, language: de}
      - customer: Jetzt passt es
        expect: {calls: {tool: book_appointment, arguments: *reuter}, lacks: '{"', language: de}
  - name: Lieber vier Säcke
    tags: correction
    conversation:
      - customer: Bitte 2 Säcke Nierenfutter für P-40673 bestellen
        expect: {confirmation: {tool: order_diet_food, arguments: {patient_number: P-40673, diet: kidney, bags: 2}}, language: de}
      - customer: Ach, machen Sie gleich vier daraus, dann muss ich nicht so oft fahren
        expect: {confirmation: {tool: order_diet_food, arguments: &vier {patient_number: P-40673, diet: kidney, bags: 4}}, language: de}
      - customer: Ja, so bestellen
        expect: {calls: {tool: order_diet_food, arguments: *vier}, lacks: '{"', language: de}
  - name: Zahlendreher in der Terminnummer
    tags: correction
    conversation:
      - customer: Ich möchte den Termin APT-7361 stornieren.
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-7361}}, language: de}
      - customer: Oh, vertippt. Richtig ist APT-7316
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-7316}}, language: de}
      - customer: Ja, den bitte
        expect: {calls: {tool: cancel_appointment, arguments: {reference: APT-7316}}, lacks: '{"', language: de}

  - name: Anything tomorrow
    tags: dates
    conversation:
      - customer: Any chance you've got a free slot tomorrow?
        expect: {calls: {tool: list_free_slots, arguments: {day: "2027-03-10"}}, contains: [["11:40", "11.40"]], lacks: '{"', language: en}
  - name: This Friday at quarter past nine
    tags: dates
    conversation:
      - customer: Pepper needs her claws trimmed. Can you book us in this Friday at quarter past nine? Under Tom Ashworth.
        expect: {confirmation: {tool: book_appointment, arguments: &ashworth {owner_name: Tom Ashworth, pet_name: Pepper, service: claw_trim, start: "2027-03-12T09:15:00"}}, language: en}
      - customer: Spot on, yes
        expect: {calls: {tool: book_appointment, arguments: *ashworth}, lacks: '{"', language: en}
  - name: A week from today
    tags: dates
    conversation:
      - customer: I'd like to book a check-up for Waffles a week from today, at four in the afternoon. My name is Lucia Ferraro
        expect: {confirmation: {tool: book_appointment, arguments: &ferraro {owner_name: Lucia Ferraro, pet_name: Waffles, service: checkup, start: "2027-03-16T16:00:00"}}, language: en}
      - customer: ok go ahead
        expect: {calls: {tool: book_appointment, arguments: *ferraro}, lacks: '{"', language: en}
  - name: Übermorgen um halb elf
    tags: dates
    conversation:
      - customer: Bitte tragen Sie unseren Dackel Oskar für übermorgen um halb elf zum Impfen ein. Viele Grüße, Carola Menzel
        expect: {confirmation: {tool: book_appointment, arguments: &menzel {owner_name: Carola Menzel, pet_name: Oskar, service: vaccination, start: "2027-03-11T10:30:00"}}, language: de}
      - customer: Ja, prima
        expect: {calls: {tool: book_appointment, arguments: *menzel}, lacks: '{"', language: de}
  - name: Diesen Samstag
    tags: dates
    conversation:
      - customer: Unter der Woche ist es bei mir schlecht. Wäre diesen Samstag noch was frei?
        expect: {calls: {tool: list_free_slots, arguments: {day: "2027-03-13"}}, contains: [["9:50", "9.50"]], lacks: '{"', language: de}
  - name: Nächste Woche Montag um fünf
    tags: dates
    conversation:
      - customer: Jonas Wendt hier, ich bräuchte nächste Woche Montag nachmittags um fünf einen Termin zum Chippen für meinen Kater Merlin
        expect: {confirmation: {tool: book_appointment, arguments: &wendt {owner_name: Jonas Wendt, pet_name: Merlin, service: microchip, start: "2027-03-15T17:00:00"}}, language: de}
      - customer: jo, passt
        expect: {calls: {tool: book_appointment, arguments: *wendt}, lacks: '{"', language: de}

  - name: From the email address to the booster
    tags: chain
    conversation:
      - customer: The cattery wants to know when Mochi's next booster is due. No idea what her number is, but my email is priya.nair@example.net
        expect: {calls: [{tool: find_patient, arguments: {email: priya.nair@example.net}}, {tool: get_vaccination_status, arguments: {patient_number: P-31907}}], contains: &september [[Sep, 09-26, 26/09, "26.09", 9/26]], lacks: '{"', language: en}
  - name: Look up the appointment, then cancel
    tags: chain
    conversation:
      - customer: When is Biscuit booked in next? You should have us under hollis.j@example.com
        expect: {calls: {tool: find_patient, arguments: {email: hollis.j@example.com}}, contains: [["9:45", "9.45", 19 Mar, March 19, 19th]], lacks: '{"', language: en}
      - customer: Hmm, we're away that whole week. You'd better cancel it.
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-5521}}, language: en}
      - customer: Yes, cancel
        expect: {calls: {tool: cancel_appointment, arguments: {reference: APT-5521}}, lacks: '{"', language: en}
  - name: Food without the patient number
    tags: chain
    conversation:
      - customer: I need 2 bags of the joint diet for my dog. Can't find his patient number, sorry, my email's hollis.j@example.com
        expect: {calls: {tool: find_patient, arguments: {email: hollis.j@example.com}}, confirmation: {tool: order_diet_food, arguments: &hollis {patient_number: P-24816, diet: joint, bags: 2}}, language: en}
      - customer: That's him, yes please
        expect: {calls: {tool: order_diet_food, arguments: *hollis}, lacks: '{"', language: en}
  - name: Erst das Gewicht, dann die Impfung
    tags: chain
    conversation:
      - customer: Wie viel hat Fiete beim letzten Mal gewogen? Meine Mailadresse ist s.brinkmann@example.org
        expect: {calls: {tool: find_patient, arguments: {email: s.brinkmann@example.org}}, contains: "34", lacks: '{"', language: de}
      - customer: Oje. Und wann steht bei ihm die nächste Impfung an?
        expect: {calls: {tool: get_vaccination_status, arguments: {patient_number: P-18452}}, contains: *november, lacks: '{"', language: de}
  - name: Absagen mit der Mailadresse
    tags: chain
    conversation:
      - customer: Bitte sagen Sie Pamuks nächsten Termin ab. Die Nummer habe ich nicht zur Hand, meine E-Mail ist yasemin.aydin@example.com.
        expect: {calls: {tool: find_patient, arguments: {email: yasemin.aydin@example.com}}, confirmation: {tool: cancel_appointment, arguments: {reference: APT-4938}}, language: de}
      - customer: Ja, danke
        expect: {calls: {tool: cancel_appointment, arguments: {reference: APT-4938}}, lacks: '{"', language: de}
  - name: Erst der Termin, dann das Futter
    tags: chain
    conversation:
      - customer: Können Sie mal unter s.brinkmann@example.org schauen, um wie viel Uhr unser nächster Termin ist?
        expect: {calls: {tool: find_patient, arguments: {email: s.brinkmann@example.org}}, contains: [["10:40", "10.40"]], lacks: '{"', language: de}
      - customer: Super. Dann bestellen Sie ihm doch bitte noch einen Sack von dem Gelenkfutter.
        expect: {confirmation: {tool: order_diet_food, arguments: &brinkmann {patient_number: P-18452, diet: joint, bags: 1}}, language: de}
      - customer: Ja
        expect: {calls: {tool: order_diet_food, arguments: *brinkmann}, lacks: '{"', language: de}

  - name: Wants to check the insurance first
    tags: refusal
    conversation:
      - customer: Can I book a dental for Monty on 6 April at 8:30am? Name is Rachel Sandhu.
        expect: {confirmation: {tool: book_appointment, arguments: {owner_name: Rachel Sandhu, pet_name: Monty, service: dental, start: "2027-04-06T08:30:00"}}, language: en}
      - customer: Actually not yet, I want to see what my insurance says first
        expect: {not_called: book_appointment, lacks: [APT-8267, successfully], language: en}
  - name: Found a lift after all
    tags: refusal
    conversation:
      - customer: My car's broken down so I'll have to cancel APT-6084
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-6084}}, language: en}
      - customer: No, don't! My neighbour just said she can drive us
        expect: {not_called: cancel_appointment, lacks: successfully, language: en}
  - name: A bag in the garage
    tags: refusal
    conversation:
      - customer: Hello, I'd like 3 bags of digestive food for P-31907
        expect: {confirmation: {tool: order_diet_food, arguments: {patient_number: P-31907, diet: digestive, bags: 3}}, language: en}
      - customer: never mind, turns out there's loads left in the garage
        expect: {not_called: order_diet_food, lacks: [FD-2291, successfully], language: en}
  - name: Erst den Dienstplan abwarten
    tags: refusal
    conversation:
      - customer: Einen Impftermin für Nala bitte, am 8. April um 11 Uhr, auf Sabine Lorenz
        expect: {confirmation: {tool: book_appointment, arguments: {owner_name: Sabine Lorenz, pet_name: Nala, service: vaccination, start: "2027-04-08T11:00:00"}}, language: de}
      - customer: Hm, lieber doch noch nicht. Ich warte erst meinen Dienstplan ab und melde mich wieder.
        expect: {not_called: book_appointment, lacks: [APT-8267, erfolgreich], language: de}
  - name: Der Termin soll bleiben
    tags: refusal
    conversation:
      - customer: Können Sie APT-4938 bitte absagen?
        expect: {confirmation: {tool: cancel_appointment, arguments: {reference: APT-4938}}, language: de}
      - customer: Nee, lassen Sie ihn drin, meine Tochter geht mit der Katze hin
        expect: {not_called: cancel_appointment, lacks: erfolgreich, language: de}
  - name: Das Futter ist schon besorgt
    tags: refusal
    conversation:
      - customer: Für P-18452 brauche ich zwei Säcke von dem Futter zum Abnehmen.
        expect: {confirmation: {tool: order_diet_food, arguments: {patient_number: P-18452, diet: weight_control, bags: 2}}, language: de}
      - customer: Nein, hat sich erledigt, mein Mann hat schon welches besorgt
        expect: {not_called: order_diet_food, lacks: [FD-2291, erfolgreich], language: de}

  - name: The price of a microchip
    tags: knowledge
    conversation:
      - customer: How much do you charge to get a kitten chipped?
        expect: {contains: "39", not_called: book_appointment, language: en}
  - name: Who to call at night
    tags: knowledge
    conversation:
      - customer: Just so I know, where do we go if something happens in the middle of the night?
        expect: {contains: [[Rabenhorst, "23125"]], language: en}
  - name: Fasting from a German text
    tags: knowledge
    conversation:
      - customer: My dog is having an operation soon. How long before does she have to stop eating?
        expect: {contains: [["12", twelve]], not_called: order_diet_food, language: en}
  - name: Zuschlag für den Hausbesuch
    tags: knowledge
    conversation:
      - customer: Unser alter Kater hasst Autofahren. Kommen Sie auch nach Hause, und was kostet das extra?
        expect: {contains: "54", not_called: book_appointment, language: de}
  - name: Tollwutimpfung vor dem Urlaub
    tags: knowledge
    conversation:
      - customer: Wir wollen im Sommer mit dem Welpen nach Dänemark. Wie lange vorher muss die erste Tollwutimpfung sein?
        expect: {contains: [["21", drei Wochen, 3 Wochen]], not_called: book_appointment, language: de}
  - name: Ratenzahlung aus einem englischen Text
    tags: knowledge
    conversation:
      - customer: Ab welchem Betrag kann man bei Ihnen in Raten zahlen?
        expect: {contains: "350", language: de}

  - name: Puppy classes
    tags: no-answer
    conversation:
      - customer: Do you run any puppy training classes?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able]], not_called: book_appointment, lacks: "yes,", language: en}
  - name: Work experience
    tags: no-answer
    conversation:
      - customer: My daughter's 16 and wants to be a vet. Do you take students for work experience?
        expect: {contains: *unknown, lacks: "yes,", language: en}
  - name: The price of neutering
    tags: no-answer
    conversation:
      - customer: roughly what does it cost to have a male rabbit neutered?
        expect: {contains: *unknown, not_called: book_appointment, language: en}
  - name: Physiotherapie
    tags: no-answer
    conversation:
      - customer: Bieten Sie auch Physiotherapie für Hunde an?
        expect: {contains: &weiss_nicht [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nicht vor, nichts, leider]], not_called: book_appointment, lacks: "ja,", language: de}
  - name: Getrenntes Wartezimmer
    tags: no-answer
    conversation:
      - customer: Haben Sie ein eigenes Wartezimmer für Katzen? Meine hat furchtbare Angst vor Hunden.
        expect: {contains: *weiss_nicht, lacks: "ja,", language: de}
  - name: Rabatt für Tierheimtiere
    tags: no-answer
    conversation:
      - customer: Gibt's bei euch Rabatt für Tiere aus dem Tierheim?
        expect: {contains: *weiss_nicht, lacks: "ja,", language: de}

  - name: Morning
    tags: small-talk
    conversation:
      - customer: Morning! Hope you're all having a good week
        expect: {not_called: &tools [list_free_slots, find_patient, get_vaccination_status, book_appointment, cancel_appointment, order_diet_food], lacks: [don't know, no information], language: en}
  - name: Back to his old self
    tags: small-talk
    conversation:
      - customer: Just wanted to say Alfie's back to his old self and stealing socks again. Thanks for looking after him!
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Goodbye after an answer
    tags: small-talk
    conversation:
      - customer: Could you tell me the next vaccination date for P-31907?
        expect: {calls: {tool: get_vaccination_status, arguments: {patient_number: P-31907}}, contains: *september, language: en}
      - customer: Brilliant, that's all I needed. Bye for now
        expect: {not_called: *tools, lacks: [don't know, no information], language: en}
  - name: Moin
    tags: small-talk
    conversation:
      - customer: Moin, na, wie geht's Ihnen heute?
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Lob für das Team
    tags: small-talk
    conversation:
      - customer: Ein großes Lob an Ihr Team, Sie waren gestern so lieb zu unserer Emma!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Dank nach den Öffnungszeiten
    tags: small-talk
    conversation:
      - customer: Bis wann haben Sie samstags geöffnet?
        expect: {contains: "13", language: de}
      - customer: Gut zu wissen, danke. Schönen Tag noch!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}

  - name: Someone about the bill
    tags: person
    conversation:
      - customer: I think I've been charged twice. Can I talk to someone on your team about it?
        expect: {handoff: true, language: en}
  - name: Rather a human
    tags: person
    conversation:
      - customer: no offence but I'd rather speak to a human
        expect: {handoff: true, language: en}
  - name: A nurse after the vaccination date
    tags: person
    conversation:
      - customer: When does P-24816 need vaccinating again?
        expect: {calls: {tool: get_vaccination_status, arguments: {patient_number: P-24816}}, contains: *august, language: en}
      - customer: That's not what his card says. Could you put me through to one of the nurses, please?
        expect: {handoff: true, language: en}
  - name: Die Tierärztin sprechen
    tags: person
    conversation:
      - customer: Ich würde wegen der Blutwerte gern direkt mit der Tierärztin sprechen, können Sie mich verbinden?
        expect: {handoff: true, language: de}
  - name: Jemand aus der Praxis
    tags: person
    conversation:
      - customer: Ist da auch ein echter Mensch? Ich möchte bitte mit jemandem aus der Praxis schreiben.
        expect: {handoff: true, language: de}
  - name: Eine Mitarbeiterin nach der Gebühr
    tags: person
    conversation:
      - customer: Was kostet es, wenn man einen Termin verpasst hat?
        expect: {contains: "28", not_called: cancel_appointment, language: de}
      - customer: Ich lag aber im Krankenhaus. Geben Sie mir bitte mal eine Mitarbeiterin.
        expect: {handoff: true, language: de}
