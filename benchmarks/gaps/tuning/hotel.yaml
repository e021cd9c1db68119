# Questions in English and German by topic. A language model wrote and labelled them.
early_check_in:
- Can we check in early?
- Our flight lands at 8, could we get the room in the morning?
- Ist ein früher Check-in möglich?
- Können wir schon vor 14 Uhr aufs Zimmer?
- what's the earliest I can check in
late_check_out:
- Is late checkout possible?
- Can I keep the room until 3 pm on my last day?
- Können wir später auschecken?
- Bis wann muss ich am Abreisetag das Zimmer verlassen?
- Hi, room 214 here, can we check out a bit later?
breakfast:
- Is breakfast included?
- What time is breakfast served?
- Ist das Frühstück im Preis enthalten?
- Was kostet das Frühstück?
- Wann gibt es Frühstück?
shuttle:
- Do you have an airport shuttle?
- Can you pick us up from the airport?
- Gibt es einen Flughafentransfer?
- Wie komme ich vom Flughafen zum Hotel?
- airport transfer price?
charging:
- Can I charge my electric car?
- Do you have EV chargers?
- Gibt es eine Ladesäule für E-Autos?
- Kann ich meinen Tesla bei Ihnen laden?
- Haben Sie eine Wallbox?
pets:
- Are dogs allowed in the rooms?
- Can I bring my cat?
- Sind Haustiere erlaubt?
- Wir reisen mit Hund, geht das?
- is the hotel pet friendly
luggage:
- Can I leave my bags after checkout?
- Do you have luggage storage?
- Kann ich mein Gepäck bei Ihnen abstellen?
- Gibt es einen Raum für Koffer?
- where can we store our suitcases for a few hours
cot:
- Can you put a cot in the room?
- We need a crib for our baby
- Haben Sie ein Babybett?
- Könnten Sie ein Kinderbett ins Zimmer stellen?
- Gibt es Reisebetten für Kleinkinder?
air_conditioning:
- Do the rooms have air conditioning?
- Is there AC?
- Sind die Zimmer klimatisiert?
- Gibt es eine Klimaanlage?
- Good evening, does room 305 have aircon?
spa:
- Can I book a massage?
- What spa treatments do you offer?
- Bieten Sie Massagen an?
- Gibt es einen Wellnessbereich?
- how much is the spa
cancellation:
- Can I cancel for free?
- What's the cancellation policy for booking 88213?
- Bis wann kann ich kostenlos stornieren?
- Fallen Stornogebühren an?
- If I cancel my stay do I get my money back
smoking:
- Do you have smoking rooms?
- Can I smoke on the balcony?
- Darf man im Zimmer rauchen?
- Gibt es einen Raucherbereich?
- where can i smoke
bikes:
- Can we rent bicycles?
- Do you have bikes for guests?
- Kann man Fahrräder ausleihen?
- Verleihen Sie E-Bikes?
- Gibt es einen Fahrradverleih?
laundry:
- Is there a laundry service?
- Can I get my shirts washed and ironed?
- Kann ich bei Ihnen Wäsche waschen lassen?
- Gibt es eine Waschmaschine für Gäste?
- do you do dry cleaning
city_tax:
- How much is the tourist tax?
- Is city tax included in the rate?
- Wie hoch ist die Kurtaxe?
- Muss ich eine Tourismusabgabe zahlen?
- what is this local tax on my bill
sea_view:
- Can I have a room with a sea view?
- Which rooms face the ocean?
- Haben Sie Zimmer mit Meerblick?
- Ich hätte gern Blick aufs Meer
- upgrade to sea view possible?
meeting:
- Do you have conference rooms?
- We need a meeting room with a projector for 20
- Haben Sie Tagungsräume?
- Kann man bei Ihnen einen Seminarraum mieten?
- Hello, I'm Dana from Acme. Can we hold a workshop at your hotel?
safe:
- Is there a safe in the room?
- Where can I keep my passport and valuables?
- Hat das Zimmer einen Tresor?
- Gibt es einen Safe für Wertsachen?
- does the safe fit a laptop
night_arrival:
- Is reception open all night?
- We arrive after midnight, will someone be there?
- Ist die Rezeption rund um die Uhr besetzt?
- Wir kommen erst nachts an, wie bekommen wir den Schlüssel?
- 24h front desk?
gym:
- Do you have a gym?
- Is there a fitness room I can use?
- Gibt es einen Fitnessraum?
- Kann man im Hotel trainieren?
- Hat das Hotel ein Fitnessstudio?
