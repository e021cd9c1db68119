# Questions in English and German by topic. A language model wrote and labelled them.
tracking:
- Where is my order?
- How can I track my parcel?
- I haven't received a tracking number.
- Wo ist mein Paket?
- Wie kann ich meine Sendung verfolgen?
returns:
- How do I return an item?
- What is your return policy?
- Wie kann ich einen Artikel zurückschicken?
- Ich möchte etwas zurückgeben.
- Wo bekomme ich ein Retourenlabel?
abroad:
- Do you ship internationally?
- Can you deliver to Switzerland?
- Do you send orders outside the EU?
- Liefern Sie auch ins Ausland?
- Versenden Sie nach Österreich?
shipcost:
- How much is shipping?
- Is delivery free?
- Wie hoch sind die Versandkosten?
- Ab welchem Betrag ist der Versand kostenlos?
- Was kostet die Lieferung?
paypal:
- Can I pay with PayPal?
- Which payment methods do you accept?
- Do you take Apple Pay?
- Welche Zahlungsarten gibt es?
- Kann ich per PayPal bezahlen?
coupon:
- My discount code doesn't work.
- Why is my promo code invalid?
- Mein Rabattcode funktioniert nicht.
- Der Gutscheincode wird nicht angenommen.
- Wo gebe ich den Rabattcode ein?
size:
- Which size should I choose?
- Do you have a size chart?
- Do your shoes run small?
- Gibt es eine Größentabelle?
- Welche Größe passt mir?
stock:
- When will this be back in stock?
- Will you restock the blue one?
- Wann ist der Artikel wieder verfügbar?
- Kommt das ausverkaufte Modell wieder rein?
- Können Sie mich benachrichtigen, wenn es wieder auf Lager ist?
damaged:
- My item arrived damaged.
- The vase was broken when I opened the box.
- I received a defective product, what now?
- Die Ware kam beschädigt an.
- Der Artikel war bei der Lieferung kaputt.
warranty:
- How long is the warranty?
- Do your products come with a guarantee?
- Wie lange habe ich Garantie?
- Was deckt die Garantie ab?
- Gibt es eine Gewährleistung auf Elektrogeräte?
invoice:
- Can I get an invoice?
- Where do I download my receipt?
- I need a VAT invoice for my company.
- Wo finde ich meine Rechnung?
- Können Sie mir eine Rechnung schicken?
password:
- I forgot my password.
- How do I reset my password?
- Ich habe mein Passwort vergessen.
- Wie setze ich mein Kennwort zurück?
- Ich kann mich nicht einloggen, das Passwort geht nicht.
wrap:
- Do you offer gift wrapping?
- Can you wrap it as a present?
- Is gift packaging available?
- Können Sie das als Geschenk verpacken?
- Gibt es eine Geschenkverpackung?
address:
- Can I change my delivery address?
- I entered the wrong shipping address.
- Kann ich die Lieferadresse noch ändern?
- Ich habe eine falsche Adresse angegeben.
- Bitte schicken Sie die Bestellung an eine andere Anschrift.
newsletter:
- How do I unsubscribe from the newsletter?
- Please stop sending me marketing emails.
- I don't want your newsletter anymore.
- Wie melde ich den Newsletter ab?
- Ich möchte keine Werbemails mehr bekommen.
store:
- Do you have a physical store?
- Is there a shop I can visit?
- Haben Sie ein Ladengeschäft?
- Gibt es eine Filiale in Berlin?
- Kann ich mir die Sachen irgendwo im Laden ansehen?
cancel:
- How can I cancel my order?
- I ordered by mistake, please cancel it.
- Is it too late to cancel my purchase?
- Ich möchte meine Bestellung stornieren.
- Kann ich den Auftrag noch rückgängig machen?
student:
- Do you have a student discount?
- Do students get money off?
- Gibt es Studentenrabatt?
- Bekomme ich als Student eine Ermäßigung?
- Haben Sie Rabatte für Studierende?
wholesale:
- Do you sell wholesale?
- Can I order in bulk for my business?
- Is there a price list for resellers?
- Verkaufen Sie auch an Händler?
- Gibt es Konditionen für Großbestellungen?
eco:
- Is your packaging recyclable?
- Do you use plastic-free packaging?
- Ist die Verpackung umweltfreundlich?
- Verschicken Sie ohne Plastik?
- Wie nachhaltig ist Ihr Verpackungsmaterial?
