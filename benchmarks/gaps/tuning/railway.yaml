# Questions in English and German by topic. A language model wrote and labelled them.
delay:
- My train was 90 minutes late, do I get compensation?
- How do I claim for a delay?
- Bekomme ich bei Verspätung Geld zurück?
- Der Zug hatte zwei Stunden Verspätung, wie beantrage ich Entschädigung?
- delay refund for ticket 771204
bike:
- Can I take my bike on the train?
- Do I need a ticket for a bicycle?
- Darf ich mein Fahrrad mitnehmen?
- Gibt es Stellplätze für Fahrräder im Zug?
- are folding bikes ok
dog:
- Can my dog travel with me?
- Do pets need a ticket?
- Darf ich meinen Hund mitnehmen?
- Was kostet die Fahrt für einen Hund?
- travelling with a cat, allowed?
seat:
- How do I reserve a seat?
- Can I choose a window seat?
- Kann ich nachträglich einen Sitzplatz reservieren?
- Was kostet eine Platzreservierung?
- we want seats next to each other
lost:
- I left my laptop on the train
- Where is your lost property office?
- Ich habe meine Tasche im Zug vergessen
- Gibt es ein Fundbüro?
- forgot my coat on the 8:15 to York
food:
- Is there a restaurant car?
- Can I buy food on board?
- Gibt es ein Bordbistro?
- Kann man im Zug etwas zu essen kaufen?
- do you sell coffee and snacks
wifi:
- Is there wifi on board?
- How do I connect to the internet on the train?
- Gibt es WLAN im Zug?
- Ist das Internet im Zug kostenlos?
- wifi not working in coach 4
sockets:
- Are there power sockets?
- Can I charge my phone at my seat?
- Gibt es Steckdosen am Platz?
- Kann ich unterwegs meinen Laptop aufladen?
- usb chargers on board?
wheelchair:
- I use a wheelchair, can I get help boarding?
- How do I book assistance for a disabled passenger?
- Ich sitze im Rollstuhl und brauche Hilfe beim Einsteigen
- Ist der Zug barrierefrei?
- is there a ramp for wheelchairs
children:
- Do children travel free?
- How much is a ticket for a 7 year old?
- Fahren Kinder kostenlos?
- Braucht mein fünfjähriger Sohn eine Fahrkarte?
- child fare?
senior:
- Is there a discount for pensioners?
- I'm 67, do I pay less?
- Gibt es Seniorenrabatt?
- Bekommen Rentner eine Ermäßigung?
- senior railcard price
group:
- Do you have group tickets?
- We are 15 people, is there a group rate?
- Gibt es Gruppentarife?
- Wir reisen mit einer Schulklasse, wie buchen wir?
- Guten Tag, was kostet es für eine Gruppe von 20 Personen?
change:
- Can I change my ticket to another day?
- I booked the wrong date
- Kann ich mein Ticket umbuchen?
- Ich möchte einen Tag später fahren, kann ich die Buchung ändern?
- move booking 559310 to Friday
luggage:
- How much luggage can I bring?
- Is there a size limit for suitcases?
- Wie viele Koffer darf ich mitnehmen?
- Gibt es eine Gepäckgrenze?
- baggage allowance
sleeper:
- Do you have sleeper trains?
- Can I book a bed on the night train?
- Gibt es einen Schlafwagen?
- Fährt ein Nachtzug nach Wien?
- couchette prices
strike:
- Are trains running during the strike?
- Is there a strike tomorrow?
- Wird morgen gestreikt?
- Fährt mein Zug trotz Streik?
- will the strike affect my journey
first_class:
- How do I upgrade to first class?
- What do I get in first class?
- Was kostet die erste Klasse?
- Kann ich in die 1. Klasse wechseln?
- is first class worth it
phone_ticket:
- Do I have to print my ticket?
- Can I show the ticket on my phone?
- Muss ich die Fahrkarte ausdrucken?
- Reicht das Ticket auf dem Handy?
- is a screenshot of the e-ticket enough
connection:
- I missed my connection, can I take the next train?
- What if I miss my connecting train?
- Ich habe meinen Anschluss verpasst
- Darf ich den nächsten Zug nehmen, wenn ich den Anschlusszug verpasse?
- only 4 minutes to change, what happens if I don't make it
season:
- How much is a monthly pass?
- Do you sell season tickets for commuters?
- Was kostet eine Monatskarte?
- Gibt es ein Jahresabo für Pendler?
- annual ticket price
