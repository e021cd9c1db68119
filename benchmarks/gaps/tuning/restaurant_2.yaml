# Questions in English and German by topic. A language model wrote and labelled them.
vegan:
- Do you have a vegan menu?
- Are there any plant-based dishes?
- I'm vegan, what can I eat at your place?
- Gibt es bei Ihnen vegane Gerichte?
- Haben Sie etwas für Veganer?
parking:
- Is there parking at the restaurant?
- Where can I leave my car?
- Wo kann ich parken?
- Haben Sie einen Parkplatz für Gäste?
- Gibt es Parkmöglichkeiten in der Nähe?
dogs:
- Can I bring my dog?
- Are pets allowed inside?
- Is the restaurant dog friendly?
- Darf ich meinen Hund mitbringen?
- Sind Hunde im Restaurant erlaubt?
hours:
- What time do you close tonight?
- What are your opening hours?
- Wann haben Sie geöffnet?
- Wie sind die Öffnungszeiten am Sonntag?
- Bis wann habt ihr abends auf?
gluten:
- Do you have gluten-free options?
- I have coeliac disease, is anything safe for me?
- Is the pasta available without gluten?
- Gibt es glutenfreie Speisen?
- Ich vertrage kein Gluten, was kann ich bestellen?
voucher:
- Do you sell gift cards?
- Can I buy a voucher for a friend?
- Verkaufen Sie Gutscheine?
- Ich möchte einen Geschenkgutschein kaufen.
- Wo bekomme ich einen Gutschein zum Verschenken?
wheelchair:
- Is the restaurant wheelchair accessible?
- Is there step-free access?
- My father uses a wheelchair, can he get in?
- Ist das Lokal barrierefrei?
- Kommt man mit dem Rollstuhl hinein?
delivery:
- Do you deliver?
- Can I get food delivered to my home?
- Liefern Sie auch nach Hause?
- Gibt es einen Lieferservice?
- Kann ich Essen liefern lassen?
card:
- Can I pay by credit card?
- Do you accept Amex?
- Is it cash only or do you take cards?
- Kann ich mit Karte zahlen?
- Akzeptieren Sie Kreditkarten?
kids:
- Do you have a children's menu?
- Are there smaller meals for kids?
- Gibt es eine Kinderkarte?
- Haben Sie Gerichte für Kinder?
- Bieten Sie Kinderportionen an?
terrace:
- Do you have outdoor seating?
- Can we sit outside?
- Is the terrace open?
- Kann man bei Ihnen draußen sitzen?
- Haben Sie eine Terrasse?
dress:
- Is there a dress code?
- Can I come in shorts and trainers?
- Gibt es eine Kleiderordnung?
- Muss ich ein Sakko tragen?
- Welcher Dresscode gilt bei Ihnen?
corkage:
- Can I bring my own wine?
- What is your corkage fee?
- Are we allowed to bring a bottle?
- Darf ich eigenen Wein mitbringen?
- Wie hoch ist das Korkgeld?
private:
- Can I hire a private room for a party?
- Do you host private events?
- Kann man einen Raum für eine Feier mieten?
- Haben Sie einen separaten Raum für geschlossene Gesellschaften?
- Wir möchten unsere Firmenfeier bei Ihnen machen, geht das?
wifi:
- Do you have wifi?
- What's the Wi-Fi password?
- Is there free internet for guests?
- Gibt es bei euch WLAN?
- Wie lautet das WLAN-Passwort?
jobs:
- Are you hiring?
- How can I apply for a job as a waiter?
- Suchen Sie Personal?
- Ich möchte mich als Koch bewerben.
- Gibt es offene Stellen im Service?
lost:
- I left my jacket at your restaurant yesterday.
- Did anyone find a black umbrella?
- Do you have a lost and found?
- Ich habe gestern meinen Schal bei Ihnen vergessen.
- Wurde ein Handy gefunden?
music:
- Do you have live music?
- Is a band playing on Friday?
- Gibt es Livemusik?
- Spielt am Wochenende eine Band?
- Finden bei Ihnen Konzerte statt?
halal:
- Is your meat halal?
- Do you serve halal food?
- Are any of the dishes halal certified?
- Ist das Fleisch halal?
- Bieten Sie Halal-Gerichte an?
cancel:
- How do I cancel my reservation?
- I need to cancel our table for tonight.
- Wie kann ich meine Reservierung stornieren?
- Ich muss unseren Tisch leider absagen.
- Kann ich die Tischreservierung kostenlos stornieren?
