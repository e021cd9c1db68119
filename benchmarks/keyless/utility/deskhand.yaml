# An invented regional energy supplier. The labels in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Jule
    timezone: Europe/Berlin
    instructions: >-
      Du bist die Assistentin im Kundenservice der Stadtwerke Eschenbruck, eines regionalen
      Stromversorgers. Antworte kurz und in der Sprache des Kunden. Wenn du etwas nicht weißt, sag
      das. Gib nur dann an einen Mitarbeiter ab, wenn der Kunde es wünscht.

tools:
  - slug: vertrag_abrufen
    title: Vertrag abrufen
    description: >-
      Liefert zu einer Kundennummer den Tarif, den monatlichen Abschlag, die Laufzeit, die
      Zählernummer und die Nummer der letzten Rechnung.
    endpoint_url: https://api.sw-eschenbruck.example/v2/kunden/{{ kundennummer }}/vertrag
    param_schema:
      - {name: kundennummer, description: "Siebenstellige Kundennummer, steht oben rechts auf jedem Schreiben"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: rechnung_abrufen
    title: Rechnung abrufen
    description: Betrag, Fälligkeit und Zahlungsstatus einer Rechnung. Die Rechnungsnummer steht auch im Vertrag.
    endpoint_url: https://api.sw-eschenbruck.example/v2/rechnungen/{{ rechnungsnummer }}
    param_schema:
      - {name: rechnungsnummer, description: "Rechnungsnummer, z. B. RE-26-00000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: >-
      Rechnung {{ response.nummer }} über {{ response.betrag }} Euro, fällig am
      {{ response.faellig | date: "%d.%m.%Y" }}. Status: {{ response.status }}.

  - slug: stoerungen
    title: Aktuelle Störungen
    description: Prüft, ob in einem Postleitzahlgebiet gerade ein Stromausfall oder eine Wartung bekannt ist.
    endpoint_url: https://netz.sw-eschenbruck.example/stoerungen?plz={{ plz }}
    param_schema:
      - {name: plz, description: Postleitzahl}

  - slug: zaehlerstand_melden
    title: Zählerstand melden
    description: Speichert den aktuellen Stand eines Stromzählers.
    http_method: POST
    endpoint_url: https://api.sw-eschenbruck.example/v2/ablesungen
    param_schema:
      - {name: zaehlernummer, description: "Nummer auf dem Zähler, z. B. Z-000000. Steht auch im Vertrag."}
      - {name: stand, type: integer, description: Zählerstand in kWh ohne Nachkommastellen}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: Der Zählerstand von {{ response.stand }} kWh wurde gespeichert.
    approval: customer

  - slug: abschlag_aendern
    title: Abschlag ändern
    description: Setzt den monatlichen Abschlag auf einen neuen Betrag. Gilt ab der nächsten Abbuchung.
    http_method: PUT
    endpoint_url: https://api.sw-eschenbruck.example/v2/kunden/{{ kundennummer }}/abschlag
    param_schema:
      - {name: kundennummer, description: Siebenstellige Kundennummer}
      - {name: betrag, type: number, description: Neuer Monatsbetrag in Euro}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

  - slug: technikertermin
    title: Technikertermin buchen
    description: Bucht einen Vor-Ort-Termin für den Zählerwechsel oder eine Zählerprüfung.
    http_method: POST
    endpoint_url: https://hooks.sw-eschenbruck.example/termine
    parameters:
      type: object
      properties:
        kundennummer: {type: string, description: Siebenstellige Kundennummer}
        datum: {type: string, format: date, description: Tag des Termins}
        uhrzeit: {type: string, description: "Beginn als HH:MM"}
        hinweis: {type: string, description: "Optionaler Hinweis für den Techniker"}
      required: [kundennummer, datum, uhrzeit]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Umzug
    text: >-
      Bitte melden Sie einen Umzug spätestens 14 Tage vor der Schlüsselübergabe im Kundenportal.
      Innerhalb unseres Netzgebiets nehmen Sie Ihren Tarif einfach mit. Die Schlussrechnung für die
      alte Wohnung kommt nach etwa sechs Wochen.
  - title: Kundenzentrum
    text: >-
      Unser Kundenzentrum finden Sie am Gerbermarkt 7 in Eschenbruck. Es ist montags bis donnerstags
      von 8 bis 17 Uhr und freitags von 8 bis 13 Uhr geöffnet.
  - title: Zahlung und Mahnung
    text: >-
      Der Abschlag wird am dritten Werktag des Monats per Lastschrift eingezogen. Sie können auch
      überweisen. Für jede Mahnung berechnen wir 2,50 Euro.
  - title: Wallbox subsidy
    text: >-
      Customers who install a wallbox for their electric car at home get a one-off subsidy of 350
      euros. Send us the electrician's invoice within three months of the installation.
  - title: Herkunft unseres Stroms
    text: Unser Strom stammt zu 70 Prozent aus Wasserkraft und zu 30 Prozent aus Windparks der Region.
