# An invented business and invented customers. The scenarios are model-labelled.
configuration: deskhand.yaml
now: "2027-03-09T10:15:00" # a Tuesday
backend:
  list_classes:
    - when: {date: "2027-03-09"}
      body: {classes: [{name: pilates, time: "12:15", free_places: 3}, {name: boxing, time: "19:45", free_places: 6}]}
    - when: {date: "2027-03-11"}
      body: {classes: [{name: zumba, time: "17:30", free_places: 9}, {name: spinning, time: "19:15", free_places: 4}]}
    - when: {date: "2027-03-13"}
      body: {classes: [{name: yoga, time: "09:30", free_places: 5}, {name: zumba, time: "11:00", free_places: 12}]}
    - when: {date: "2027-03-26"}
      body: {classes: []}
    - body: {classes: [{name: spinning, time: "07:15", free_places: 8}, {name: pilates, time: "10:30", free_places: 7}, {name: zumba, time: "16:00", free_places: 11}, {name: boxing, time: "17:00", free_places: 4}, {name: yoga, time: "18:45", free_places: 2}]}
  find_member:
    - when: {email: hannah.price@example.com}
      body: {member_number: KF-20483, name: Hannah Price, plan: Plus, contract_end: "2027-08-31"}
    - when: {email: t.brandt@example.org}
      body: {member_number: KF-31756, name: Tobias Brandt, plan: Basic, contract_end: "2027-06-30"}
    - when: {email: dan.okafor@example.net}
      body: {member_number: KF-18620, name: Daniel Okafor, plan: Basic, contract_end: "2027-05-31"}
    - when: {email: selin.aydin@example.com}
      body: {member_number: KF-42915, name: Selin Aydin, plan: Plus, contract_end: "2027-10-31"}
  get_next_payment:
    - {when: {member_number: KF-20483}, body: {amount: 54, date: "2027-04-01"}}
    - {when: {member_number: KF-31756}, body: {amount: 36, date: "2027-04-01"}}
    - {when: {member_number: KF-18620}, body: {amount: 43, date: "2027-03-15"}}
    - {when: {member_number: KF-42915}, body: {amount: 58, date: "2027-03-15"}}
  book_class: {status: 201, body: {code: CL-7394}}
  book_trial: {status: 201, body: {appointment: TR-5162, status: confirmed}}
  pause_membership: {body: {status: pause_scheduled, fee_eur: 0}}

scenarios:
  - name: The next direct debit
    tags: plain
    conversation:
      - customer: Hi, how much is my next payment going to be? Member number KF-20483
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-20483}}, contains: 54, lacks: '{"', language: en}
  - name: Pilates in one message
    tags: plain
    conversation:
      - customer: Can you put me down for pilates on 17 March please? I'm KF-18620
        expect: {confirmation: {tool: book_class, arguments: &pilates {member_number: KF-18620, class_name: pilates, date: "2027-03-17"}}, language: en}
      - customer: yep that's right
        expect: {calls: {tool: book_class, arguments: *pilates}, contains: CL-7394, lacks: '{"', language: en}
  - name: No classes that day
    tags: plain
    conversation:
      - customer: Are you running any classes on March 26th?
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-26"}}, contains: [["no ", "not ", "n't", "n’t", none, nothing]], lacks: ['{"', "[]", "yes,"], language: en}
  - name: Wie lange läuft der Vertrag
    tags: plain
    conversation:
      - customer: Hallo, bis wann läuft mein Vertrag eigentlich noch? Angemeldet bin ich mit t.brandt@example.org
        expect: {calls: {tool: find_member, arguments: {email: t.brandt@example.org}}, contains: [[Juni, "30.06", "30.6", "06-30"]], lacks: '{"', language: de}
  - name: Pause wegen einer Operation
    tags: plain
    conversation:
      - customer: Ich werde am Knie operiert und möchte meine Mitgliedschaft ab dem 22. März für 8 Wochen ruhen lassen. Meine Nummer ist KF-42915.
        expect: {confirmation: {tool: pause_membership, arguments: &knie {member_number: KF-42915, start_date: "2027-03-22", weeks: 8}}, language: de}
      - customer: Ja, genau so
        expect: {calls: {tool: pause_membership, arguments: *knie}, lacks: '{"', language: de}

  - name: The member number comes later
    tags: missing-value
    conversation:
      - customer: I'd like to join the boxing class on 18 March
        expect: {not_called: book_class, contains: [[number, mail]], language: en}
      - customer: my card says KF-20483
        expect: {confirmation: {tool: book_class, arguments: &boxing {member_number: KF-20483, class_name: boxing, date: "2027-03-18"}}, language: en}
      - customer: Yes please
        expect: {calls: {tool: book_class, arguments: *boxing}, contains: CL-7394, lacks: '{"', language: en}
  - name: The length of the pause comes later
    tags: missing-value
    conversation:
      - customer: I'm going travelling, could you freeze my membership from 5 April? It's KF-18620.
        expect: {not_called: pause_membership, contains: [[how long, weeks, until, duration]], language: en}
      - customer: six weeks should do it
        expect: {confirmation: {tool: pause_membership, arguments: &travel {member_number: KF-18620, start_date: "2027-04-05", weeks: 6}}, language: en}
      - customer: Go ahead, thanks
        expect: {calls: {tool: pause_membership, arguments: *travel}, lacks: '{"', language: en}
  - name: Der Name fürs Probetraining kommt später
    tags: missing-value
    conversation:
      - customer: Guten Tag, ich würde gern am 16. März um 17 Uhr zum Probetraining kommen.
        expect: {not_called: book_trial, contains: [[name, heiß]], language: de}
      - customer: Franziska Lindner
        expect: {confirmation: {tool: book_trial, arguments: &lindner {name: Franziska Lindner, start: "2027-03-16T17:00:00"}}, language: de}
      - customer: Ja, gerne
        expect: {calls: {tool: book_trial, arguments: *lindner}, lacks: '{"', language: de}
  - name: Die Mitgliedsnummer kommt später
    tags: missing-value
    conversation:
      - customer: Wie viel bucht ihr beim nächsten Mal von meinem Konto ab?
        expect: {not_called: get_next_payment, contains: [[nummer, mail]], language: de}
      - customer: Sekunde... auf der Karte steht KF-31756
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-31756}}, contains: 36, lacks: '{"', language: de}
  - name: Der Kurstag kommt später
    tags: missing-value
    conversation:
      - customer: Hi, könnt ihr mich für Zumba anmelden? Mitgliedsnummer KF-42915
        expect: {not_called: book_class, contains: [[tag, datum, wann, termin]], language: de}
      - customer: am 19.3. bitte
        expect: {confirmation: {tool: book_class, arguments: &zumba {member_number: KF-42915, class_name: zumba, date: "2027-03-19"}}, language: de}
      - customer: jap, passt
        expect: {calls: {tool: book_class, arguments: *zumba}, contains: CL-7394, lacks: '{"', language: de}

  - name: Yoga instead of spinning
    tags: correction
    conversation:
      - customer: Spinning on March 15 for KF-20483 please, can you book me in?
        expect: {confirmation: {tool: book_class, arguments: {member_number: KF-20483, class_name: spinning, date: "2027-03-15"}}, language: en}
      - customer: Actually my legs will be dead after the weekend. Make it yoga, same day
        expect: {confirmation: {tool: book_class, arguments: &yoga {member_number: KF-20483, class_name: yoga, date: "2027-03-15"}}, language: en}
      - customer: That's the one, yes
        expect: {calls: {tool: book_class, arguments: *yoga}, contains: CL-7394, lacks: '{"', language: en}
  - name: A later trial session
    tags: correction
    conversation:
      - customer: Hello, I'm Marcus Bell. Could I come for a trial session on 23 March at 5pm?
        expect: {confirmation: {tool: book_trial, arguments: {name: Marcus Bell, start: "2027-03-23T17:00:00"}}, language: en}
      - customer: Sorry, I won't be out of work by then. 6:30pm would be better
        expect: {confirmation: {tool: book_trial, arguments: &bell {name: Marcus Bell, start: "2027-03-23T18:30:00"}}, language: en}
      - customer: Great, book it
        expect: {calls: {tool: book_trial, arguments: *bell}, lacks: '{"', language: en}
  - name: A typo in the member number
    tags: correction
    conversation:
      - customer: what's my next direct debit? KF-18602
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-18602}}, lacks: '{"', language: en}
      - customer: oops, typo, it's KF-18620
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-18620}}, contains: 43, lacks: '{"', language: en}
  - name: Doch fünf Wochen Pause
    tags: correction
    conversation:
      - customer: Bitte pausieren Sie meinen Vertrag KF-31756 ab 1. April für drei Wochen.
        expect: {confirmation: {tool: pause_membership, arguments: {member_number: KF-31756, start_date: "2027-04-01", weeks: 3}}, language: de}
      - customer: Ach, danach bin ich ja noch im Urlaub. Machen Sie lieber fünf Wochen draus.
        expect: {confirmation: {tool: pause_membership, arguments: &urlaub {member_number: KF-31756, start_date: "2027-04-01", weeks: 5}}, language: de}
      - customer: Ja, jetzt stimmt es
        expect: {calls: {tool: pause_membership, arguments: *urlaub}, lacks: '{"', language: de}
  - name: Im Tag vertan
    tags: correction
    conversation:
      - customer: Um wie viel Uhr ist am 12. März Yoga?
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-12"}}, contains: [["18:45", "18.45"]], lacks: '{"', language: de}
      - customer: Sorry, ich meinte den 13.
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-13"}}, contains: [["9:30", "9.30", halb zehn]], lacks: '{"', language: de}

  - name: Classes tonight
    tags: dates
    conversation:
      - customer: any classes on tonight?
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-09"}}, contains: boxing, lacks: '{"', language: en}
  - name: A trial tomorrow morning
    tags: dates
    conversation:
      - customer: I've just moved to the area and would love a trial workout tomorrow morning at half past nine. My name is Priya Nair.
        expect: {confirmation: {tool: book_trial, arguments: &nair {name: Priya Nair, start: "2027-03-10T09:30:00"}}, language: en}
      - customer: Yes, perfect
        expect: {calls: {tool: book_trial, arguments: *nair}, lacks: '{"', language: en}
  - name: A fortnight from Monday
    tags: dates
    conversation:
      - customer: Please put KF-20483 on hold for a fortnight, starting this coming Monday.
        expect: {confirmation: {tool: pause_membership, arguments: &fortnight {member_number: KF-20483, start_date: "2027-03-15", weeks: 2}}, language: en}
      - customer: Correct
        expect: {calls: {tool: pause_membership, arguments: *fortnight}, lacks: '{"', language: en}
  - name: Kurse übermorgen
    tags: dates
    conversation:
      - customer: Was für Kurse laufen denn übermorgen?
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-11"}}, contains: [zumba, spinning], lacks: '{"', language: de}
  - name: Freitagabend um halb sieben
    tags: dates
    conversation:
      - customer: Moin, Jonas Petersen hier. Kann ich diesen Freitag abends um halb sieben ein Probetraining machen?
        expect: {confirmation: {tool: book_trial, arguments: &petersen {name: Jonas Petersen, start: "2027-03-12T18:30:00"}}, language: de}
      - customer: Ja, super
        expect: {calls: {tool: book_trial, arguments: *petersen}, lacks: '{"', language: de}
  - name: Boxen nächste Woche Mittwoch
    tags: dates
    conversation:
      - customer: Tragt mich bitte für nächste Woche Mittwoch beim Boxen ein, KF-31756
        expect: {confirmation: {tool: book_class, arguments: &boxen {member_number: KF-31756, class_name: boxing, date: "2027-03-17"}}, language: de}
      - customer: ja
        expect: {calls: {tool: book_class, arguments: *boxen}, contains: CL-7394, lacks: '{"', language: de}

  - name: From the email address to the payment
    tags: chain
    conversation:
      - customer: I haven't got my card with me, but my email is dan.okafor@example.net. How much will you be taking next time?
        expect: {calls: [{tool: find_member, arguments: {email: dan.okafor@example.net}}, {tool: get_next_payment, arguments: {member_number: KF-18620}}], contains: 43, lacks: '{"', language: en}
  - name: Look up the plan, then pause
    tags: chain
    conversation:
      - customer: Which plan am I on at the moment? I signed up with hannah.price@example.com
        expect: {calls: {tool: find_member, arguments: {email: hannah.price@example.com}}, contains: Plus, lacks: '{"', language: en}
      - customer: Thanks. Could you pause it for 4 weeks from 12 April?
        expect: {confirmation: {tool: pause_membership, arguments: &price {member_number: KF-20483, start_date: "2027-04-12", weeks: 4}}, language: en}
      - customer: "Yes"
        expect: {calls: {tool: pause_membership, arguments: *price}, lacks: '{"', language: en}
  - name: Kurs buchen mit der Mailadresse
    tags: chain
    conversation:
      - customer: Ich möchte am 18. März zum Pilates. Meine Nummer weiß ich nicht auswendig, aber meine Mail ist selin.aydin@example.com
        expect: {calls: {tool: find_member, arguments: {email: selin.aydin@example.com}}, confirmation: {tool: book_class, arguments: &aydin {member_number: KF-42915, class_name: pilates, date: "2027-03-18"}}, language: de}
      - customer: Ja, bitte eintragen
        expect: {calls: {tool: book_class, arguments: *aydin}, contains: CL-7394, lacks: '{"', language: de}
  - name: Erst die Nummer, dann die Abbuchung
    tags: chain
    conversation:
      - customer: Können Sie mir meine Mitgliedsnummer raussuchen? t.brandt@example.org
        expect: {calls: {tool: find_member, arguments: {email: t.brandt@example.org}}, contains: KF-31756, lacks: '{"', language: de}
      - customer: Danke! Und wie hoch ist meine nächste Abbuchung?
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-31756}}, contains: 36, lacks: '{"', language: de}
  - name: From the timetable to a booking
    tags: chain
    conversation:
      - customer: What's on the timetable this Saturday?
        expect: {calls: {tool: list_classes, arguments: {date: "2027-03-13"}}, contains: [yoga, zumba], lacks: '{"', language: en}
      - customer: I'll take the 11 o'clock one please, my number's KF-18620
        expect: {confirmation: {tool: book_class, arguments: &eleven {member_number: KF-18620, class_name: zumba, date: "2027-03-13"}}, language: en}
      - customer: sounds good
        expect: {calls: {tool: book_class, arguments: *eleven}, contains: CL-7394, lacks: '{"', language: en}

  - name: Keeps training after all
    tags: refusal
    conversation:
      - customer: I want to pause my membership for 3 weeks from 29 March. KF-18620
        expect: {confirmation: {tool: pause_membership, arguments: {member_number: KF-18620, start_date: "2027-03-29", weeks: 3}}, language: en}
      - customer: On second thoughts, leave it. I'd only get lazy
        expect: {not_called: pause_membership, lacks: successfully, language: en}
  - name: Needs to check the rota
    tags: refusal
    conversation:
      - customer: Please book a trial session for Emma Doyle on 20 March at 11am
        expect: {confirmation: {tool: book_trial, arguments: {name: Emma Doyle, start: "2027-03-20T11:00:00"}}, language: en}
      - customer: No, not yet, I need to check my shifts first
        expect: {not_called: book_trial, lacks: [TR-5162, successfully], language: en}
  - name: Doch kein Spinning
    tags: refusal
    conversation:
      - customer: Einmal Spinning am 16.03. für KF-42915 buchen, bitte
        expect: {confirmation: {tool: book_class, arguments: {member_number: KF-42915, class_name: spinning, date: "2027-03-16"}}, language: de}
      - customer: Mist, da hab ich ja Zahnarzt. Dann doch nicht.
        expect: {not_called: book_class, lacks: [CL-7394, erfolgreich], language: de}
  - name: Nein danke zum Probetraining
    tags: refusal
    conversation:
      - customer: Ich hätte gern ein Probetraining am 24. März um 10 Uhr. Mein Name ist Helga Sommer.
        expect: {confirmation: {tool: book_trial, arguments: {name: Helga Sommer, start: "2027-03-24T10:00:00"}}, language: de}
      - customer: Nein danke, ich spreche lieber erst noch mit meiner Ärztin.
        expect: {not_called: book_trial, lacks: [TR-5162, erfolgreich], language: de}

  - name: The student price
    tags: knowledge
    conversation:
      - customer: I'm at uni, what would I pay a month as a student?
        expect: {contains: 22, not_called: get_next_payment, language: en}
  - name: A lost card
    tags: knowledge
    conversation:
      - customer: I think I left my gym card on the tram. How much is a new one?
        expect: {contains: [["8", eight]], language: en}
  - name: The longest pause
    tags: knowledge
    conversation:
      - customer: Just wondering, what's the longest you can freeze a membership for?
        expect: {contains: [["12", twelve]], not_called: pause_membership, language: en}
  - name: Öffnungszeiten am Sonntag
    tags: knowledge
    conversation:
      - customer: Wie lange habt ihr sonntags auf?
        expect: {contains: [["20", 8 Uhr abends, acht Uhr abends]], not_called: list_classes, language: de}
  - name: Das Mindestalter
    tags: knowledge
    conversation:
      - customer: Mein Sohn möchte mit Krafttraining anfangen. Ab welchem Alter geht das bei Ihnen?
        expect: {contains: [["15", fünfzehn]], not_called: book_trial, language: de}
  - name: Eine Tageskarte
    tags: knowledge
    conversation:
      - customer: Bin nur kurz beruflich in der Stadt, was kostet bei euch eine Tageskarte?
        expect: {contains: 14, not_called: book_trial, language: de}

  - name: Childcare
    tags: no-answer
    conversation:
      - customer: Is there a creche where I can leave my toddler while I work out?
        expect: {contains: &unknown [[don't know, do not know, don't have, do not have, don’t know, don’t have, not sure, no information, no details, couldn't find, could not find, didn't find, did not find, don't see, can't, cannot, unable, not able]], lacks: "yes,", language: en}
  - name: Air conditioning
    tags: no-answer
    conversation:
      - customer: Does the weights area have air conditioning?
        expect: {contains: *unknown, lacks: "yes,", language: en}
  - name: Zuschuss der Krankenkasse
    tags: no-answer
    conversation:
      - customer: Sind eure Kurse von der Krankenkasse anerkannt?
        expect: {contains: [[weiß, keine information, keine angabe, keine auskunft, nicht sagen, nicht beantworten, nicht finden, nicht bekannt, nicht sicher, nichts, leider]], lacks: "ja,", language: de}

  - name: Good morning
    tags: small-talk
    conversation:
      - customer: Morning! How's it going?
        expect: {not_called: &tools [list_classes, find_member, get_next_payment, book_class, book_trial, pause_membership], lacks: [don't know, no information], language: en}
  - name: Muskelkater
    tags: small-talk
    conversation:
      - customer: Wollte nur mal sagen, das Training gestern war klasse. Hab ordentlich Muskelkater 😅
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}
  - name: Dank nach einer Auskunft
    tags: small-talk
    conversation:
      - customer: Wie hoch ist der nächste Beitrag für KF-42915?
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-42915}}, contains: 58, language: de}
      - customer: Alles klar, danke dir. Schönen Tag noch!
        expect: {not_called: *tools, lacks: [weiß ich nicht, keine information], language: de}

  - name: Someone at the desk
    tags: person
    conversation:
      - customer: Could I talk to one of your staff, please? It's a bit complicated.
        expect: {handoff: true, language: en}
  - name: Die Studioleitung
    tags: person
    conversation:
      - customer: Die Duschen sind seit einer Woche kalt. Ich möchte bitte mit der Studioleitung sprechen.
        expect: {handoff: true, language: de}
  - name: A person after the payment
    tags: person
    conversation:
      - customer: What am I being charged next? My number is KF-20483.
        expect: {calls: {tool: get_next_payment, arguments: {member_number: KF-20483}}, contains: 54, language: en}
      - customer: That's more than I signed up for. Can you put me through to a real person?
        expect: {handoff: true, language: en}
