# Questions in English and German by topic. A language model wrote and labelled them.
cancel:
- How do I cancel my membership?
- I want to quit the gym, what's the notice period?
- Wie kündige ich meinen Vertrag?
- Ich möchte meine Mitgliedschaft beenden
- Welche Kündigungsfrist habe ich?
pause:
- Can I freeze my membership for two months?
- I'm injured, can I pause my contract?
- Kann ich meine Mitgliedschaft pausieren?
- Ich bin drei Monate im Ausland, kann der Vertrag ruhen?
- put membership on hold
price:
- How much is a membership?
- What do you charge per month?
- Was kostet das Studio im Monat?
- Wie hoch ist der Mitgliedsbeitrag?
- monthly price pls
trial:
- Can I come for a free trial session?
- I'd like to try the gym before signing up
- Gibt es ein kostenloses Probetraining?
- Kann ich erst mal zum Schnuppern kommen?
- Hallo, ich würde gern ein Probetraining machen. LG Sabine
sauna:
- Do you have a sauna?
- Is the sauna included?
- Gibt es eine Sauna?
- Wann hat die Sauna auf?
- is there a steam room or sauna
pool:
- Is there a swimming pool?
- Can I swim laps at your club?
- Habt ihr ein Schwimmbad?
- Kann man bei euch schwimmen?
- how long is the pool
trainer:
- Do you offer personal training?
- How do I book a personal trainer?
- Was kostet ein Personal Trainer?
- Ich hätte gern Einzeltraining mit einem Coach
- I need a one-to-one coach
yoga:
- When are the yoga classes?
- Do you have yoga for beginners?
- Gibt es Yogakurse?
- Wann findet Yoga statt?
- any yoga on saturday mornings
age:
- What's the minimum age to join?
- Can my 15 year old son train there?
- Ab welchem Alter darf man trainieren?
- Dürfen Jugendliche unter 16 ins Studio?
- do you accept teenagers
childcare:
- Is there childcare while I work out?
- Do you have a creche?
- Gibt es eine Kinderbetreuung?
- Passt jemand auf mein Kind auf, während ich trainiere?
- can someone look after my baby during class
guest:
- Can I bring a friend?
- Are guests allowed to train with me?
- Darf ich jemanden mitbringen?
- Kann mein Freund als Gast mittrainieren?
- guest pass for my sister?
lockers:
- Are there lockers?
- Do I need my own padlock for the locker?
- Gibt es Schließfächer?
- Brauche ich ein Schloss für den Spind?
- Where can I lock up my valuables?
towels:
- Do you provide towels?
- Do I have to bring a towel?
- Kann man Handtücher leihen?
- Muss ich ein Handtuch mitbringen?
- towel hire?
lost_card:
- I lost my membership card
- My access chip is gone, how do I get a new one?
- Ich habe meine Mitgliedskarte verloren
- Was kostet eine Ersatzkarte?
- need a replacement card, member no. 40021
hours:
- What time do you open on Sundays?
- Are you open 24 hours?
- Wie lange habt ihr heute offen?
- Wie sind die Öffnungszeiten?
- when do you close tonight
busy:
- When is the gym least crowded?
- How busy is it at 6 pm?
- Wann ist am wenigsten los?
- Ist es abends sehr voll?
- what are the peak times
other_clubs:
- Can I use your other locations?
- Is my membership valid in other cities?
- Kann ich auch in anderen Filialen trainieren?
- Gilt mein Vertrag für alle Studios?
- can I train at the Hamburg branch too
bank:
- How do I change my bank details?
- I have a new IBAN for the direct debit
- Meine Bankverbindung hat sich geändert
- Wo kann ich mein neues Konto für die Lastschrift angeben?
- update direct debit account
insurance:
- Does health insurance pay for courses?
- Can I get reimbursed by my insurer?
- Zahlt die Krankenkasse einen Zuschuss?
- Werden die Kurse von der Krankenkasse übernommen?
- is it covered by my health plan
nutrition:
- Do you offer nutrition advice?
- Can I get a diet plan?
- Gibt es eine Ernährungsberatung?
- Erstellt ihr auch Ernährungspläne?
- I'd like to talk to a nutritionist
