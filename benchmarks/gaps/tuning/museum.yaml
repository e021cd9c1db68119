# Questions in English and German by topic. A language model wrote and labelled them.
price:
- How much is a ticket?
- What's the entrance fee?
- What does admission cost?
- Was kostet der Eintritt?
- Wie teuer ist eine Eintrittskarte?
hours:
- What are your opening hours?
- Are you open on Mondays?
- Wann hat das Museum geöffnet?
- Bis wann haben Sie heute auf?
- Ist an Feiertagen geöffnet?
photo:
- Can I take photos?
- Is photography allowed inside?
- May I use my camera?
- Darf man fotografieren?
- Sind Fotos in der Ausstellung erlaubt?
tour:
- Do you offer guided tours?
- When is the next tour with a guide?
- Gibt es Führungen?
- Kann ich eine Führung buchen?
- Wann findet der nächste geführte Rundgang statt?
audio:
- Is there an audio guide?
- Can I borrow an audio guide in English?
- Do you have headsets with commentary?
- Gibt es einen Audioguide?
- Was kostet der Audioguide?
cafe:
- Is there a café?
- Can I get something to eat there?
- Gibt es ein Café im Haus?
- Kann man bei Ihnen etwas essen?
- Haben Sie ein Restaurant?
lockers:
- Do you have lockers?
- Where can I leave my backpack?
- Is there a cloakroom?
- Gibt es Schließfächer?
- Wo kann ich meine Jacke abgeben?
access:
- Is the museum wheelchair accessible?
- Are there lifts for disabled visitors?
- Ist das Museum barrierefrei?
- Komme ich mit dem Rollstuhl überall hin?
- Kann man einen Rollstuhl ausleihen?
transit:
- How do I get there by public transport?
- Which bus stops at the museum?
- What's the nearest underground station?
- Wie komme ich mit Bus und Bahn zu Ihnen?
- Welche Haltestelle ist am nächsten?
parking:
- Is there a car park?
- Where can I park?
- Wo kann ich parken?
- Gibt es Parkplätze am Museum?
- Ist das Parken kostenlos?
dogs:
- Can I bring my dog?
- Are animals allowed?
- Are dogs permitted in the building?
- Dürfen Hunde mit hinein?
- Kann ich meinen Hund mitnehmen?
school:
- Can I visit with my school class?
- Do you have programmes for schools?
- Gibt es Angebote für Schulklassen?
- Ich bin Lehrerin und möchte mit meiner Klasse kommen.
- Haben Sie Workshops für Schüler?
member:
- How do I become a member?
- Do you have an annual pass?
- What does membership include?
- Gibt es eine Jahreskarte?
- Wie werde ich Mitglied?
donate:
- How can I donate?
- I'd like to support the museum financially.
- Wie kann ich spenden?
- Nehmen Sie Spenden an?
- Bekomme ich eine Spendenquittung?
wedding:
- Can we get married at the museum?
- Do you rent out the hall for weddings?
- Is it possible to hold our wedding reception there?
- Kann man bei Ihnen heiraten?
- Vermieten Sie Räume für Hochzeiten?
shop:
- Is there a gift shop?
- Where can I buy souvenirs?
- Gibt es einen Museumsshop?
- Kann ich Postkarten und Andenken kaufen?
- Verkaufen Sie Souvenirs?
duration:
- How long does a visit take?
- How much time should I plan?
- How many hours do I need to see everything?
- Wie lange dauert ein Besuch?
- Wie viel Zeit sollte man einplanen?
refund:
- Can I get a refund for my ticket?
- I can't come, can I have my money back?
- Kann ich mein Ticket zurückgeben?
- Erstatten Sie ungenutzte Karten?
- Bekomme ich das Geld für die Tickets zurück?
pram:
- Can I bring a pushchair?
- Are strollers allowed?
- Is it OK to come with a baby buggy?
- Darf ich den Kinderwagen mitnehmen?
- Kommt man mit dem Buggy durch die Ausstellung?
volunteer:
- Can I volunteer?
- Do you need volunteers?
- Kann ich ehrenamtlich mitarbeiten?
- Suchen Sie freiwillige Helfer?
- Ich möchte mich ehrenamtlich engagieren.
