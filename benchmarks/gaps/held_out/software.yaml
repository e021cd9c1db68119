# Questions in English and German by topic. A language model wrote and labelled them.
cancel:
- How do I cancel my subscription?
- I want to end my plan.
- Where can I turn off auto-renewal?
- Wie kann ich mein Abo kündigen?
- Ich möchte meinen Vertrag beenden.
trial:
- Is there a free trial?
- Can I try it before I pay?
- Gibt es eine kostenlose Testphase?
- Kann ich die Software gratis testen?
- Wie lange läuft die Testversion?
sso:
- Do you support single sign-on?
- Can we log in with SAML?
- Does SSO work with Okta?
- Unterstützen Sie Single Sign-on?
- Können wir SSO mit Azure AD einrichten?
export:
- How do I export my data?
- Can I download everything as CSV?
- Wie exportiere ich meine Daten?
- Gibt es einen CSV-Export?
- Kann ich alle meine Daten herunterladen?
api:
- Do you have an API?
- Where is the API documentation?
- How do I get an API key?
- Gibt es eine Programmierschnittstelle?
- Wo finde ich meinen API-Schlüssel?
twofa:
- How do I enable two-factor authentication?
- Do you support 2FA?
- Wie aktiviere ich die Zwei-Faktor-Authentifizierung?
- Kann ich eine Authenticator-App verwenden?
- Gibt es eine Anmeldung mit zweitem Faktor?
refund:
- Can I get a refund?
- I want my money back.
- Do you refund unused months?
- Bekomme ich mein Geld zurück?
- Ich hätte gern eine Rückerstattung.
invoice:
- Where can I find my invoices?
- I need a copy of last month's bill.
- Wo kann ich meine Rechnungen herunterladen?
- Können Sie mir die Rechnung zusenden?
- Ich brauche eine Rechnung für die Buchhaltung.
users:
- How do I add a team member?
- Can I invite my colleagues?
- I need to add more users to our account.
- Wie füge ich weitere Benutzer hinzu?
- Wie lade ich Kollegen ein?
mobile:
- Is there a mobile app?
- Can I use it on my iPhone?
- Gibt es eine App für Android?
- Läuft das auch auf dem Handy?
- Haben Sie eine Smartphone-App?
hosting:
- Where is my data stored?
- Are your servers in the EU?
- In which country do you host the data?
- Wo werden meine Daten gespeichert?
- Stehen Ihre Server in Deutschland?
dark:
- Is there a dark mode?
- How do I switch to the dark theme?
- Gibt es einen Dunkelmodus?
- Kann ich ein dunkles Design einstellen?
- Wo aktiviere ich den Dark Mode?
nonprofit:
- Do you offer a discount for nonprofits?
- Is there special pricing for charities?
- We are an NGO, can we get it cheaper?
- Gibt es Rabatt für gemeinnützige Organisationen?
- Haben Sie Sonderpreise für Vereine?
offline:
- Does it work offline?
- Can I use it without an internet connection?
- Funktioniert die Software offline?
- Kann ich ohne Internet arbeiten?
- Gibt es einen Offline-Modus?
slack:
- Do you integrate with Slack?
- Can I get notifications in Slack?
- How do I connect my Slack workspace?
- Gibt es eine Slack-Integration?
- Wie verbinde ich das Tool mit Slack?
password:
- I forgot my password.
- The password reset email never arrives.
- Wie setze ich mein Passwort zurück?
- Ich habe mein Kennwort vergessen.
- Wo kann ich ein neues Passwort anfordern?
delete:
- How do I delete my account?
- Please remove my account permanently.
- I want to close my account and erase my profile.
- Wie lösche ich mein Konto?
- Bitte löschen Sie meinen Account.
upgrade:
- How do I upgrade to the Pro plan?
- Can I move to a bigger plan?
- Wie wechsle ich in einen höheren Tarif?
- Ich möchte auf Premium upgraden.
- Kann ich mein Paket hochstufen?
language:
- Can I change the interface language?
- Is the app available in French?
- Which languages do you support?
- Wie stelle ich die Sprache um?
- Gibt es die Oberfläche auch auf Deutsch?
card:
- How do I update my credit card?
- I need to change my payment method.
- Wie ändere ich meine Zahlungsmethode?
- Meine Kreditkarte ist abgelaufen, wo trage ich die neue ein?
- Kann ich eine andere Karte hinterlegen?
