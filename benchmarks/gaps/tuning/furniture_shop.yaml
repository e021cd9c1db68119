# Questions in English and German by topic. A language model wrote and labelled them.
assembly:
- Do you assemble the furniture?
- Can someone put the wardrobe together for me?
- Is there an assembly service?
- Bauen Sie die Möbel auch auf?
- Gibt es einen Montageservice?
time:
- How long does delivery take?
- When will my sofa arrive?
- Wie lange dauert die Lieferung?
- Wann wird mein Sofa geliefert?
- Wie sind Ihre Lieferzeiten?
old:
- Will you take away my old mattress?
- Do you dispose of old furniture?
- Can you remove my old couch?
- Nehmen Sie alte Möbel mit?
- Entsorgen Sie meine alte Matratze?
finance:
- Can I pay in instalments?
- Do you offer financing?
- Kann ich in Raten zahlen?
- Bieten Sie eine Finanzierung an?
- Ist Ratenzahlung möglich?
samples:
- Can I order fabric samples?
- Do you send swatches?
- I'd like to see a sample of the material first.
- Kann ich Stoffmuster bestellen?
- Verschicken Sie Materialproben?
custom:
- Do you make furniture to measure?
- Can I get the table in a custom size?
- Fertigen Sie Möbel nach Maß?
- Gibt es den Tisch auch in Sondermaßen?
- Sind Maßanfertigungen möglich?
parts:
- Some screws are missing from the box.
- Where can I get spare parts?
- I need a replacement hinge.
- Es fehlen Schrauben im Paket.
- Kann ich Ersatzteile nachbestellen?
clean:
- How do I clean the sofa?
- How do I get a stain out of the upholstery?
- Wie reinige ich das Sofa?
- Kann man den Bezug waschen?
- Wie entferne ich Flecken vom Polster?
hours:
- When is the showroom open?
- Are you open on Sundays?
- What are your opening times?
- Wann haben Sie geöffnet?
- Haben Sie samstags offen?
returns:
- Can I return it if I don't like it?
- How many days do I have to send it back?
- Kann ich die Ware zurückgeben?
- Wie lange ist die Rückgabefrist?
- Wie funktioniert die Rücksendung?
warranty:
- What warranty do you give?
- Is the bed covered by a guarantee?
- How many years of warranty are there?
- Wie lange gilt die Garantie?
- Habe ich noch Garantie auf den Stuhl?
gift:
- Do you sell gift cards?
- Can I buy a gift voucher?
- Gibt es Geschenkgutscheine?
- Ich möchte einen Gutschein verschenken.
- Wo kann ich eine Geschenkkarte kaufen?
kitchen:
- Do you plan kitchens?
- Can I book a kitchen design appointment?
- I need help designing my new kitchen.
- Bieten Sie Küchenplanung an?
- Ich hätte gern einen Termin zur Küchenberatung.
wood:
- Is the wood sustainably sourced?
- Is your timber FSC certified?
- Woher stammt das Holz?
- Ist das Holz aus nachhaltiger Forstwirtschaft?
- Verwenden Sie zertifiziertes Holz?
van:
- Can I rent a van from you?
- Do you lend trailers?
- Is there a vehicle I can hire to take it home?
- Kann ich einen Transporter mieten?
- Verleihen Sie Anhänger?
match:
- Do you price match?
- I found it cheaper elsewhere, will you match that?
- Haben Sie eine Bestpreisgarantie?
- Ich habe es woanders günstiger gesehen.
- Gehen Sie beim Preis der Konkurrenz mit?
catalogue:
- Can you send me a catalogue?
- Do you have a printed brochure?
- Where can I download the catalog?
- Können Sie mir einen Katalog schicken?
- Gibt es einen Prospekt?
jobs:
- Do you have any vacancies?
- I'd like to work for you.
- Haben Sie freie Stellen?
- Wie kann ich mich bei Ihnen bewerben?
- Suchen Sie Mitarbeiter?
manual:
- Where can I find the instructions?
- I lost the manual.
- Is there a PDF of the user guide?
- Wo finde ich die Anleitung?
- Können Sie mir die Bedienungsanleitung schicken?
loyalty:
- Do you have a loyalty programme?
- How do I earn reward points?
- Gibt es eine Kundenkarte?
- Wie sammle ich Treuepunkte?
- Haben Sie ein Bonusprogramm?
