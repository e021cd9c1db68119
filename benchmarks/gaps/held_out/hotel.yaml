# Questions in English and German by topic. A language model wrote and labelled them.
checkin:
- What time is check-in?
- From when can I get into my room?
- Can I check in early?
- Ab wann kann ich einchecken?
- Ist ein früher Check-in möglich?
breakfast:
- Is breakfast included?
- When is breakfast served?
- Ist das Frühstück im Preis enthalten?
- Wann gibt es Frühstück?
- Was kostet das Frühstück?
pool:
- Does the hotel have a pool?
- Is there somewhere to swim?
- Is the swimming pool heated?
- Gibt es ein Schwimmbad?
- Hat das Hotel einen Pool?
shuttle:
- Do you offer an airport shuttle?
- Can you pick us up from the airport?
- Gibt es einen Flughafentransfer?
- Wie komme ich vom Flughafen zum Hotel?
- Holen Sie Gäste vom Flughafen ab?
pets:
- Are pets allowed?
- Can my dog stay in the room?
- Can I bring my cat?
- Sind Haustiere erlaubt?
- Darf unser Hund mit ins Hotel?
parking:
- Do you have parking?
- How much is the car park per night?
- Gibt es eine Tiefgarage?
- Wo kann ich mein Auto abstellen?
- Hat das Hotel Parkplätze?
luggage:
- Can I leave my luggage after check-out?
- Do you store bags?
- Is there a luggage room?
- Kann ich mein Gepäck bei Ihnen lassen?
- Gibt es eine Aufbewahrung für Koffer?
gym:
- Is there a gym?
- Do you have a fitness room?
- Gibt es einen Fitnessraum?
- Kann man im Hotel trainieren?
- Wann ist das Fitnessstudio geöffnet?
cot:
- Can you provide a cot for our baby?
- Do you have cribs?
- We need a baby bed in the room.
- Haben Sie ein Babybett?
- Können Sie ein Kinderbett ins Zimmer stellen?
aircon:
- Do the rooms have air conditioning?
- Is there AC in the room?
- Sind die Zimmer klimatisiert?
- Gibt es eine Klimaanlage?
- Lässt sich das Zimmer im Sommer kühlen?
cancel:
- What is your cancellation policy?
- Can I cancel my booking for free?
- Will I be charged if I cancel?
- Kann ich kostenlos stornieren?
- Wie sind die Stornobedingungen?
smoking:
- Can I smoke in the room?
- Is there a smoking area?
- Haben Sie Raucherzimmer?
- Darf man auf dem Balkon rauchen?
- Wo darf ich rauchen?
laundry:
- Do you have a laundry service?
- Where can I wash my clothes?
- Can I get my shirts cleaned and ironed?
- Gibt es einen Wäscheservice?
- Kann ich meine Wäsche waschen lassen?
bikes:
- Can I rent a bike?
- Do you have bicycles for guests?
- Verleihen Sie Fahrräder?
- Kann man bei Ihnen E-Bikes mieten?
- Wo kann ich ein Rad ausleihen?
wifi:
- Is wifi free?
- How do I connect to the internet?
- Do the rooms have Wi-Fi?
- Ist das WLAN kostenlos?
- Gibt es Internet auf dem Zimmer?
spa:
- Do you have a sauna?
- Can I book a massage in the spa?
- Gibt es einen Wellnessbereich?
- Wann hat die Sauna geöffnet?
- Bieten Sie Massagen an?
access:
- Do you have accessible rooms?
- Is the hotel suitable for wheelchair users?
- I need a room with disabled access.
- Haben Sie barrierefreie Zimmer?
- Ist das Hotel rollstuhlgerecht?
ev:
- Can I charge my electric car?
- Do you have EV chargers?
- Gibt es eine Ladestation für Elektroautos?
- Kann ich mein E-Auto bei Ihnen laden?
- Haben Sie eine Wallbox?
meeting:
- Do you have meeting rooms?
- Can we hold a conference at the hotel?
- I'd like to rent a seminar room.
- Haben Sie Tagungsräume?
- Kann ich einen Konferenzraum buchen?
tax:
- Is there a city tax?
- How much is the tourist tax?
- Wie hoch ist die Kurtaxe?
- Muss ich eine Ortstaxe zahlen?
- Ist die Bettensteuer im Preis enthalten?
