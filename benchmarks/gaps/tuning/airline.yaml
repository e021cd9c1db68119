# Questions in English and German by topic. A language model wrote and labelled them.
baggage:
- How much luggage can I check in?
- What is the weight limit for a suitcase?
- What's my baggage allowance?
- Wie viel darf mein Koffer wiegen?
- Wie viel Freigepäck habe ich?
lostbag:
- My suitcase didn't arrive.
- The airline lost my bag, what do I do?
- Mein Koffer ist nicht angekommen.
- Mein Gepäck ist verloren gegangen.
- Wo melde ich einen vermissten Koffer?
seat:
- Can I choose my seat?
- How do I reserve a window seat?
- I want to sit next to my wife.
- Kann ich einen Sitzplatz reservieren?
- Wie wähle ich meinen Platz aus?
meal:
- Is food served on board?
- Can I order a vegetarian meal for the flight?
- Gibt es Essen an Bord?
- Kann ich ein Sondermenü bestellen?
- Bekommt man im Flugzeug eine Mahlzeit?
pet:
- Can I fly with my dog?
- Are cats allowed in the cabin?
- How do I travel with a pet?
- Darf mein Hund mitfliegen?
- Kann ich mein Haustier mit in die Kabine nehmen?
rebook:
- Can I change my flight date?
- I need to move my flight to next week.
- Wie kann ich meinen Flug umbuchen?
- Ich möchte einen Tag später fliegen.
- Was kostet eine Umbuchung?
delay:
- My flight was delayed, can I get compensation?
- How do I claim for a five hour delay?
- Am I owed money for a late flight?
- Bekomme ich eine Entschädigung für die Verspätung?
- Mein Flug hatte Verspätung, was steht mir zu?
checkin:
- When does online check-in open?
- How do I check in online?
- Ab wann kann ich online einchecken?
- Der Online-Check-in funktioniert nicht.
- Kann ich mit der App einchecken?
name:
- My name is misspelled on the ticket.
- How do I correct the passenger name?
- There's a typo in my surname on the booking.
- Mein Name ist auf dem Ticket falsch geschrieben.
- Kann ich den Namen in der Buchung ändern?
miles:
- How do I collect miles?
- Do you have a frequent flyer programme?
- Wie sammle ich Meilen?
- Gibt es ein Vielfliegerprogramm?
- Wie kann ich meine Bonusmeilen einlösen?
wifi:
- Is there wifi on the plane?
- Can I use the internet during the flight?
- How much is onboard Wi-Fi?
- Gibt es WLAN im Flugzeug?
- Kann ich während des Flugs ins Internet?
pregnant:
- Can I fly while pregnant?
- Up to which week of pregnancy can I travel?
- Darf ich schwanger fliegen?
- Bis zu welcher Schwangerschaftswoche nehmen Sie mich mit?
- Brauche ich als Schwangere ein Attest?
wheelchair:
- I need wheelchair assistance at the airport.
- How do I request help for a disabled passenger?
- Can I take my wheelchair?
- Ich brauche einen Rollstuhlservice.
- Gibt es Hilfe für gehbehinderte Passagiere?
lounge:
- Do I have lounge access?
- How can I get into the lounge?
- Darf ich die Lounge nutzen?
- Was kostet der Zugang zur Lounge?
- Wo ist Ihre Lounge am Flughafen?
visa:
- Do I need a visa?
- Which travel documents do I need?
- Is my ID card enough or do I need a passport?
- Brauche ich ein Visum?
- Reicht der Personalausweis für die Einreise?
minor:
- Can my child fly alone?
- Do you have a service for unaccompanied minors?
- Darf mein Kind allein fliegen?
- Ab welchem Alter dürfen Kinder ohne Eltern reisen?
- Gibt es eine Betreuung für alleinreisende Kinder?
upgrade:
- Can I upgrade to business class?
- How much is an upgrade?
- I'd like to switch to first class.
- Kann ich auf Business Class upgraden?
- Was kostet ein Upgrade in eine höhere Klasse?
liquids:
- Can I take liquids in my hand luggage?
- Is a bottle of water allowed through security?
- Darf ich Flüssigkeiten mitnehmen?
- Wie viel Milliliter sind im Handgepäck erlaubt?
- Darf Shampoo ins Handgepäck?
sports:
- Can I bring my bike on the flight?
- How do I book ski equipment?
- Do you carry golf clubs?
- Kann ich meine Ski mitnehmen?
- Wie melde ich Sportgepäck an?
insurance:
- Do you offer travel insurance?
- Can I add insurance to my booking?
- Bieten Sie eine Reiseversicherung an?
- Kann ich eine Rücktrittsversicherung abschließen?
- Was deckt die Reiseversicherung ab?
