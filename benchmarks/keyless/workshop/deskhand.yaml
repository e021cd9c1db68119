# An invented car workshop. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Toni
    timezone: Europe/Berlin
    instructions: >-
      Du bist die Serviceannahme von Kfz-Technik Rehwinkel, einer freien Autowerkstatt. Antworte
      kurz, freundlich und in der Sprache des Kunden. Wenn du etwas nicht weißt, sag das. Gib nur an
      einen Kollegen ab, wenn der Kunde darum bittet.

tools:
  - slug: fahrzeug_suchen
    title: Fahrzeug suchen
    description: >-
      Sucht ein Kundenfahrzeug über das Kennzeichen. Liefert Modell, Fälligkeit der HU, eingelagerte
      Reifen, die Nummer des laufenden Auftrags und den nächsten Termin.
    endpoint_url: https://dms.rehwinkel.example/api/fahrzeuge?kennzeichen={{ kennzeichen }}
    param_schema:
      - {name: kennzeichen, description: "Amtliches Kennzeichen, z. B. B-XY 123"}
    auth_type: api_key
    auth_config: {name: X-Api-Key, key: not-a-real-key}

  - slug: auftragsstatus
    title: Auftragsstatus
    description: >-
      Stand und Kosten einer Reparatur. Die Auftragsnummer steht auf dem Annahmeschein oder kommt
      aus der Fahrzeugsuche.
    endpoint_url: https://dms.rehwinkel.example/api/auftraege/{{ auftragsnummer }}
    param_schema:
      - {name: auftragsnummer, description: "Auftragsnummer, z. B. A-10000"}
    auth_type: api_key
    auth_config: {name: X-Api-Key, key: not-a-real-key}
    response_template: >-
      Auftrag {{ response.nummer }} ({{ response.arbeit }}): {{ response.status }}. Abholung ab
      {{ response.abholung_tag | date: "%d.%m.%Y" }}, {{ response.abholung_zeit }} Uhr. Kosten:
      {{ response.kosten }} Euro.

  - slug: freie_termine
    title: Freie Termine
    description: Listet die Uhrzeiten, zu denen wir an einem Tag noch ein Fahrzeug annehmen können.
    endpoint_url: https://planer.rehwinkel.example/frei?tag={{ tag }}
    param_schema:
      - {name: tag, description: Datum als JJJJ-MM-TT}

  - slug: termin_buchen
    title: Werkstatttermin buchen
    description: Trägt einen Termin im Werkstattplaner ein.
    http_method: POST
    endpoint_url: https://planer.rehwinkel.example/termine
    parameters:
      type: object
      properties:
        kennzeichen: {type: string, description: Kennzeichen des Fahrzeugs}
        leistung: {type: string, enum: [Inspektion, Ölwechsel, Räderwechsel, Hauptuntersuchung, Klimaservice], description: Was gemacht werden soll}
        datum: {type: string, format: date, description: Tag des Termins}
        uhrzeit: {type: string, description: "Uhrzeit der Abgabe, HH:MM"}
      required: [kennzeichen, leistung, datum, uhrzeit]
    secret: not-a-real-secret
    response_template: Der Termin ist eingetragen. Die Terminnummer lautet {{ response.terminnummer }}.
    approval: customer

  - slug: termin_stornieren
    title: Termin stornieren
    description: Storniert einen Werkstatttermin. Die Terminnummer steht in der Bestätigung und beim Fahrzeug.
    http_method: DELETE
    endpoint_url: https://planer.rehwinkel.example/termine/{{ terminnummer }}
    param_schema:
      - {name: terminnummer, description: "Terminnummer, z. B. WT-1000"}
    secret: not-a-real-secret
    approval: customer

  - slug: ersatzwagen_reservieren
    title: Ersatzwagen reservieren
    description: Reserviert einen Ersatzwagen für die Zeit, in der das Auto bei uns ist.
    http_method: POST
    endpoint_url: https://planer.rehwinkel.example/ersatzwagen
    parameters:
      type: object
      properties:
        name: {type: string, description: Vor- und Nachname des Fahrers}
        ab: {type: string, format: date, description: Erster Tag}
        tage: {type: integer, minimum: 1, maximum: 14, description: Dauer in Tagen}
      required: [name, ab, tage]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Öffnungszeiten
    text: >-
      Die Werkstatt ist montags bis freitags von 7:30 bis 18 Uhr geöffnet, samstags von 9 bis 13 Uhr.
      An Sonn- und Feiertagen ist geschlossen.
  - title: Anfahrt
    text: >-
      Sie finden uns im Gewerbegebiet Nord, Schlehenweg 14, Hollenstadt. Die Buslinie 6 hält fünf
      Gehminuten entfernt. Kundenparkplätze sind links neben der Halle.
  - title: Abgabe außerhalb der Öffnungszeiten
    text: >-
      Sie können Ihr Auto schon am Vorabend auf dem Hof abstellen. Werfen Sie den Schlüssel in den
      Nachttresor neben Tor 2. Umschläge dafür liegen im Fach darunter.
  - title: Hauptuntersuchung
    text: >-
      Der Prüfer ist an jedem Werktag bei uns im Haus. Die Hauptuntersuchung (TÜV) kostet mit
      Abgasuntersuchung 149 Euro. Bitte bringen Sie den Fahrzeugschein mit.
  - title: Räderwechsel und Einlagerung
    text: >-
      Ein Räderwechsel kostet 34 Euro und dauert etwa eine halbe Stunde. Für 55 Euro pro Saison
      lagern wir Ihre Reifen ein, die Wäsche ist dabei.
  - title: Inspektion und Ölwechsel
    text: >-
      Wir warten alle Marken nach Herstellervorgabe, die Herstellergarantie bleibt erhalten. Eine
      Inspektion kostet ab 219 Euro, ein Ölwechsel mit Filter ab 89 Euro.
  - title: Ersatzwagen
    text: >-
      Ein Ersatzwagen kostet 29 Euro am Tag, 100 Kilometer sind frei. Der Fahrer muss mindestens
      21 Jahre alt sein und bei der Abholung den Führerschein zeigen.
  - title: Bezahlung
    text: >-
      Die Rechnung wird bei der Abholung bezahlt, bar oder mit Girocard, Visa oder Mastercard. Ab
      500 Euro ist eine Zahlung in sechs Raten möglich.
  - title: Garantie auf Reparaturen
    text: Auf unsere Arbeit und alle eingebauten Neuteile geben wir 24 Monate Garantie.
  - title: Pannenhilfe
    text: >-
      Unseren Abschleppdienst erreichen Sie rund um die Uhr unter 0171 3920045. Im Umkreis von
      25 Kilometern kostet das Abschleppen pauschal 95 Euro.
