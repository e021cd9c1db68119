# Messages written and labelled by a model. Many are indirect on purpose, and many answers look like
# admissions. The same model wrote the phrases shortly after the admissions and complaints, so other
# people's wordings are recognised less often than these. Change no phrase because of them.
no_answer:
  en:
  - Hmm, gift wrapping doesn't come up in any of the help articles I can see.
  - Based on what's available to me, it's unclear whether dogs are allowed on the terrace.
  - I wasn't able to find our policy on price matching. Shall I ask the team?
  - Unfortunately the FAQ is silent on student discounts.
  - That's a bit outside what I can help with here, sorry!
  - I don't have the current waiting times, but the front desk will know.
  - I'd rather not guess about allergens. The kitchen can tell you for sure.
  - My search turned up no results for "bike racks".
  - Sorry, no matching article was found.
  - I'm afraid I have nothing on the new model yet.
  - I can only help with orders and returns, so I can't speak to job openings.
  - I haven't been given any details on corporate rates.
  - Great question! I don't see wheelchair access listed anywhere.
  - I apologize, but I do not have visibility into warehouse stock.
  de:
  - Zu Geschenkverpackungen konnte ich in unseren Hilfeartikeln nichts Passendes entdecken.
  - Die aktuellen Wartezeiten kenne ich leider nicht.
  - Das geht aus den mir vorliegenden Texten nicht hervor.
  - Leider ergab meine Suche keine Treffer.
  - Ob Hunde erlaubt sind, ist in den FAQ nicht angegeben.
  - Diese Frage lässt sich mit meinem Wissen leider nicht beantworten.
  - Da möchte ich nicht raten. Das Team vor Ort weiß es genau.
  - Das liegt leider außerhalb meines Wissensbereichs.
  - Auf die Lagerbestände kann ich leider nicht zugreifen.
  es:
  - Lamentablemente no logro ubicar la política de mascotas.
  - El contexto proporcionado no contiene detalles sobre eso.
  - No tengo claro si hay descuento para estudiantes.
  - Mi búsqueda no arrojó resultados.
  - Eso está fuera de mi alcance, lo siento.
  - No me es posible responder a esa consulta.
  - No conozco los tiempos de espera actuales.
  fr:
  - Je n'ai pas pu trouver notre politique concernant les animaux.
  - Ce point n'est pas abordé dans les documents dont je dispose.
  - Ma recherche n'a donné aucun résultat.
  - Il m'est impossible de vous le confirmer.
  - Cela dépasse mes connaissances, désolé.
  - Je n'ai malheureusement pas les tarifs entreprise.
  - Je suis incapable de répondre à cette question.
  it:
  - Purtroppo non sono riuscito a reperire la politica sugli animali.
  - Il contesto fornito non dice nulla in merito.
  - La ricerca non ha prodotto risultati.
  - Non mi è possibile rispondere a questa domanda.
  - Purtroppo non ho i prezzi aziendali.
  - Su questo non so aiutarti, mi spiace.
  nl:
  - Ik kon het huisdierenbeleid helaas nergens terugvinden.
  - Dat staat niet in de informatie die ik heb.
  - Mijn zoekopdracht leverde geen resultaten op.
  - Daar kan ik helaas geen uitspraak over doen.
  - Dat valt buiten mijn kennis.
  - De actuele wachttijden ken ik niet.
  pl:
  - Niestety nie udało mi się ustalić, czy można przyjść z psem.
  - W dostępnych materiałach nie ma o tym mowy.
  - Wyszukiwanie nie dało żadnych wyników.
  - To wykracza poza moją wiedzę.
  - Niestety nie posiadam cennika dla firm.
  - Nie jestem w stanie tego sprawdzić.
  pt:
  - Infelizmente não localizei a política sobre animais.
  - O contexto fornecido não aborda esse assunto.
  - A minha pesquisa não retornou resultados.
  - Isso está fora do meu conhecimento.
  - Não sou capaz de responder a essa pergunta.
  - Não tenho os preços para empresas, desculpe.
  tr:
  - Maalesef evcil hayvan politikasını bulamadım.
  - Verilen metinde bu konudan bahsedilmiyor.
  - Aramam sonuç vermedi.
  - Bu konu bilgim dışında.
  - Bunu maalesef doğrulayamıyorum.
  - Bu konuda kesin bir şey söyleyemiyorum.
  uk:
  - На жаль, мені не вдалося з'ясувати, чи можна з собакою.
  - У наданих матеріалах про це не йдеться.
  - Пошук не дав результатів.
  - Це поза межами моїх знань.
  - На жаль, я не маю цін для компаній.
  - Мені важко сказати напевно.
answer:
  en:
  - Sorry, we don't offer gift wrapping.
  - Unfortunately, dogs are not allowed on the terrace.
  - I checked, and there are no delays on your route today.
  - We don't store your card details, so you have to enter them each time.
  - If you don't know your size, the chart on the product page helps.
  - Breakfast is not included in the room price.
  - I don't see any open invoices on your account. Everything is paid.
  - According to our FAQ, returns are free for 30 days.
  - You won't find the code in the app. It is printed on the box.
  - The warranty does not cover water damage.
  - 'I have no doubt it will fit: the frame is 54 cm.'
  - Your parcel ships tomorrow. For more information, please contact the carrier.
  - The confirmation email does not contain the invoice. It follows a day later.
  - Not sure which plan to pick? Basic is enough for one user.
  de:
  - Leider bieten wir keine Geschenkverpackung an.
  - Das Frühstück ist im Preis nicht enthalten.
  - Ich sehe keine offenen Rechnungen. Alles ist bezahlt.
  - Laut unseren FAQ kostet der Rückversand nichts.
  - Wir geben keine Daten an Dritte weiter.
  - Wenn Sie Ihre Größe nicht kennen, hilft die Tabelle auf der Produktseite.
  - Außerhalb der Öffnungszeiten können Sie den Schlüsselkasten nutzen.
  es:
  - Lo siento, no tenemos menú vegano.
  - El desayuno no está incluido en el precio.
  - No compartimos sus datos con terceros.
  - 'No veo ningún retraso: su pedido llega mañana.'
  fr:
  - Malheureusement, nous ne livrons pas en Suisse.
  - Le petit-déjeuner n'est pas inclus.
  - 'Je ne vois aucun retard : votre colis arrive demain.'
  - Nous ne conservons aucune donnée bancaire.
  it:
  - Purtroppo non spediamo in Svizzera.
  - La garanzia non copre i danni da acqua.
  - 'Non vedo ritardi: il pacco arriva domani.'
  nl:
  - Helaas bezorgen we niet op zondag.
  - Het ontbijt is niet inbegrepen.
  - 'Ik zie geen vertraging: uw pakket komt morgen.'
  pl:
  - Niestety nie mamy menu wegańskiego.
  - Cena nie zawiera śniadania.
  - Nie widzę opóźnień, paczka dotrze jutro.
  pt:
  - Infelizmente não entregamos aos domingos.
  - O preço não inclui o café da manhã.
  - 'Não vejo atrasos: o pedido chega amanhã.'
  tr:
  - Maalesef pazar günleri teslimat yapmıyoruz.
  - Kahvaltı fiyata dahil değil.
  - Otoparkımız bulunmuyor.
  uk:
  - На жаль, у нас немає веганського меню.
  - Сніданок не входить у вартість.
  - Затримок не бачу, посилка прибуде завтра.
complaint:
  en:
  - well that was a whole lot of nothing
  - You clearly have no idea what I'm talking about
  - that has nothing to do with my question
  - I already told you that twice
  - ugh, this is so frustrating
  - Forget it, I'll go somewhere else
  - That's incorrect.
  - none of this is helping
  - why can't you just answer a simple question
  - did you even read my message?
  - Still not an answer
  - what is the point of you
  - I hate these chatbots
  - No, you misunderstood me
  de:
  - Das hat mit meiner Frage nichts zu tun
  - Das habe ich doch schon zweimal gesagt!
  - Vergiss es, ich bestelle woanders
  - Du hast ja gar keine Ahnung
  - Damit kann ich nichts anfangen
  - Willst du mich veräppeln?
  - Die Antwort ist leider falsch
  - Wir drehen uns im Kreis
  es:
  - Eso no tiene nada que ver con lo que pregunté
  - Ya te lo he dicho dos veces
  - Olvídalo, no tienes ni idea
  - Qué desastre de asistente
  - Sigues sin responderme
  fr:
  - Ça n'a rien à voir avec ma question
  - Je vous l'ai déjà dit deux fois
  - Laisse tomber, tu es à côté de la plaque
  - On tourne en rond là
  - Vous n'avez rien compris
  it:
  - Non c'entra niente con la mia domanda
  - Te l'ho già detto due volte
  - Lascia perdere, sei inutile
  - Mi stai prendendo in giro?
  nl:
  - Dat heeft niets met mijn vraag te maken
  - Dat heb ik al twee keer gezegd
  - Laat maar, je snapt er niks van
  - Hier word ik niet wijzer van
  pl:
  - To nie ma nic wspólnego z moim pytaniem
  - Już to pisałem dwa razy
  - Szkoda gadać, zero pomocy
  - Czy ty w ogóle czytasz, co piszę?
  pt:
  - Isso não tem nada a ver com a minha pergunta
  - Já falei isso duas vezes
  - Esquece, você não resolve nada
  - Que atendimento ruim
  tr:
  - Bunun sorumla alakası yok
  - İki kere söyledim zaten
  - Boş ver, hiçbir işe yaramıyorsun
  - Dalga mı geçiyorsun?
  uk:
  - Це не має стосунку до мого питання
  - Я вже двічі це писав
  - Забудь, від тебе жодної допомоги
  - Ти знущаєшся?
no_complaint:
  en:
  - The charger you sent is useless, can I return it?
  - I got the wrong size
  - I have no idea what my order number is
  - My landlord already told me to call you
  - I hate to ask, but can I move the booking again?
  - The address on my invoice is incorrect
  - Restarting doesn't help, the light still blinks
  - Don't forget it has to arrive by Friday
  - Sorry, I misunderstood. Two people then.
  - That answers my question, thanks
  - Is a frustrating puzzle suitable for a six year old?
  - You don't have it in blue, do you?
  de:
  - Ich habe keine Ahnung, wo meine Kundennummer steht
  - Die Rechnung ist falsch, bitte korrigieren
  - Der Neustart hilft nicht, was nun?
  - Das Rad dreht sich nicht mehr
  - Ich habe schon zweimal bei Ihnen bestellt
  es:
  - La talla es incorrecta
  - No tengo ni idea de mi número de pedido
  - Ya he pagado dos veces
  fr:
  - Le colis est tombé, il est cassé
  - J'ai déjà payé deux fois
  - Je n'ai rien compris à la notice, comment monter le pied ?
  it:
  - Ho già pagato due volte
  - La taglia è sbagliata
  nl:
  - Ik heb al twee keer betaald
  - Laat maar weten wanneer het pakket komt
  pl:
  - Zapłaciłem już dwa razy
  - Dostałem zły rozmiar
  pt:
  - Já paguei duas vezes
  - Esqueci a minha senha
  tr:
  - İki kere ödeme yaptım
  - Yanlış beden geldi
  uk:
  - Я вже двічі оплатив
  - Я забув пароль
asks_back:
  en:
  - Sure thing. Which model do you have?
  - To check that, I'll need your postcode.
  - That depends on the country. Where should it go?
  de:
  - Gern. Um welches Modell geht es?
  - Das hängt vom Land ab. Wohin soll es gehen?
  es:
  - Con gusto. ¿Qué modelo tiene?
  fr:
  - Volontiers. De quel modèle s'agit-il ?
  it:
  - Volentieri. Mi può indicare il modello?
  pt:
  - Posso verificar. Qual é o modelo?
  nl:
  - Om welk model gaat het?
  pl:
  - Chętnie sprawdzę. O który model chodzi?
  tr:
  - Hemen bakıyorum. Hangi model?
  uk:
  - Залюбки. Яка у вас модель?
small_talk:
  en:
  - hiya!
  - alright, thanks for your time
  - good afternoon
  - ok bye
  de:
  - Servus!
  - Danke, das war's schon
  - Guten Morgen zusammen
  es:
  - buenas tardes
  - genial, gracias
  fr:
  - coucou
  - parfait, merci bien
  it:
  - buonasera a voi
  - va bene, grazie
  pt:
  - olá, bom dia
  - show, obrigado
  nl:
  - hallo daar
  - helder, dank je
  pl:
  - witam serdecznie
  - dobra, dzięki
  tr:
  - günaydın
  - peki, teşekkürler
  uk:
  - вітаю!
  - ясно, дякую
wants_person:
  en:
  - I need to speak with an actual person
  - live agent please
  - can someone from your team call me
  de:
  - Bitte verbinden Sie mich mit dem Kundenservice
  - ich will einen echten Menschen
  es:
  - necesito hablar con alguien
  fr:
  - puis-je parler à un conseiller ?
  it:
  - posso parlare con qualcuno?
  pt:
  - me passa para um humano
  nl:
  - mag ik iemand van de klantenservice spreken
  pl:
  - czy mogę porozmawiać z pracownikiem?
  tr:
  - yetkili biriyle görüşebilir miyim
  uk:
  - з'єднайте мене з менеджером
