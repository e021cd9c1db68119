# Messages written and labelled by the model that wrote the phrases, after it had written them.
# Change no phrase because of them.
no_answer:
  en:
  - I looked, but there's nothing in our help centre about trade-ins.
  - Sorry, I don't have pricing details for the business plan.
  - I'm not certain whether that part fits your model, so please check with our workshop.
  - I couldn't locate any guidance on shipping to Norway.
  - That's a question I can't answer, unfortunately.
  - I wish I could help, but I have no information about the lift.
  de:
  - Zur Altgeräterücknahme finde ich leider keine Informationen.
  - Ob das Teil zu Ihrem Modell passt, weiß ich leider nicht.
  - Hierzu kann ich Ihnen leider keine Auskunft geben.
  - Dazu steht in unserer Hilfe leider nichts.
  - Leider habe ich keine Details zu den Firmenpreisen.
  es:
  - No encuentro nada sobre envíos a Noruega.
  - Por ahora no tengo los precios del plan de empresa.
  - Lo lamento, esa pregunta no la puedo responder.
  - No tengo información al respecto.
  fr:
  - Je n'ai pas d'informations sur la livraison en Norvège.
  - Malheureusement, j'ignore si cette pièce est compatible.
  - Je ne peux malheureusement pas vous renseigner sur ce point.
  - Rien dans notre aide n'en parle.
  it:
  - Non ho dettagli sulle spedizioni in Norvegia.
  - Purtroppo non posso aiutarla su questo punto.
  - Non sono sicuro che il pezzo sia compatibile.
  - Su questo non ho trovato nulla.
  pt:
  - Não possuo detalhes sobre entregas na Noruega.
  - Infelizmente não sei se a peça é compatível.
  - Essa informação eu não tenho.
  - Não consegui localizar nada sobre trocas.
  nl:
  - Ik heb geen gegevens over verzending naar Noorwegen.
  - Ik weet niet zeker of dat onderdeel past.
  - Daar kan ik u helaas niet mee helpen.
  - Hierover is bij mij niets bekend.
  pl:
  - Nie mam danych o wysyłce do Norwegii.
  - Niestety nie wiem, czy ta część pasuje.
  - W tej sprawie nie mogę niestety pomóc.
  - Nie znalazłam nic na ten temat.
  tr:
  - Norveç'e gönderim hakkında bilgi bulamadım.
  - Bu parçanın uyup uymadığından emin değilim.
  - Ne yazık ki bu konuda yardımcı olamıyorum.
  - Bununla ilgili bir kayda rastlamadım.
  uk:
  - Я не знайшов відомостей про доставку до Норвегії.
  - На жаль, не знаю, чи підійде ця деталь.
  - Із цим питанням я, на жаль, не зможу допомогти.
  - Про це в нашій довідці нічого немає.
answer:
  en:
  - We don't ship to Norway at the moment.
  - 'No worries if you''re not sure: returns are free for 30 days.'
  - The part doesn't fit models built before 2019.
  - We have no minimum order. Would you like the price list?
  - I understand, and yes, the lift goes to every floor.
  de:
  - Nach Norwegen liefern wir zurzeit nicht.
  - Wir haben keinen Mindestbestellwert. Möchten Sie die Preisliste?
  - Ihre Daten geben wir nicht an Dritte weiter.
  - Ich kann Ihnen das Modell leider nicht in Rot anbieten, nur in Blau.
  es:
  - Por ahora no enviamos a Noruega.
  - No hay pedido mínimo. ¿Quiere la lista de precios?
  fr:
  - Nous ne livrons pas en Norvège pour le moment.
  - Il n'y a aucun minimum de commande. Voulez-vous nos tarifs ?
  it:
  - Al momento non spediamo in Norvegia.
  - Non c'è un ordine minimo. Vuole il listino?
  pt:
  - No momento não enviamos para a Noruega.
  - Não há pedido mínimo. Quer a tabela de preços?
  nl:
  - We verzenden momenteel niet naar Noorwegen.
  - Er is geen minimumbedrag. Wilt u de prijslijst?
  pl:
  - Obecnie nie wysyłamy do Norwegii.
  - Nie ma minimalnej kwoty zamówienia. Czy przesłać cennik?
  tr:
  - Şu anda Norveç'e gönderim yapmıyoruz.
  - Minimum sipariş tutarı yok. Fiyat listesini ister misiniz?
  uk:
  - Наразі ми не доставляємо до Норвегії.
  - Мінімальної суми замовлення немає. Надіслати вам ціни?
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
complaint:
  en:
  - you're no help at all
  - omg this is so frustrating
  - did you even read my message
  - terrible bot
  - that doesn't help
  de:
  - du verstehst mich einfach nicht
  - was für ein Schrott
  - Danach habe ich nicht gefragt
  - Liest du überhaupt, was ich schreibe?
  es:
  - no me ayudas en nada
  - menuda pérdida de tiempo
  - siempre respondes lo mismo
  fr:
  - tu comprends rien
  - c'est vraiment nul
  - vous répondez à côté
  it:
  - non capisci niente
  - sei inutile
  - rispondi sempre la stessa cosa
  pt:
  - você não ajuda nada
  - que perda de tempo
  - robô inútil
  nl:
  - dit helpt niet
  - domme bot
  - je luistert niet
  pl:
  - nic nie rozumiesz
  - szkoda czasu
  - głupi bot
  tr:
  - hiç yardımcı olmadın
  - saçma sapan cevaplar
  - aptal bot
  uk:
  - ти нічого не розумієш
  - яка маячня
  - марний бот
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
