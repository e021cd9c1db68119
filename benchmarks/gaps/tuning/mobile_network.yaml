# Questions in English and German by topic. A language model wrote and labelled them.
roaming:
- How much is roaming in Turkey?
- Can I use my data abroad?
- Was kostet Roaming in den USA?
- Kann ich mein Handy im Ausland ohne Zusatzkosten nutzen?
- going to Thailand next week, will my plan work there
esim:
- Do you offer eSIM?
- How do I switch to an eSIM?
- Wie aktiviere ich die eSIM?
- Kann ich eine eSIM bekommen?
- esim qr code not received
porting:
- Can I keep my old number?
- How do I transfer my number from Vodafone?
- Kann ich meine Rufnummer mitnehmen?
- Wie funktioniert die Rufnummernmitnahme?
- I want to port my number to you
puk:
- Where do I find my PUK?
- I entered the wrong PIN three times
- Ich brauche meine PUK
- PIN dreimal falsch eingegeben, was jetzt?
- sim asks for a puk code
stolen:
- My phone was stolen, please block the SIM
- I lost my phone, how do I lock my card?
- Mein Handy wurde geklaut
- Handy verloren, bitte SIM-Karte sperren
- someone stole my mobile!!
signal:
- I have no signal at home
- Why is the reception so bad in my area?
- Ich habe seit gestern kein Netz
- Der Empfang ist bei mir sehr schlecht
- is there a network outage in Leeds
five_g:
- Is 5G included in my plan?
- Do you have 5G?
- Kann ich 5G nutzen?
- Ist 5G im Tarif enthalten?
- Wie schalte ich 5G frei?
more_data:
- How can I buy extra data?
- I've used up my gigabytes, can I top up?
- Mein Datenvolumen ist aufgebraucht
- Wie kann ich Datenvolumen nachbuchen?
- need more data this month
high_bill:
- Why is my bill so high?
- I was charged 40 euros more than usual
- Warum ist meine Rechnung diesen Monat so hoch?
- Auf meiner Rechnung 2024-1182 stehen Kosten, die ich nicht verstehe
- unexpected charges on my bill
cancel:
- How do I terminate my contract?
- I want to cancel, customer number 5512093
- Ich möchte meinen Vertrag kündigen
- Wann kann ich frühestens kündigen?
- Guten Tag, wie kündige ich? Mit freundlichen Grüßen, Petra Lang
voicemail:
- How do I turn off voicemail?
- How can I listen to my voice messages?
- Wie schalte ich die Mailbox aus?
- Wie richte ich den Anrufbeantworter ein?
- disable voicemail pls
family:
- Do you have family plans?
- Can I add a second line for my daughter?
- Gibt es einen Familientarif?
- Kann ich eine Partnerkarte für meine Frau bekommen?
- discount for multiple lines in one household?
new_phone:
- When can I upgrade my phone?
- Can I get the new iPhone with my contract?
- Wann bekomme ich ein neues Handy?
- Gibt es bei Verlängerung ein neues Smartphone?
- am I eligible for a handset upgrade
hotspot:
- Is tethering allowed?
- Can I use my phone as a hotspot?
- Darf ich einen Hotspot für den Laptop aufmachen?
- Funktioniert Tethering mit meinem Tarif?
- share mobile internet with my laptop
spam:
- How do I block spam calls?
- I keep getting calls from scammers
- Wie kann ich Werbeanrufe blockieren?
- Ich bekomme ständig unerwünschte Anrufe
- can you block a number that keeps ringing me
wifi_calling:
- Do you support wifi calling?
- How do I make calls over Wi-Fi?
- Geht Telefonieren über WLAN?
- Wie aktiviere ich WLAN-Anrufe?
- is VoWiFi available
moving:
- I'm moving house, how do I change my address?
- Please update my postal address
- Ich bin umgezogen
- Wo kann ich meine Anschrift ändern?
- 'new address: 4 Elm Street, can you update it'
late_payment:
- Can I pay my bill a week later?
- I can't pay this month, can I get an extension?
- Kann ich die Zahlung aufschieben?
- Ich kann die Rechnung erst nächsten Monat bezahlen
- can you move my due date
sim_delivery:
- When will my SIM card arrive?
- I ordered a SIM last week and it hasn't come
- Meine SIM-Karte ist noch nicht da
- Wie lange dauert der Versand der SIM?
- still waiting for my sim in the post
referral:
- Do I get a bonus for referring a friend?
- How does refer-a-friend work?
- Gibt es eine Prämie, wenn ich Freunde werbe?
- Wie kann ich euch weiterempfehlen und etwas dafür bekommen?
- where's my referral link
