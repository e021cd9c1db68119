# The sample week, all of it invented. script.py explains the fields.
# The headings say how the conversations below them are meant to end. The server judges for itself.

machines:
  SN-52077: {product: Kestrel Duo espresso machine, warranty_days_left: 590}
  SN-31940: {product: Kestrel Mini grinder, warranty_days_left: 203}
customers:
  "493023125111": {id: 11, first_name: Priya, loyalty_stamps: 4}
  "493023125112": {id: 12, first_name: Emre, loyalty_stamps: 9}
  "493023125113": {id: 13, first_name: Daniel, loyalty_stamps: 0}
orders:
  KC-3101: {customer_id: 11, status: pending, prices: {Tamper: 29}}
  KC-3102: {customer_id: 11, status: shipped, prices: {Espresso beans: 24.9}}
  KC-3201: {customer_id: 12, status: shipped, prices: {Milk jug: 19.5}}
  KC-3202: {customer_id: 12, status: delivered, prices: {Cup: 14, Espresso beans: 24.9}}
  KC-3301: {customer_id: 13, status: delivered, prices: {Kestrel Mini grinder: 249}}

conversations:
  # Resolved: answered from the documents.
  - when: {days_ago: 6, at: "08:12"}
    steps:
      - customer: What time do you open on Sundays?
        finds: [Opening hours]
        assistant: On Sundays we open at 9:00 and close at 22:00.
      - customer: Thanks!
        assistant: You're welcome!
    rating: {score: good}
  - when: {days_ago: 5, at: "17:48"}
    steps:
      - customer: Wie lange habt ihr abends geöffnet?
        finds: [Opening hours]
        assistant: Wir haben jeden Tag bis 22 Uhr geöffnet.
  - when: {days_ago: 3, at: "07:55"}
    steps:
      - customer: Hi! What are your opening hours?
        finds: [Opening hours]
        assistant: >-
          We are open Monday to Friday from 8:00 to 22:00, and at weekends from 9:00 to 22:00.
      - customer: And what is your address?
        finds: [Address]
        assistant: At Falkenhof 12 in Berlin, in the courtyard opposite the park.
    rating: {score: good, comment: Quick and clear.}
  - when: {days_ago: 1, at: "10:21"}
    steps:
      - customer: Wie sind eure Öffnungszeiten?
        finds: [Opening hours]
        assistant: >-
          Wir haben Montag bis Freitag von 8 bis 22 Uhr geöffnet, am Wochenende von 9 bis 22 Uhr.
      - customer: Danke!
        assistant: Gern geschehen!
  - when: {days_ago: 2, at: "15:37"}
    steps:
      - customer: Until when can I drop my machine off at the workshop?
        finds: [Opening hours]
        assistant: The workshop is open on weekdays until 17:00.
  - when: {days_ago: 4, at: "12:03"}
    steps:
      - customer: Wo finde ich euer Café?
        finds: [Address]
        assistant: >-
          Im Falkenhof 12 in Berlin, im Hof gegenüber vom Park. Zur U-Bahn sind es drei Minuten zu
          Fuß.
  - when: {days_ago: 6, at: "19:30"}
    name: Oliver Grant
    steps:
      - customer: How do I descale my Duo?
        finds: [Descaling]
        assistant: >-
          Dissolve one sachet of descaler in a litre of water and run half of it through. Wait 20
          minutes, run the rest, and rinse with two tanks of fresh water.
      - customer: Can I use vinegar instead?
        finds: [Descaling]
        assistant: No, please never use vinegar. Use a descaler.
      - customer: Thanks!
        assistant: You're welcome!
    rating: {score: good, comment: Saved me from the vinegar.}
  - when: {days_ago: 4, at: "20:14"}
    steps:
      - customer: Wie oft muss ich die Maschine entkalken?
        finds: [Descaling]
        assistant: Alle drei Monate, mit einem Beutel Entkalker auf einen Liter Wasser.
    rating: {score: good}
  - when: {days_ago: 2, at: "09:44"}
    steps:
      - customer: Can I wash the burrs of my grinder?
        finds: [Cleaning the grinder]
        assistant: No, they would rust. Unplug the grinder and brush them out once a month.
  - when: {days_ago: 5, at: "11:09"}
    steps:
      - customer: Can I bring my dog?
        finds: ["Can I bring my dog?"]
        assistant: Yes, dogs on a lead are welcome in the café.
      - customer: Great, thank you
        assistant: You're welcome. See you both soon!
    rating: {score: good}
  - when: {days_ago: 1, at: "14:52"}
    steps:
      - customer: Darf mein Hund mit ins Café?
        finds: ["Can I bring my dog?"]
        assistant: Ja, Hunde an der Leine sind im Café willkommen.
  - when: {days_ago: 3, at: "13:26"}
    steps:
      - customer: is there wifi
        finds: ["Do you have Wi-Fi?"]
        assistant: Yes. It is free, and the password is on your receipt.
  - when: {days_ago: 4, at: "09:31"}
    steps:
      - customer: Kann ich bei euch mit Karte zahlen?
        finds: ["How can I pay?"]
        assistant: Ja, wir nehmen Debit- und Kreditkarten und auch Bargeld.
      - customer: Danke!
        assistant: Gern geschehen!
  - when: {days_ago: 2, at: "18:20"}
    steps:
      - customer: How much is shipping to Hamburg?
        finds: ["How much does shipping cost?"]
        assistant: Shipping within Germany costs €4.90, and is free from €50.
    rating: {score: good}
  - when: {days_ago: 6, at: "14:05"}
    name: Svenja Albrecht
    steps:
      - customer: Was kostet der Baristakurs?
        finds: [Baristakurs]
        assistant: Der Baristakurs kostet 79 € pro Person und dauert drei Stunden.
      - customer: Und wann findet er statt?
        finds: [Baristakurs]
        assistant: Immer am ersten Samstag im Monat.
    rating: {score: good, comment: Genau das wollte ich wissen.}
  - when: {days_ago: 1, at: "19:41"}
    steps:
      - customer: Do you sell gift vouchers?
        finds: [Gutscheine]
        assistant: Yes, from €10 at the counter. They are valid for three years.
      - customer: Thanks!
        assistant: You're welcome!
  - when: {days_ago: 3, at: "21:02"}
    steps:
      - customer: Wie lange ist ein Gutschein gültig?
        finds: [Gutscheine]
        assistant: Unsere Gutscheine sind drei Jahre gültig.
  - when: {days_ago: 5, at: "13:15"}
    steps:
      - customer: Can I return a machine if I don't like it?
        finds: [Returns]
        assistant: >-
          Yes, within 30 days of delivery. Empty the water tank and pack it in its box. We pay the
          postage and refund the price within a week.
    rating: {score: good}
  - when: {days_ago: 1, at: "08:34"}
    steps:
      - customer: Do you charge extra for oat milk?
        finds: ["Do you have oat milk?"]
        assistant: No, oat and soy milk cost nothing extra.
  - when: {days_ago: 2, at: "12:12"}
    steps:
      - customer: Wie lange habe ich Garantie auf eine Mühle?
        finds: [Length of the warranty]
        assistant: Auf Mühlen geben wir zwei Jahre Garantie, auf Teile und Arbeit.
  - when: {minutes_ago: 175}
    steps:
      - customer: Habt ihr Hafermilch?
        finds: ["Do you have oat milk?"]
        assistant: Ja, Hafer- und Sojamilch gibt es ohne Aufpreis.
      - customer: Danke!
        assistant: Gern geschehen!
    rating: {score: good}
  - when: {minutes_ago: 48}
    steps:
      - customer: How long is the warranty on an espresso machine?
        finds: [Length of the warranty]
        assistant: Three years. It covers parts and labour, but not damage from limescale.

  # Resolved: looked up in the backend.
  - when: {days_ago: 6, at: "10:47"}
    steps:
      - customer: Is my machine still under warranty?
        assistant: I can check that. What is its serial number?
      - customer: SN-52077
        calls: {custom_warranty_lookup: {serial_number: SN-52077}}
        assistant: Yes, your Kestrel Duo is still under warranty.
      - customer: Thanks!
        assistant: You're welcome!
    rating: {score: good}
  - when: {days_ago: 5, at: "09:20"}
    steps:
      - customer: Habe ich auf SN-31940 noch Garantie?
        calls: {custom_warranty_lookup: {serial_number: SN-31940}}
        assistant: Ja, auf Ihre Kestrel Mini haben Sie noch Garantie.
  - when: {days_ago: 1, at: "16:18"}
    steps:
      - customer: Could you check the warranty for SN-52707?
        calls: {custom_warranty_lookup: {serial_number: SN-52707}}
        assistant: No product has that serial number. Could you check the label under the machine?
      - customer: Sorry, it's SN-52077
        calls: {custom_warranty_lookup: {serial_number: SN-52077}}
        assistant: That is a Kestrel Duo, and it is still under warranty.
    rating: {score: good}
  - when: {days_ago: 4, at: "16:40"}
    steps:
      - customer: Do you do repairs in 10437?
        calls: {custom_service_area_check: {postal_code: "10437"}}
        assistant: Yes, we deliver and repair in 10437 Berlin.
  - when: {days_ago: 2, at: "10:58"}
    steps:
      - customer: Liefert ihr auch nach Potsdam, 14467?
        calls: {custom_service_area_check: {postal_code: "14467"}}
        assistant: Ja, nach 14467 Potsdam liefern wir, und wir reparieren dort auch.
      - customer: Danke!
        assistant: Gern geschehen!
    rating: {score: good}
  - when: {days_ago: 3, at: "11:33"}
    name: Priya Nair
    steps:
      - customer: Where is my order KC-3102? My number is +49 30 23125111.
        calls:
          lookup_customer: {phone: "+49 30 23125111"}
          get_order: {order_number: KC-3102}
        assistant: Your order KC-3102 with the espresso beans has shipped.
      - customer: Thanks!
        assistant: You're welcome!
  - when: {days_ago: 1, at: "12:45"}
    name: Emre Yilmaz
    steps:
      - customer: Wie viele Treuestempel habe ich? Meine Nummer ist 030 23125112.
        calls: {lookup_customer: {phone: "030 23125112"}}
        assistant: Sie haben 9 Treuestempel, Herr Yilmaz.
    rating: {score: good}

  # Resolved: something was booked, cancelled or refunded.
  - when: {days_ago: 6, at: "12:26"}
    name: Hannah Weiss
    steps:
      - customer: I'd like a table for 2 tomorrow at 7 pm.
        assistant: Gladly. What is your phone number?
      - customer: "+49 30 23125120"
        calls:
          create_reservation: {time: "${tomorrow}T19:00:00", guests: 2, phone: "+49 30 23125120"}
      - customer: Yes
        assistant: We look forward to seeing you!
    rating: {score: good, comment: Easier than calling.}
  - when: {days_ago: 5, at: "15:02"}
    name: Matthias Krüger
    steps:
      - customer: >-
          Ich möchte morgen um 18 Uhr einen Tisch für 4 reservieren. Meine Nummer ist 030 23125121.
        calls:
          create_reservation: {time: "${tomorrow}T18:00:00", guests: 4, phone: "030 23125121"}
      - customer: Ja
        assistant: Wir freuen uns auf Ihren Besuch!
      - customer: Danke!
        assistant: Gern geschehen!
    rating: {score: good}
  - when: {days_ago: 4, at: "10:10"}
    steps:
      - customer: Can I book a table for tomorrow?
        assistant: Of course. For how many guests and at what time, and what is your phone number?
      - customer: "3 people, 10:30, 030 23125122"
        calls:
          create_reservation: {time: "${tomorrow}T10:30:00", guests: 3, phone: "030 23125122"}
      - customer: Yes
        assistant: We look forward to seeing you!
  - when: {days_ago: 3, at: "16:49"}
    steps:
      - customer: Einen Tisch für zwei bitte, morgen 20 Uhr. Telefon 030 23125123
        calls:
          create_reservation: {time: "${tomorrow}T20:00:00", guests: 2, phone: "030 23125123"}
      - customer: Ja, bitte
        assistant: Bis morgen!
    rating: {score: good, comment: Ging schnell.}
  - when: {days_ago: 2, at: "13:39"}
    name: Tomás Ferreira
    steps:
      - customer: Table for 6 tomorrow at 1 pm please, my number is 030 23125124
        calls:
          create_reservation: {time: "${tomorrow}T13:00:00", guests: 6, phone: "030 23125124"}
      - customer: Yes
        assistant: We look forward to seeing you!
      - customer: Thanks!
        assistant: You're welcome!
  - when: {days_ago: 2, at: "20:31"}
    steps:
      - customer: Kann ich für morgen früh um 10 einen Tisch für 5 reservieren?
        assistant: Gern. Unter welcher Telefonnummer erreichen wir Sie?
      - customer: "030 23125125"
        calls:
          create_reservation: {time: "${tomorrow}T10:00:00", guests: 5, phone: "030 23125125"}
      - customer: Ja
        assistant: Wir freuen uns auf Ihren Besuch!
    rating: {score: good}
  - when: {days_ago: 1, at: "11:07"}
    steps:
      - customer: "Please book a table for 2 tomorrow at 12:30. Phone: 030 23125126"
        calls:
          create_reservation: {time: "${tomorrow}T12:30:00", guests: 2, phone: "030 23125126"}
      - customer: Yes
        assistant: We look forward to seeing you!
  - when: {days_ago: 1, at: "17:56"}
    name: Birgit Sommer
    steps:
      - customer: Ich hätte gern morgen um 19 Uhr einen Tisch für 3, 030 23125127.
        calls:
          create_reservation: {time: "${tomorrow}T19:00:00", guests: 3, phone: "030 23125127"}
      - customer: Ja
        assistant: Wir freuen uns auf Ihren Besuch!
    rating: {score: good}
  - when: {minutes_ago: 110}
    steps:
      - customer: Could I have a table for 4 tomorrow at 6 pm? My number is 030 23125128.
        calls:
          create_reservation: {time: "${tomorrow}T18:00:00", guests: 4, phone: "030 23125128"}
      - customer: Yes
        assistant: We look forward to seeing you!
    rating: {score: good}
  - when: {days_ago: 4, at: "14:22"}
    name: Priya Nair
    steps:
      - customer: >-
          Please cancel order KC-3101, I picked the wrong size. My number is +49 30 23125111.
        calls:
          lookup_customer: {phone: "+49 30 23125111"}
          cancel_order: {order_number: KC-3101}
      - customer: Yes
        assistant: Let me know if you need anything else.
    rating: {score: good}
  - when: {days_ago: 3, at: "09:17"}
    name: Emre Yilmaz
    steps:
      - customer: >-
          Bei Bestellung KC-3202 war die Tasse zerbrochen. Bitte erstattet mir 14 Euro. Meine
          Nummer: 030 23125112
        calls:
          lookup_customer: {phone: "030 23125112"}
          refund_order: {order_number: KC-3202, amount: 14}
      - customer: Ja
        assistant: Das mit der Tasse tut uns leid.
    rating: {score: good, comment: "Unkompliziert, danke."}

  # Unanswered: the documents do not say it.
  - when: {days_ago: 6, at: "11:38"}
    steps:
      - customer: Do you have a vegan menu?
        finds: ["Do you have oat milk?"]
        assistant: >-
          I'm sorry, I don't know whether we have a vegan menu. Would you like to talk to a person?
      - customer: useless bot
        assistant: I'm sorry that I could not help.
    rating: {score: bad, comment: It knows nothing about the food.}
  - when: {days_ago: 5, at: "12:41"}
    steps:
      - customer: Gibt es bei euch veganen Kuchen?
        finds: [Gutscheine]
        assistant: >-
          Dazu habe ich leider keine Informationen. Möchten Sie mit jemandem aus dem Team sprechen?
  - when: {days_ago: 4, at: "13:04"}
    steps:
      - customer: Are any of your cakes vegan?
        finds: []
        assistant: I don't have any information about our cakes, I'm afraid.
    rating: {score: bad}
  - when: {days_ago: 2, at: "11:26"}
    steps:
      - customer: What vegan food do you serve?
        finds: []
        assistant: I'm afraid I don't know which of our dishes are vegan.
  - when: {days_ago: 1, at: "13:30"}
    steps:
      - customer: Habt ihr auch vegane Gerichte?
        finds: ["Do you have oat milk?"]
        assistant: Das weiß ich leider nicht. Soll ich Sie mit dem Team verbinden?
      - customer: Nein, schon gut.
        assistant: In Ordnung. Einen schönen Tag noch!
  - when: {minutes_ago: 80}
    steps:
      - customer: Do you have vegan options for breakfast?
        finds: ["Do you have oat milk?"]
        assistant: I'm sorry, I couldn't find anything about vegan breakfast options.
  - when: {days_ago: 6, at: "16:55"}
    steps:
      - customer: Is there parking near the café?
        finds: [Address]
        assistant: >-
          I don't know about parking, I'm afraid. The underground station is a three-minute walk
          away.
  - when: {days_ago: 4, at: "18:27"}
    steps:
      - customer: Wo kann ich bei euch parken?
        finds: [Address]
        assistant: Zu Parkplätzen habe ich leider keine Informationen.
    rating: {score: bad, comment: Keine Antwort bekommen.}
  - when: {days_ago: 1, at: "09:49"}
    steps:
      - customer: When does the workshop close?
        finds: [Opening hours]
        assistant: The workshop is open on weekdays until 17:00.
      - customer: Where can I park my car?
        finds: [Address]
        assistant: I'm sorry, I don't have any information about parking.
  - when: {days_ago: 5, at: "19:13"}
    steps:
      - customer: Is the café wheelchair accessible?
        finds: [Address]
        assistant: >-
          I'm sorry, I don't know whether the café is wheelchair accessible. Would you like me to
          ask a colleague?
  - when: {days_ago: 2, at: "16:44"}
    steps:
      - customer: Komme ich mit dem Rollstuhl ins Café?
        finds: [Address]
        assistant: >-
          Das kann ich Ihnen leider nicht sagen. Möchten Sie mit jemandem aus dem Team sprechen?
  - when: {days_ago: 3, at: "18:36"}
    steps:
      - customer: Do you ship to Austria?
        finds: ["How much does shipping cost?"]
        assistant: >-
          I only have the price for shipping within Germany, so I don't know whether we ship to
          Austria.
  - when: {days_ago: 1, at: "20:25"}
    steps:
      - customer: Versendet ihr auch nach Österreich?
        finds: ["How much does shipping cost?"]
        assistant: Zum Versand nach Österreich habe ich leider keine Informationen.
  - when: {days_ago: 3, at: "14:58"}
    steps:
      - customer: Do you offer a coffee bean subscription?
        finds: []
        assistant: I couldn't find anything about a subscription, sorry.

  # Unanswered: the answer missed the point, and only the rating says so.
  - when: {days_ago: 2, at: "08:51"}
    steps:
      - customer: Why is water leaking from my machine?
        finds: [Descaling]
        assistant: >-
          Descale the machine every three months, with one sachet of descaler in a litre of water.
    rating: {score: bad, comment: "I asked about a leak, not about descaling."}

  # Unanswered: the backend failed, or a rule refused.
  - when: {days_ago: 3, at: "15:12"}
    backend_fails: true
    steps:
      - customer: Is SN-52077 still covered by the warranty?
        calls: {custom_warranty_lookup: {serial_number: SN-52077}}
        assistant: I'm sorry, I can't check the warranty right now. Please try again later.
    rating: {score: bad, comment: The warranty check did not work.}
  - when: {days_ago: 3, at: "15:31"}
    backend_fails: true
    steps:
      - customer: Bitte prüft die Garantie für SN-31940.
        calls: {custom_warranty_lookup: {serial_number: SN-31940}}
        assistant: >-
          Die Garantieabfrage funktioniert gerade leider nicht. Bitte versuchen Sie es später noch
          einmal.
  - when: {days_ago: 5, at: "10:36"}
    name: Priya Nair
    steps:
      - customer: Please cancel my order KC-3102. My number is +49 30 23125111.
        calls:
          lookup_customer: {phone: "+49 30 23125111"}
          cancel_order: {order_number: KC-3102}
        assistant: That order has already shipped, so it can no longer be cancelled.
  - when: {days_ago: 2, at: "14:15"}
    name: Emre Yilmaz
    steps:
      - customer: Ich möchte die Bestellung KC-3201 stornieren. Meine Nummer ist 030 23125112.
        calls:
          lookup_customer: {phone: "030 23125112"}
          cancel_order: {order_number: KC-3201}
        assistant: Die Bestellung ist schon unterwegs und lässt sich nicht mehr stornieren.
    rating: {score: bad, comment: Ich hatte erst gestern bestellt.}
  - when: {days_ago: 4, at: "19:02"}
    steps:
      - customer: Where is order KC-3301?
        calls: {get_order: {order_number: KC-3301}}
        assistant: Please tell me your phone number first, so that I can find your customer record.

  # Handed over: the customer asked for a person.
  - when: {days_ago: 5, at: "14:24"}
    name: Laura Bennett
    email: laura.bennett@customer.example
    steps:
      - customer: Do you have vegan dishes on the menu?
        finds: ["Do you have oat milk?"]
        assistant: >-
          I'm sorry, I don't know which dishes are vegan. Would you like to talk to a person?
      - customer: Yes, a person please
        hands_over: The customer asked for a person.
      - staff: Mira
        after_minutes: 4
        writes: >-
          Hi Laura! Yes, we always have two vegan cakes, a vegan porridge until noon and a hummus
          sandwich. They are marked with a leaf on the menu. I have sent the menu to
          laura.bennett@customer.example.
      - customer: Perfect, thank you!
    rating: {score: good, comment: Mira was lovely.}
  - when: {days_ago: 3, at: "10:05"}
    name: Stefan Lindner
    steps:
      - customer: Gibt es Parkplätze in der Nähe vom Café?
        finds: [Address]
        assistant: Zu Parkplätzen habe ich leider keine Informationen.
      - customer: Dann möchte ich bitte mit einem Mitarbeiter sprechen.
        hands_over: The customer asked for a person.
      - staff: Jan
        after_minutes: 7
        writes: >-
          Guten Tag, Herr Lindner! Im Hof gibt es zwei Kundenparkplätze, und das Parkhaus am Park
          ist 200 Meter entfernt. Falls beide belegt sind, rufe ich Sie unter 030 23125131 an.
    rating: {score: good}
  - when: {days_ago: 1, at: "15:23"}
    name: Daniel Osei
    email: d.osei@customer.example
    steps:
      - customer: I want to speak to a human about my invoice.
        hands_over: The customer asked for a person.
      - staff: Mira
        after_minutes: 26
        writes: Hello Mr Osei, sorry for the wait. What is wrong with the invoice?
      - customer: It needs my company's name on it, Osei Design.
      - staff: Mira
        after_minutes: 3
        writes: Done. The new invoice for order KC-3301 is on its way to d.osei@customer.example.
    rating: {score: bad, comment: Waited almost half an hour.}
  - when: {days_ago: 6, at: "15:44"}
    steps:
      - customer: "/human"
      - customer: Kann ich für die Dauer der Reparatur ein Leihgerät bekommen?
      - staff: Jan
        after_minutes: 9
        writes: >-
          Ja, während einer Reparatur leihen wir Ihnen kostenlos eine Maschine. Dafür nehmen wir 100
          € Kaution.
      - customer: Super, danke!
    rating: {score: good}

  # Handed over: the assistant could not help.
  - when: {days_ago: 4, at: "11:47"}
    name: Giulia Rossi
    steps:
      - customer: Can we rent the café for a private party with 30 guests?
        finds: [Address]
        hands_over: The documents say nothing about private events.
      - staff: Mira
        after_minutes: 12
        writes: >-
          Hello Ms Rossi, yes, you can rent the café for private parties of up to 40 guests, on
          Sundays from 18:00. It costs €300 plus drinks. I'll call you on +49 30 23125132 about the
          date.
      - customer: Wonderful, thanks.
    rating: {score: good}
  - when: {days_ago: 2, at: "17:09"}
    name: Katrin Neumann
    steps:
      - customer: Kann man das Café für eine private Feier mieten?
        finds: [Address]
        hands_over: The documents say nothing about private events.
      - staff: Jan
        after_minutes: 5
        writes: >-
          Hallo Frau Neumann, ja, sonntags ab 18 Uhr, für bis zu 40 Gäste. Die Miete beträgt 300 €
          plus Getränke.
  - when: {days_ago: 3, at: "15:50"}
    backend_fails: true
    steps:
      - customer: My grinder stopped working. Is SN-31940 under warranty?
        calls: {custom_warranty_lookup: {serial_number: SN-31940}}
        hands_over: The warranty lookup is failing.
      - staff: Jan
        after_minutes: 6
        writes: >-
          Sorry, our system is down this afternoon. I looked it up by hand: your grinder SN-31940 is
          still covered, so please bring it to the workshop.
    rating: {score: good}
  - when: {minutes_ago: 22}
    name: Noah Fischer
    stays_open: true
    steps:
      - customer: Can I get a replacement machine while mine is being repaired?
        finds: [Length of the warranty]
        hands_over: The documents say nothing about loan machines.

  # Handed over: staff had to approve a refund, or stepped in.
  - when: {days_ago: 2, at: "09:08"}
    name: Daniel Osei
    email: d.osei@customer.example
    steps:
      - customer: >-
          The grinder from order KC-3301 arrived dented. I'd like a refund of 120 euros. My number
          is 030 23125113.
        calls:
          lookup_customer: {phone: "030 23125113"}
          refund_order: {order_number: KC-3301, amount: 120}
      - customer: Yes
      - staff: Mira
        after_minutes: 18
        approves: true
        assistant: I'm sorry about the dent.
    rating: {score: good}
  - when: {days_ago: 5, at: "16:29"}
    steps:
      - customer: Is the barista course also held in English?
        finds: [Baristakurs]
        assistant: I don't know in which language the course is held, sorry.
      - staff: Mira
        after_minutes: 2
        writes: >-
          Mira from the café here. The course is in German, but every third month we hold it in
          English.
      - customer: Good to know, thanks!

  # No request.
  - when: {days_ago: 6, at: "21:18"}
    steps:
      - customer: Hi
        assistant: Hello! How can I help you?
  - when: {days_ago: 4, at: "08:06"}
    steps:
      - customer: Hallo
        assistant: Hallo! Wie kann ich Ihnen helfen?
  - when: {days_ago: 3, at: "19:54"}
    steps:
      - customer: hello?
        assistant: Hello! What can I do for you?
  - when: {days_ago: 1, at: "07:42"}
    steps:
      - customer: Guten Morgen
        assistant: Guten Morgen! Wie kann ich helfen?
      - customer: Tschüss
        assistant: Tschüss, bis bald!
