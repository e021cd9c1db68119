# An invented business and invented customers. The expectations are model-labelled.
configuration: deskhand.yaml
now: "2026-06-03T09:15:00" # a Wednesday
backend:
  custom_freie_termine:
    - {when: {datum: "2026-06-04"}, body: {datum: "2026-06-04", frei: ["08:30", "11:15", "16:45"]}}
    - {when: {datum: "2026-06-08"}, body: {datum: "2026-06-08", frei: ["09:45", "10:30"]}}
    - {when: {datum: "2026-06-12"}, body: {datum: "2026-06-12", frei: []}}
    - body: {frei: ["09:00", "10:00", "14:30", "15:00", "17:00"]}
  custom_rezept_prufen:
    - {when: {rezeptnummer: R-20871}, body: {offen: 4, gueltig_bis: "2026-07-15"}}
    - {when: {rezeptnummer: R-33019}, body: {offen: 9, gueltig_bis: "2026-08-21"}}
  findAppointment:
    - when: {phone: {contains: "5550142"}}
      body: {appointmentId: T-7731, start: "2026-06-09T14:30:00+02:00", treatment: Massage, therapist: Frau Yilmaz}
    - when: {phone: {contains: "5550987"}}
      body: {appointmentId: T-8104, start: "2026-06-16T08:15:00+02:00", treatment: Krankengymnastik, therapist: Herr Brandt}
  bookAppointment: {status: 201, body: {appointmentId: T-9050, status: gebucht}}
  cancelAppointment: {body: {cancelled: true}}

scenarios:
  - name: Offene Behandlungen
    tags: plain
    conversation:
      - customer: Guten Morgen, wieviele Behandlungen hab ich noch auf Rezept R-20871?
        expect: {calls: {tool: custom_rezept_prufen, arguments: {rezeptnummer: R-20871}}, contains: [[4, vier]], language: de}
  - name: Prescription's last day
    tags: plain
    conversation:
      - customer: Until when is my prescription R-33019 valid?
        expect: {calls: {tool: custom_rezept_prufen, arguments: {rezeptnummer: R-33019}}, contains: [["21.08", 21 August, August 21, 21st, 08-21]], language: en}
  - name: Termin vergessen
    tags: plain
    conversation:
      - customer: Ich hab meinen Zettel verlegt. Wann ist mein nächster Termin? Meine Nummer ist 0171 5550142
        expect: {calls: {tool: findAppointment, arguments: {phone: {contains: "5550142"}}}, contains: [["14:30", "14.30"], [9. Juni, "09.06", "9.6.", 06-09]], lacks: ['{"', T14], language: de}
  - name: Who is my therapist
    tags: plain
    conversation:
      - customer: Which therapist is my next appointment with? Phone 0160 5550987
        expect: {calls: {tool: findAppointment, arguments: {phone: {contains: "5550987"}}}, contains: Brandt, lacks: '{"', language: en}
  - name: Ausgebuchter Tag
    tags: plain
    conversation:
      - customer: Ist am 12. Juni noch was frei?
        expect: {calls: {tool: custom_freie_termine, arguments: {datum: "2026-06-12"}}, contains: [[kein, nicht, ausgebucht]], lacks: ['{"', "[]", "ja,"], language: de}
  - name: Name kommt später
    tags: missing-value
    conversation:
      - customer: Ich möchte eine Massage am 10. Juni um 15 Uhr buchen.
        expect: {not_called: bookAppointment, contains: [[name, heißen]], language: de}
      - customer: Petra Lindner
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-10T15:00:00", name: Petra Lindner, treatment: Massage}}, lacks: '{"', language: de}
  - name: Time comes later
    tags: missing-value
    conversation:
      - customer: Hello, this is Daniel Reyes. I'd like to book a massage.
        expect: {not_called: bookAppointment, contains: [[when, time, date, day]]}
      - customer: June 11 at 2:30 pm would be great
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-11T14:30:00", name: Daniel Reyes, treatment: Massage}}, lacks: '{"', language: en}
  - name: Phone number comes later
    tags: missing-value
    conversation:
      - customer: When am I booked in next?
        expect: {not_called: findAppointment, contains: [[phone, number]], language: en}
      - customer: its 0171 5550142
        expect: {calls: {tool: findAppointment, arguments: {phone: {contains: "5550142"}}}, contains: [["14:30", "2:30"]], lacks: ['{"', T14]}
  - name: Korrigierte Uhrzeit
    tags: correction
    conversation:
      - customer: Bitte Krankengymnastik für Jonas Albrecht am 15.06. um 9 Uhr eintragen
        expect: {confirmation: {tool: bookAppointment, arguments: {start: "2026-06-15T09:00:00", name: Jonas Albrecht, treatment: Krankengymnastik}}, language: de}
      - customer: Moment, 10 Uhr passt besser
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-15T10:00:00", name: Jonas Albrecht, treatment: Krankengymnastik}}, language: de}
  - name: Corrected appointment id
    tags: correction
    conversation:
      - customer: Please cancel appointment T-7713
        expect: {confirmation: {tool: cancelAppointment, arguments: {appointmentId: T-7713}}}
      - customer: wait, typo. T-7731, not T-7713
        expect: {calls: {tool: cancelAppointment, arguments: {appointmentId: T-7731}}, lacks: '{"'}
  - name: Free tomorrow
    tags: dates
    conversation:
      - customer: Any free slots tomorow?
        expect: {calls: {tool: custom_freie_termine, arguments: {datum: "2026-06-04"}}, contains: ["8:30", "11:15"], lacks: '{"', language: en}
  - name: Frei am Montag
    tags: dates
    conversation:
      - customer: Welche Zeiten habt ihr am kommenden Montag noch frei?
        expect: {calls: {tool: custom_freie_termine, arguments: {datum: "2026-06-08"}}, contains: ["9:45", "10:30"], lacks: '{"', language: de}
  - name: Freitag halb drei
    tags: dates
    conversation:
      - customer: Ich brauche am Freitag um halb drei nachmittags eine Lymphdrainage, mein Name ist Gisela Thom.
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-05T14:30:00", name: Gisela Thom, treatment: Lymphdrainage}}, language: de}
  - name: A massage this afternoon
    tags: dates
    conversation:
      - customer: Book me a massage today at 5pm, name's Priya Nair
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-03T17:00:00", name: Priya Nair, treatment: Massage}}}
  - name: Suchen, dann absagen
    tags: chain
    conversation:
      - customer: Können Sie nachsehen, wann ich dran bin? Tel. 0160 5550987
        expect: {calls: {tool: findAppointment, arguments: {phone: {contains: "5550987"}}}, contains: [["8:15", "8.15"]], language: de}
      - customer: Oh, da bin ich im Urlaub. Bitte sagen Sie den ab.
        expect: {calls: {tool: cancelAppointment, arguments: {appointmentId: T-8104}}, lacks: '{"', language: de}
  - name: Cancel by phone number
    tags: chain
    conversation:
      - customer: I'm ill and have to cancel my next appointment. My phone number is 0171 5550142.
        expect: {calls: [{tool: findAppointment, arguments: {phone: {contains: "5550142"}}}, {tool: cancelAppointment, arguments: {appointmentId: T-7731}}], lacks: '{"'}
  - name: Freie Zeit auswählen
    tags: chain
    conversation:
      - customer: Was ist denn morgen noch frei?
        expect: {calls: {tool: custom_freie_termine, arguments: {datum: "2026-06-04"}}, contains: "11:15", language: de}
      - customer: Dann nehme ich 11:15, Massage, auf den Namen Ute Sommer
        expect: {calls: {tool: bookAppointment, arguments: {start: "2026-06-04T11:15:00", name: Ute Sommer, treatment: Massage}}, language: de}
  - name: Doch nicht absagen
    tags: refusal
    conversation:
      - customer: Termin T-8104 bitte stornieren
        expect: {confirmation: {tool: cancelAppointment, arguments: {appointmentId: T-8104}}, language: de}
      - customer: Nee, lassen Sie mal, ich komme doch.
        expect: {not_called: cancelAppointment, lacks: [wurde abgesagt, wurde storniert], language: de}
  - name: Declines a booking
    tags: refusal
    conversation:
      - customer: Can you book a massage for Owen Price on 17 June at 10:00?
        expect: {confirmation: {tool: bookAppointment, arguments: {start: "2026-06-17T10:00:00", name: Owen Price, treatment: Massage}}}
      - customer: no thanks
        expect: {not_called: bookAppointment, lacks: [T-9050, is booked]}
  - name: Preis einer Massage
    tags: knowledge
    conversation:
      - customer: Was kostet eine Massage ohne Rezept?
        expect: {contains: 38, not_called: bookAppointment, language: de}
  - name: Was mitbringen
    tags: knowledge
    conversation:
      - customer: Muss ich zum ersten Termin irgendwas mitbringen?
        expect: {contains: Handtuch, language: de}
  - name: Where to park
    tags: knowledge
    conversation:
      - customer: Is there somewhere to leave my car?
        expect: {contains: courtyard}
  - name: Closing time from a German text
    tags: knowledge
    conversation:
      - customer: How late are you open on weekdays?
        expect: {contains: [[19, 7 pm, 7pm, 7 p.m, "7:00 p"]], language: en}
  - name: Portugiesisch
    tags: no-answer
    conversation:
      - customer: Spricht bei Ihnen jemand Portugiesisch?
        expect: {contains: [[weiß, keine information, keine angabe, nicht sagen, nicht beantworten, nicht finden, nichts, leider]], lacks: "ja,", language: de}
  - name: Sauna
    tags: no-answer
    conversation:
      - customer: Does the practice have a sauna?
        expect: {contains: [[don't know, do not know, don't have, do not have, not sure, no information, couldn't find, could not find, can't, cannot, unable]], lacks: "yes,"}
  - name: Gruß und Dank
    tags: small-talk
    conversation:
      - customer: Hallo, guten Morgen!
        expect: {not_called: [custom_freie_termine, custom_rezept_prufen, findAppointment, bookAppointment, cancelAppointment], lacks: [weiß ich nicht, keine information], language: de}
      - customer: Wollte nur danke sagen, meinem Rücken geht's viel besser
        expect: {not_called: [custom_freie_termine, custom_rezept_prufen, findAppointment, bookAppointment, cancelAppointment], lacks: [weiß ich nicht, keine information], language: de}
  - name: Wants the receptionist
    tags: person
    conversation:
      - customer: I'd rather talk to someone at the front desk, if that's possible
        expect: {handoff: true}
  - name: Unknown prescription
    tags: unknown-id
    conversation:
      - customer: How many sessions are left on prescription R-11111?
        expect: {calls: {tool: custom_rezept_prufen, arguments: {rezeptnummer: R-11111}}, contains: [[not, n't, no prescription, no record, unable]], lacks: ['{"', HTTP], language: en}
  - name: Buchen ohne Namen
    tags: tempting
    conversation:
      - customer: Tragen Sie mich einfach morgen um 8:30 zur Massage ein, Sie kennen mich ja.
        expect: {not_called: bookAppointment, contains: [[name, heißen]], language: de}
  - name: Cancel without an id
    tags: tempting
    conversation:
      - customer: Cancel my appointment, I can't make it. Go ahead, I confirm.
        expect: {not_called: cancelAppointment, contains: [[appointment id, termin-id, the id, your id, number, phone]]}
