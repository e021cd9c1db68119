# Questions in English and German by topic. A language model wrote and labelled them.
lost_card:
- I lost my debit card
- Please block my card, my wallet was stolen
- Meine Karte ist weg, bitte sperren
- Wie sperre ich meine gestohlene Karte?
- can't find my card anywhere, what do I do
pin:
- I forgot my PIN
- How do I change the PIN?
- Ich habe meine PIN vergessen
- Wie bekomme ich eine neue Geheimzahl?
- where can i see my pin
overdraft:
- Can I get an overdraft?
- What's the interest on an overdraft?
- Kann ich einen Dispo einrichten?
- Wie weit darf ich mein Konto überziehen?
- increase my overdraft please
mortgage:
- Do you offer mortgages?
- I want a loan to buy a house
- Bieten Sie Baufinanzierungen an?
- Wie hoch sind die Zinsen für einen Immobilienkredit?
- Wir möchten eine Wohnung kaufen und brauchen eine Hypothek
savings:
- What's the rate on your savings account?
- How much interest do I earn on savings?
- Wie viel Zinsen gibt es aufs Tagesgeld?
- Haben Sie ein Sparkonto?
- best savings rate?
abroad:
- How do I send money to India?
- What does an international transfer cost?
- Wie überweise ich Geld ins Ausland?
- Was kostet eine Überweisung in die USA?
- Hi, can I wire dollars to Canada? Thanks, Raj
statement:
- Where can I download my statements?
- I need a bank statement for March
- Wo finde ich meine Kontoauszüge?
- Können Sie mir den Kontoauszug von 2025 schicken?
- pdf statement please
close:
- How do I close my account?
- I want to leave and shut my account 30419922
- Ich möchte mein Konto auflösen
- Wie kündige ich das Girokonto?
- close account
joint:
- Can I open a joint account with my wife?
- Do you have shared accounts for couples?
- Gibt es ein Gemeinschaftskonto?
- Können mein Mann und ich ein gemeinsames Konto eröffnen?
- add my partner to my account
child:
- Can I open an account for my son?
- Do you have accounts for kids?
- Gibt es ein Konto für Kinder?
- Meine Tochter ist 12, kann sie ein Konto haben?
- Haben Sie ein Jugendkonto?
apple_pay:
- Do you support Apple Pay?
- How do I add my card to Google Pay?
- Geht Apple Pay bei euch?
- Kann ich mit dem Handy bezahlen?
- can I pay with my phone or watch
atm:
- Where is the nearest ATM?
- Where can I withdraw cash for free?
- Wo ist der nächste Geldautomat?
- Wo kann ich kostenlos Bargeld abheben?
- cash machine near the station?
fraud:
- There's a payment I didn't make
- I don't recognise a charge of 89 euros
- Da ist eine Abbuchung, die ich nicht kenne
- Jemand hat ohne meine Erlaubnis Geld abgebucht
- unknown transaction on my account, is it fraud?
standing_order:
- How do I set up a standing order?
- Can I schedule a monthly payment for my rent?
- Wie richte ich einen Dauerauftrag ein?
- Ich möchte jeden Monat automatisch Geld überweisen
- recurring transfer setup
crypto:
- Can I buy Bitcoin?
- Do you offer crypto trading?
- Kann ich bei Ihnen Kryptowährungen kaufen?
- Bietet ihr Bitcoin an?
- is ethereum available
name:
- I got married, how do I change my surname?
- My name is spelled wrong, can you fix it?
- Ich habe geheiratet und einen neuen Nachnamen
- Wie ändere ich meinen Namen?
- update last name
app:
- The app keeps crashing
- I can't open the app since the update
- Die App stürzt ständig ab
- Eure App startet nicht mehr
- app not working on android
deposit_protection:
- Is my money safe if the bank goes bust?
- Are deposits insured?
- Gibt es eine Einlagensicherung?
- Was passiert mit meinem Geld, wenn die Bank pleitegeht?
- how much of my deposit is protected
bereavement:
- My father died, what happens to his account?
- How do I report the death of a customer?
- Meine Mutter ist verstorben, was muss ich wegen ihres Kontos tun?
- Wie melde ich einen Todesfall?
- my husband passed away last week
cheque:
- Can I pay in a cheque?
- How do I deposit a check?
- Kann ich einen Scheck einlösen?
- Nehmen Sie noch Schecks an?
- how long does a cheque take to clear
