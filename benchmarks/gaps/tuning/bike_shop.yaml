# Questions in English and German by topic. A language model wrote and labelled them.
repair_time:
- How long does a repair take?
- When will my bike be ready? Ticket 4471
- Wie lange dauert die Reparatur?
- Ist mein Rad schon fertig?
- hi, any idea when I can pick up my repaired bike
flat_tyre:
- Can you fix a puncture?
- I have a flat tyre, how much to replace the tube?
- Ich habe einen Platten
- Was kostet ein Schlauchwechsel?
- Flickt ihr auch Reifen?
test_ride:
- Can I take a test ride?
- Is it possible to try the bike before I buy?
- Kann ich eine Probefahrt machen?
- Darf man die Räder vorher testen?
- Ich würde das Modell gern Probe fahren
leasing:
- Do you offer bike leasing through employers?
- Can I use the cycle to work scheme?
- Macht ihr JobRad?
- Kann ich ein Dienstrad über meinen Arbeitgeber leasen?
- Ist Leasing möglich?
trade_in:
- Can I trade in my old bike?
- Do you buy used bikes?
- Nehmt ihr mein altes Rad in Zahlung?
- Kauft ihr gebrauchte Fahrräder an?
- what would you give me for my 2019 Trek in part exchange
frame_size:
- What frame size do I need at 180 cm?
- How do I find the right size bike?
- Welche Rahmengröße brauche ich?
- Ich bin 1,65 m groß, welcher Rahmen passt?
- M or L frame for 5ft11?
range:
- How far does the battery last?
- What's the range of the e-bike?
- Wie weit komme ich mit einer Akkuladung?
- Welche Reichweite hat das E-Bike?
- how many km per charge
new_battery:
- Do you sell replacement batteries?
- My battery is dead, how much is a new one?
- Was kostet ein Ersatzakku?
- Ich brauche einen neuen Akku für mein Pedelec
- can I buy a spare battery
theft_insurance:
- Do you offer theft insurance?
- Can I insure the bike with you?
- Gibt es eine Diebstahlversicherung?
- Kann ich das Rad gleich versichern?
- Welche Fahrradversicherung empfehlt ihr?
child_seat:
- Do you sell child seats?
- Can I mount a baby seat on this bike?
- Habt ihr Kindersitze?
- Passt ein Kindersitz auf den Gepäckträger?
- need a seat to carry my toddler
helmets:
- Do you have helmets?
- Which helmet do you recommend?
- Verkauft ihr auch Helme?
- Ich suche einen Fahrradhelm
- helmet in size XL in stock?
rental:
- Can I rent a bike for the weekend?
- How much is bike hire per day?
- Vermietet ihr Fahrräder?
- Kann ich für eine Woche ein Rad leihen?
- do you do rentals
assembly:
- Does the bike come assembled?
- Do I have to put it together myself after delivery?
- Wird das Rad fertig montiert geliefert?
- Muss ich selbst etwas zusammenbauen?
- Kommt das Fahrrad fahrbereit an?
cargo:
- Do you sell cargo bikes?
- I'm looking for a cargo bike for my business
- Habt ihr Lastenräder?
- Welche Lastenfahrräder führt ihr?
- Hello, which cargo bikes do you stock? Thanks, Ben
brakes:
- My brakes are squeaking
- Can you change the brake pads?
- Meine Bremse quietscht
- Die Bremsbeläge müssen gewechselt werden, macht ihr das?
- brakes feel soft, can you bleed them
lost_key:
- I lost the key to my lock
- Can I order a spare key?
- Ich habe den Schlüssel vom Schloss verloren
- Wo bekomme ich einen Ersatzschlüssel?
- lock key gone, can you cut it open?
weight_limit:
- What's the maximum rider weight?
- I weigh 130 kg, will the bike hold me?
- Wie hoch ist das zulässige Gesamtgewicht?
- Bis wie viel Kilo ist das Rad belastbar?
- weight limit?
price_match:
- Do you price match?
- I saw it cheaper online, can you match that?
- Geht ihr auf den Preis der Konkurrenz ein?
- Woanders ist es 200 Euro günstiger, geht da was am Preis?
- another shop has a lower price, will you beat it
courses:
- Do you run bike maintenance courses?
- Is there a class where I learn to fix my own bike?
- Bietet ihr Reparaturkurse an?
- Gibt es einen Workshop zum Selberschrauben?
- I want to learn basic repairs, any workshops?
winter_storage:
- Can you store my bike over the winter?
- Do you offer winter storage?
- Kann ich mein Rad über den Winter bei euch einlagern?
- Gibt es eine Wintereinlagerung?
- somewhere to keep my bike from November to March?
