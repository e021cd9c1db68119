# Questions in English and German by topic. A language model wrote and labelled them.
vegan:
- Do you have a vegan menu?
- Hi, is there anything plant-based I could eat at your place?
- my girlfriend is vegan, any options for her
- Habt ihr auch vegane Gerichte?
- Guten Abend, gibt es bei Ihnen etwas ganz ohne tierische Produkte?
gluten:
- Is any of your food gluten free?
- I have coeliac disease, what can I order?
- Gibt es glutenfreie Pizza?
- Ich vertrage kein Gluten. Was kann ich bei euch essen?
- do you do gluten-free pasta
parking:
- Where can I park?
- Is there a car park near the restaurant?
- Haben Sie Parkplätze für Gäste?
- Wo kann man bei euch das Auto abstellen?
- Hallo, kann man vor dem Haus parken? Danke!
dogs:
- Can I bring my dog?
- Are pets allowed inside?
- We have a small beagle, is he welcome?
- Sind Hunde erlaubt?
- Darf unser Hund mit ins Restaurant?
vouchers:
- Do you sell gift cards?
- I'd like to buy a voucher for my parents
- Kann man bei euch Gutscheine kaufen?
- Ich suche einen Geschenkgutschein für 50 Euro
- Gibt es Gutscheine zum Verschenken?
wheelchair:
- Is the restaurant wheelchair accessible?
- My dad uses a wheelchair, are there steps at the entrance?
- Do you have step-free access?
- Ist das Lokal barrierefrei?
- Kommt man mit dem Rollstuhl rein?
christmas:
- Are you open on Christmas Day?
- What are your hours over Christmas?
- Habt ihr an Heiligabend geöffnet?
- Ist über Weihnachten offen?
- Wie sind die Öffnungszeiten an den Weihnachtsfeiertagen?
private_room:
- Can we rent a private room for a party?
- Do you have a separate room for a company dinner, about 30 people?
- I want to book the whole place for my birthday
- Haben Sie einen separaten Raum für Feiern?
- Kann man das Restaurant für eine geschlossene Gesellschaft mieten?
high_chair:
- Do you have high chairs?
- Is there a seat for our baby?
- Gibt es Hochstühle für Kleinkinder?
- Wir bräuchten einen Kinderstuhl, haben Sie so etwas?
- need a highchair for a toddler, possible?
kids_menu:
- Is there a children's menu?
- Do you do smaller portions for kids?
- Habt ihr eine Kinderkarte?
- Was gibt es für Kinder zu essen?
- Gibt es Kindergerichte?
delivery:
- Do you deliver?
- Can I get food delivered to my home?
- Hello, this is Tom Baker. Do you offer delivery to Mill Road?
- Liefert ihr auch nach Hause?
- Haben Sie einen Lieferservice?
card_payment:
- Can I pay by card?
- Do you take American Express?
- Kann ich mit EC-Karte zahlen?
- Nehmen Sie Kreditkarten oder nur Bargeld?
- is it cash only or do you accept cards
terrace:
- Do you have outdoor seating?
- Can we sit outside on the terrace?
- Kann man bei euch draußen sitzen?
- Gibt es eine Terrasse oder einen Biergarten?
- Ist die Terrasse schon geöffnet?
corkage:
- Can we bring our own wine?
- What's your corkage fee?
- Is BYO wine ok?
- Dürfen wir eigenen Wein mitbringen?
- Wie hoch ist das Korkgeld?
jobs:
- Are you hiring?
- I'm looking for a job as a waiter, where do I apply?
- Sucht ihr noch Aushilfen im Service?
- Ich möchte mich als Koch bewerben
- do you have any vacancies in the kitchen
lost_item:
- I left my scarf there last night, did you find it?
- Has anyone handed in a black wallet?
- Ich habe gestern meine Jacke bei euch vergessen
- Wurde bei Ihnen ein Handy gefunden?
- I think I forgot my umbrella at table 12
dress_code:
- Is there a dress code?
- Can I come in shorts and trainers?
- Gibt es eine Kleiderordnung?
- Muss man sich bei euch schick anziehen?
- what should I wear, is it formal?
wifi:
- Do you have wifi?
- What's the Wi-Fi password?
- Gibt es WLAN für Gäste?
- Habt ihr kostenloses Internet?
- Wie lautet das WLAN-Passwort?
catering:
- Do you do catering?
- Could you cater our wedding in June?
- Bieten Sie auch Catering an?
- Wir brauchen ein Buffet für unsere Firmenfeier im Büro, macht ihr Catering?
- Looking for a caterer for an office event
live_music:
- Is there live music on Fridays?
- When does the band play?
- Gibt es am Wochenende Livemusik?
- Spielt heute Abend eine Band?
- do you have jazz nights or concerts
