# The questions of shop.yaml, with 55 more on two topics. A language model wrote and labelled them.
return:
- How do I return an item?
- The shoes don't fit, can I send them back?
- Wie kann ich etwas zurückschicken?
- Ich möchte die Hose aus Bestellung 48213 retournieren
- What is your returns policy?
- I want to return my order
- Can I send this back?
- How do returns work?
- Where do I get a return label?
- I'd like to return the jacket
- What's the return address?
- How many days do I have to return something?
- need to return order 71002
- Can I return a sale item?
- I don't like the colour and want to send it back
- Ich möchte etwas zurückgeben
- Wie funktioniert die Retoure?
- Wo bekomme ich ein Rücksendeetikett?
- Kann ich die Schuhe zurücksenden?
- Wie lange kann ich Artikel zurückgeben?
- An welche Adresse geht die Rücksendung?
- Der Pullover passt nicht, ich will ihn zurückschicken
- Retourenschein bitte
- Rückgabe möglich?
- Ich will meine Bestellung zurückgehen lassen
refund_time:
- When will I get my refund?
- I sent it back two weeks ago and still have no money
- Wann bekomme ich mein Geld zurück?
- Wie lange dauert die Rückerstattung?
- how long do refunds take
tracking:
- Where is my order 10442?
- My parcel still hasn't arrived
- 'Hi, can you give me the tracking number for order #99120?'
- Wo bleibt mein Paket?
- Meine Bestellung 77120 ist noch nicht angekommen
- Where is my package?
- When will my order arrive?
- I haven't received my order yet
- Has my order been shipped?
- order status 88123
- Can you check the status of my delivery?
- It's been 10 days and nothing came
- How can I track my shipment?
- Tracking hasn't updated since Monday
- any news on my parcel?
- My delivery is late
- Still waiting for my stuff, order 30112
- When is my package coming?
- Is my order on its way?
- Hello, I ordered last week and have not got anything. Where is it?
- The tracking link doesn't work
- what's the ETA for 55120
- Why is my order taking so long?
- Did you send my order already?
- I'd like to know where my shipment is
- Wo ist meine Bestellung?
- Wann kommt meine Lieferung?
- Wurde mein Paket schon verschickt?
- Ich warte seit zwei Wochen auf meine Ware
- Wie kann ich meine Sendung verfolgen?
- Gibt es eine Sendungsnummer?
- Status der Bestellung 44120 bitte
- Das Paket ist immer noch nicht da
- Wann wird geliefert?
- Meine Lieferung verspätet sich, warum?
- Ist die Bestellung schon unterwegs?
- Hallo, ich habe noch nichts erhalten
- Die Sendungsverfolgung zeigt nichts an
- Wo steckt mein Päckchen?
- Wann kann ich mit dem Paket rechnen?
abroad:
- Do you ship to Switzerland?
- Can you deliver outside the EU?
- Liefern Sie auch in die Schweiz?
- Versendet ihr ins Ausland?
- is international shipping available
shipping_cost:
- How much is shipping?
- Is delivery free over a certain amount?
- Wie hoch sind die Versandkosten?
- Ab wann ist der Versand kostenlos?
- Was kostet die Lieferung?
cancel:
- Please cancel order 55102
- I ordered by mistake, how can I cancel?
- Ich möchte meine Bestellung stornieren
- Kann ich den Auftrag 30017 noch rückgängig machen?
- Can I still cancel my order? Thanks, Mia
address:
- Can I change the delivery address?
- I entered the wrong street on my order
- Ich habe die falsche Lieferadresse angegeben
- Wie ändere ich die Adresse für meine Bestellung 61234?
- I've moved, please send it to my new address
discount_code:
- My discount code doesn't work
- The coupon SUMMER20 is rejected at checkout
- Der Rabattcode wird nicht angenommen
- Mein Gutscheincode ist angeblich ungültig
- promo code says invalid??
student:
- Do you offer a student discount?
- Is it cheaper for students?
- Gibt es Studentenrabatt?
- Bekommen Studierende bei euch Prozente?
- I'm at university, do I get any money off?
invoice:
- Can I get an invoice with VAT?
- I need a receipt for my company
- Wo finde ich meine Rechnung?
- Können Sie mir die Rechnung als PDF schicken?
- Hallo, hier ist Jonas Weber. Ich brauche eine Rechnung mit Mehrwertsteuer.
instalments:
- Can I pay in instalments?
- Do you offer financing or monthly payments?
- Ist Ratenzahlung möglich?
- Kann ich in Raten zahlen?
- can i split the payment over 3 months
paypal:
- Do you accept PayPal?
- Can I pay with paypal
- Geht auch PayPal?
- Kann man bei Ihnen mit Paypal bezahlen?
- Why is PayPal not offered at checkout?
size:
- Which size should I take?
- Do your jackets run small?
- Gibt es eine Größentabelle?
- Fallen die Schuhe eher groß oder klein aus?
- Where's the size guide?
restock:
- When will the blue backpack be back in stock?
- It's sold out, are you getting more?
- Wann ist der Artikel wieder verfügbar?
- Kommt die ausverkaufte Jacke nochmal rein?
- can you notify me when it's restocked
warranty:
- How long is the warranty?
- Is my watch still under guarantee?
- Wie lange habe ich Garantie?
- Welche Gewährleistung gibt es auf die Taschen?
- What does the warranty cover?
damaged:
- My order arrived broken
- The box was crushed and the vase is cracked
- Die Ware kam beschädigt an
- Der Artikel war beim Auspacken kaputt, was nun?
- received a damaged item, order 20931
password:
- I forgot my password
- Can't log in, how do I reset the password?
- Passwort vergessen, was tun?
- Wie setze ich mein Passwort zurück?
- the password reset email never comes
newsletter:
- How do I unsubscribe from the newsletter?
- Stop sending me marketing emails
- Ich will den Newsletter abbestellen
- Bitte keine Werbemails mehr
- Wie melde ich mich vom Newsletter ab?
gift_wrap:
- Can you gift wrap it?
- Do you offer gift packaging with a card?
- Kann ich das als Geschenk verpacken lassen?
- Gibt es eine Geschenkverpackung?
- it's a present, can it be wrapped?
pickup:
- Can I pick up my order in the store?
- Do you have click and collect?
- Kann ich die Bestellung selbst abholen?
- Ist Abholung im Laden möglich?
- I'd rather collect it myself, is that possible?
