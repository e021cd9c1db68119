# An invented florist. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Marlene
    timezone: Europe/Berlin
    instructions: >-
      Du arbeitest im Kundenservice von Blumen Wiesenklee, einem Blumenladen mit Lieferdienst in
      Kassel. Antworte freundlich, kurz und in der Sprache der Kundschaft. Wenn du etwas nicht weißt,
      sag das. Übergib nur dann an das Team, wenn jemand darum bittet.

tools:
  - slug: check_delivery
    title: Lieferung prüfen
    description: Zeigt für eine Postleitzahl und einen Tag die freien Lieferfenster und die Liefergebühr.
    endpoint_url: https://shop.wiesenklee.example/api/delivery?postcode={{ postcode }}&date={{ date }}
    param_schema:
      - {name: postcode, description: Fünfstellige Postleitzahl der Lieferadresse}
      - {name: date, description: "Liefertag, JJJJ-MM-TT"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: find_order
    title: Bestellung suchen
    description: >-
      Findet die letzte Bestellung zu einer E-Mail-Adresse. Liefert Bestellnummer, Strauß und Betrag,
      aber nicht den Lieferstatus.
    http_method: POST
    read_only: true
    endpoint_url: https://shop.wiesenklee.example/api/orders/search
    parameters:
      type: object
      properties:
        email: {type: string, format: email, description: "E-Mail-Adresse, mit der bestellt wurde"}
      required: [email]
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: track_order
    title: Lieferstatus
    description: >-
      Zeigt, wo eine Bestellung gerade ist und wann sie ankommt. Die Bestellnummer steht in der
      Bestätigungsmail oder lässt sich mit der Bestellsuche finden.
    endpoint_url: https://shop.wiesenklee.example/api/orders/{{ order_number }}/tracking
    param_schema:
      - {name: order_number, description: "Bestellnummer, z. B. WK-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: >-
      Die Bestellung {{ response.order_number }} ist {{ response.status }}. Sie kommt voraussichtlich
      {{ response.eta }} an.

  - slug: order_bouquet
    title: Strauß bestellen
    description: Bestellt einen Blumenstrauß zur Lieferung an eine Adresse.
    http_method: POST
    endpoint_url: https://shop.wiesenklee.example/api/orders
    parameters:
      type: object
      properties:
        bouquet: {type: string, enum: [rosen, tulpen, lilien, wiesenblumen], description: Art des Straußes}
        recipient: {type: string, description: Vor- und Nachname der beschenkten Person}
        address: {type: string, description: "Lieferadresse mit Straße, Hausnummer und Ort"}
        date: {type: string, format: date, description: Liefertag}
        card_text: {type: string, description: "Text für die Grußkarte, falls gewünscht"}
      required: [bouquet, recipient, address, date]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: Der Strauß ist bestellt. Die Bestellnummer lautet {{ response.order_number }}.
    approval: customer

  - slug: cancel_order
    title: Bestellung stornieren
    description: Storniert eine Bestellung anhand ihrer Bestellnummer.
    http_method: POST
    endpoint_url: https://shop.wiesenklee.example/api/orders/{{ order_number }}/cancel
    param_schema:
      - {name: order_number, description: Bestellnummer}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

  - slug: book_consultation
    title: Beratungstermin buchen
    description: Bucht einen Beratungstermin im Laden, etwa für Hochzeits-, Fest- oder Trauerfloristik.
    http_method: POST
    endpoint_url: https://hooks.wiesenklee.example/consultations
    parameters:
      type: object
      properties:
        name: {type: string, description: Vor- und Nachname}
        start: {type: string, format: date-time, description: Datum und Uhrzeit des Termins}
      required: [name, start]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Öffnungszeiten
    text: >-
      Der Laden ist montags bis freitags von 8 bis 18:30 Uhr und samstags von 9 bis 14 Uhr geöffnet.
      An Sonn- und Feiertagen ist geschlossen.
  - title: Adresse und Anfahrt
    text: >-
      Sie finden uns in der Färbergasse 27 in Kassel, gleich neben der Haltestelle Altmarkt. Im Hof
      gibt es drei kostenlose Kundenparkplätze.
  - title: Sträuße und Preise
    text: >-
      Wir liefern vier Sträuße: Tulpen für 24 €, Wiesenblumen für 32 €, Lilien für 38 € und Rosen für
      45 €. Eine handgeschriebene Grußkarte ist kostenlos.
  - title: Lieferung
    text: >-
      Wir liefern montags bis samstags in Kassel und Umgebung. Wer bis 13 Uhr bestellt, bekommt die
      Blumen noch am selben Tag. Gebühr und freie Lieferfenster hängen von Postleitzahl und Tag ab.
  - title: Wenn niemand zu Hause ist
    text: >-
      Öffnet niemand, geben wir den Strauß bei Nachbarn ab und werfen eine Benachrichtigung in den
      Briefkasten. Klappt auch das nicht, kommen wir am nächsten Werktag kostenlos noch einmal.
  - title: Bezahlung
    text: >-
      Nach der Bestellung können Sie per PayPal, Kreditkarte oder Überweisung zahlen. Im Laden nehmen
      wir auch Bargeld und Girocard.
  - title: Stornierung
    text: >-
      Bis 17 Uhr am Tag vor der Lieferung können Sie kostenlos stornieren. Danach berechnen wir die
      Hälfte des Preises.
  - title: Frischegarantie
    text: >-
      Wir garantieren 7 Tage Frische. Welkt ein Strauß früher, schicken Sie uns ein Foto, und wir
      ersetzen ihn kostenlos.
  - title: Pflege und Haustiere
    text: >-
      Schneiden Sie die Stiele schräg an und wechseln Sie alle zwei Tage das Wasser. Lilien und Tulpen
      sind für Katzen giftig. Rosen sind für Katzen ungiftig.
  - title: Hochzeiten, Feste und Trauerfloristik
    text: >-
      Brautsträuße gibt es ab 85 €, Trauerkränze ab 120 €. Die Beratung im Laden ist kostenlos und
      dauert etwa 45 Minuten.
