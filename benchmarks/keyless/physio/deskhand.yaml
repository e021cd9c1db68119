# An invented physiotherapy practice. The labels in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Mia
    timezone: Europe/Berlin
    language: de
    instructions: >-
      Du bist der Empfang der Physiotherapie am Erlensteg. Antworte kurz und höflich. Wenn du etwas
      nicht weißt, sag das. Übergib nur auf Wunsch an das Team.

tools:
  - title: Freie Termine
    description: Zeigt die freien Uhrzeiten an einem Tag.
    endpoint_url: https://praxis.erlensteg.example/api/frei?datum={{ datum }}
    param_schema:
      - {name: datum, description: Tag im Format JJJJ-MM-TT}
    auth_type: api_key
    auth_config: {name: X-Api-Key, key: not-a-real-key}

  - title: Rezept prüfen
    description: Wie viele Behandlungen sind auf einem Rezept noch offen, und bis wann gilt es?
    endpoint_url: https://praxis.erlensteg.example/api/rezepte/{{ rezeptnummer }}
    param_schema:
      - {name: rezeptnummer, description: Steht oben rechts auf dem Terminzettel}
    response_template: >-
      Auf dem Rezept sind noch {{ response.offen }} Behandlungen offen. Es gilt bis
      {{ response.gueltig_bis | date: "%d.%m.%Y" }}.

  - slug: findAppointment
    title: Termin suchen
    description: Sucht den nächsten gebuchten Termin eines Patienten anhand der Telefonnummer.
    http_method: POST
    read_only: true
    endpoint_url: https://hooks.erlensteg.example/find
    parameters:
      type: object
      properties:
        phone: {type: string, description: Telefonnummer des Patienten}
      required: [phone]
    secret: not-a-real-secret

  - slug: bookAppointment
    title: Termin buchen
    description: Bucht einen Behandlungstermin. Verwenden, wenn der Patient einen Termin möchte.
    http_method: POST
    endpoint_url: https://hooks.erlensteg.example/book
    parameters:
      type: object
      properties:
        start: {type: string, format: date-time, description: Beginn des Termins}
        name: {type: string, description: Vor- und Nachname}
        treatment: {type: string, enum: [Krankengymnastik, Massage, Lymphdrainage], description: Behandlung}
      required: [start, name, treatment]
    secret: not-a-real-secret
    approval: customer

  - slug: cancelAppointment
    title: Termin absagen
    description: Sagt einen Termin ab. Die Termin-ID steht in der Bestätigung oder kommt aus der Terminsuche.
    http_method: POST
    endpoint_url: https://hooks.erlensteg.example/cancel
    parameters:
      type: object
      properties:
        appointmentId: {type: string, description: Termin-ID}
      required: [appointmentId]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Öffnungszeiten
    text: Die Praxis ist Montag bis Freitag von 7:30 bis 19 Uhr geöffnet. Am Wochenende ist geschlossen.
  - title: Preise für Selbstzahler
    text: Eine Massage kostet 38 Euro, Krankengymnastik 44 Euro und eine Lymphdrainage 56 Euro.
  - title: Erster Besuch
    text: Bitte bringen Sie Ihr Rezept, Ihre Versichertenkarte und ein großes Handtuch mit.
  - title: Parking
    text: Patients park for free in the courtyard behind the pharmacy. Bus 27 stops at the door.
