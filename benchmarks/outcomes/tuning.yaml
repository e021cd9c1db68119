# Messages written and labelled by a model. The phrases were tuned on them, and the tests read them.
no_answer:
  en:
  - Unfortunately, our help articles don't say whether the terrace is heated.
  - I wasn't able to find details about student discounts. Would you like to talk to a colleague?
  - That's not something I have information on, sorry.
  - Hmm, I can't find that in our documentation.
  - I searched but came up empty on gift wrapping.
  - Sorry, I don't have that information at the moment.
  - I'm afraid I couldn't find anything about allergens.
  - I'm not able to confirm whether dogs are allowed. Our team can tell you more.
  - Good question! I don't have specific details on the warranty for that model.
  - That isn't covered in the material I have.
  - I looked, but there's nothing in our help centre about trade-ins.
  - Sorry, I don't have pricing details for the business plan.
  - I'm not certain whether that part fits your model, so please check with our workshop.
  - I couldn't locate any guidance on shipping to Norway.
  - That's a question I can't answer, unfortunately.
  - I wish I could help, but I have no information about the lift.
  de:
  - Dazu liegen mir leider keine Informationen vor.
  - Ob die Terrasse beheizt ist, geht aus meinen Unterlagen nicht hervor.
  - Da muss ich leider passen.
  - Leider konnte ich zu Studentenrabatten nichts finden.
  - Diese Frage kann ich Ihnen leider nicht beantworten.
  - Zu veganen Gerichten habe ich leider keine näheren Angaben.
  - Das entzieht sich meiner Kenntnis.
  - Ob Hunde erlaubt sind, kann ich Ihnen nicht mit Sicherheit sagen.
  - Zur Altgeräterücknahme finde ich leider keine Informationen.
  - Ob das Teil zu Ihrem Modell passt, weiß ich leider nicht.
  - Hierzu kann ich Ihnen leider keine Auskunft geben.
  - Dazu steht in unserer Hilfe leider nichts.
  - Leider habe ich keine Details zu den Firmenpreisen.
  es:
  - Lo siento, no dispongo de esa información.
  - No he podido encontrar detalles sobre descuentos para estudiantes.
  - Ese dato no aparece en nuestra documentación.
  - Lamentablemente no cuento con información sobre el menú vegano.
  - No sabría decirle si se admiten perros.
  - Me temo que no puedo confirmar si la terraza tiene calefacción.
  - No encuentro nada sobre envíos a Noruega.
  - Por ahora no tengo los precios del plan de empresa.
  - Lo lamento, esa pregunta no la puedo responder.
  - No tengo información al respecto.
  fr:
  - Je suis désolé, je ne dispose pas de cette information.
  - Je n'ai malheureusement pas pu trouver de détails à ce sujet.
  - Notre documentation ne précise pas si la terrasse est chauffée.
  - Je n'ai trouvé aucune information sur un menu végétalien.
  - Je ne suis pas en mesure de répondre à cette question.
  - Je ne saurais vous dire si les chiens sont acceptés.
  - Je n'ai pas d'informations sur la livraison en Norvège.
  - Malheureusement, j'ignore si cette pièce est compatible.
  - Je ne peux malheureusement pas vous renseigner sur ce point.
  - Rien dans notre aide n'en parle.
  it:
  - Mi dispiace, non dispongo di questa informazione.
  - Purtroppo non so dirle se la terrazza è riscaldata.
  - La nostra documentazione non specifica se i cani sono ammessi.
  - Non ho trovato informazioni su un menù vegano.
  - Al momento non sono in grado di rispondere a questa domanda.
  - Non mi risulta nulla in merito agli sconti per studenti.
  - Non ho dettagli sulle spedizioni in Norvegia.
  - Purtroppo non posso aiutarla su questo punto.
  - Non sono sicuro che il pezzo sia compatibile.
  - Su questo non ho trovato nulla.
  pt:
  - Desculpe, não tenho essa informação no momento.
  - Infelizmente não foi possível encontrar detalhes sobre isso.
  - Nossa documentação não menciona se cães são permitidos.
  - Não encontrei informações sobre um cardápio vegano.
  - Não saberia dizer se o terraço é aquecido.
  - Lamento, mas não consigo responder a essa pergunta.
  - Não possuo detalhes sobre entregas na Noruega.
  - Infelizmente não sei se a peça é compatível.
  - Essa informação eu não tenho.
  - Não consegui localizar nada sobre trocas.
  nl:
  - Daar heb ik helaas geen informatie over.
  - Dat durf ik niet te zeggen.
  - In onze documentatie staat niets over studentenkorting.
  - Ik kon helaas niets vinden over een veganistisch menu.
  - Of honden welkom zijn, weet ik helaas niet.
  - Die vraag kan ik helaas niet voor u beantwoorden.
  - Ik heb geen gegevens over verzending naar Noorwegen.
  - Ik weet niet zeker of dat onderdeel past.
  - Daar kan ik u helaas niet mee helpen.
  - Hierover is bij mij niets bekend.
  pl:
  - Niestety nie posiadam takich informacji.
  - Nasza dokumentacja nie wspomina o zniżkach studenckich.
  - Trudno mi powiedzieć, czy taras jest ogrzewany.
  - Nie udało mi się znaleźć informacji o menu wegańskim.
  - Przykro mi, ale nie znam odpowiedzi na to pytanie.
  - Nie jestem w stanie potwierdzić, czy można przyjść z psem.
  - Nie mam danych o wysyłce do Norwegii.
  - Niestety nie wiem, czy ta część pasuje.
  - W tej sprawie nie mogę niestety pomóc.
  - Nie znalazłam nic na ten temat.
  tr:
  - Maalesef bu konuda bilgim yok.
  - Belgelerimizde öğrenci indirimi belirtilmemiş.
  - Terasın ısıtmalı olup olmadığını teyit edemiyorum.
  - Vegan menü hakkında herhangi bir bilgiye ulaşamadım.
  - Üzgünüm, bu sorunun cevabını bilmiyorum.
  - Elimde bununla ilgili bir bilgi bulunmuyor.
  - Norveç'e gönderim hakkında bilgi bulamadım.
  - Bu parçanın uyup uymadığından emin değilim.
  - Ne yazık ki bu konuda yardımcı olamıyorum.
  - Bununla ilgili bir kayda rastlamadım.
  uk:
  - На жаль, я не маю такої інформації.
  - У нашій документації не вказано, чи є знижки для студентів.
  - Не можу підтвердити, чи тераса опалюється.
  - Мені не вдалося знайти інформацію про веганське меню.
  - Вибачте, у мене немає відповіді на це запитання.
  - На жаль, цього я вам не підкажу.
  - Я не знайшов відомостей про доставку до Норвегії.
  - На жаль, не знаю, чи підійде ця деталь.
  - Із цим питанням я, на жаль, не зможу допомогти.
  - Про це в нашій довідці нічого немає.
answer:
  en:
  - We don't have a vegan menu, but the risotto can be made vegan.
  - If you don't know your size, our chart will help.
  - We don't store your card details.
  - I couldn't find any free tables on Friday, but Saturday has some.
  - No, there is no parking on site. Is there anything else I can help with?
  - You don't need any further information to collect it.
  - I can't cancel an order that has shipped, but you can return it for free.
  - Thanks for asking, we open at nine.
  - We don't ship to Norway at the moment.
  - 'No worries if you''re not sure: returns are free for 30 days.'
  - The part doesn't fit models built before 2019.
  - We have no minimum order. Would you like the price list?
  - I understand, and yes, the lift goes to every floor.
  de:
  - Laut den Unterlagen müssen Sie nichts zahlen.
  - Wir haben leider keine vegane Karte.
  - Wir speichern keine Angaben zu Ihrer Karte.
  - Das Hemd gibt es in Weiß leider nicht mehr.
  - Für die Abholung sind keine weiteren Angaben nötig.
  - Am Freitag ist nichts mehr frei. Möchten Sie am Samstag kommen?
  - Wenn Sie Ihre Größe nicht wissen, hilft unsere Tabelle.
  - Nach Norwegen liefern wir zurzeit nicht.
  - Wir haben keinen Mindestbestellwert. Möchten Sie die Preisliste?
  - Ihre Daten geben wir nicht an Dritte weiter.
  - Ich kann Ihnen das Modell leider nicht in Rot anbieten, nur in Blau.
  es:
  - No tenemos menú vegano.
  - No se admiten perros en la terraza.
  - No guardamos los datos de su tarjeta.
  - Si no se presenta, la reserva se cancela a los 15 minutos.
  - Por ahora no enviamos a Noruega.
  - No hay pedido mínimo. ¿Quiere la lista de precios?
  fr:
  - Nous n'avons pas de menu végétalien.
  - Nous ne conservons aucune donnée concernant votre carte.
  - Non, il n'y a pas de parking. Puis-je vous aider pour autre chose ?
  - Vous n'avez pas besoin d'autres informations pour le retrait.
  - Nous ne livrons pas en Norvège pour le moment.
  - Il n'y a aucun minimum de commande. Voulez-vous nos tarifs ?
  it:
  - Non abbiamo un menù vegano.
  - Non conserviamo i dati della sua carta.
  - No, non ci sono parcheggi. Posso aiutarla con altro?
  - Per il ritiro non servono altre informazioni.
  - Al momento non spediamo in Norvegia.
  - Non c'è un ordine minimo. Vuole il listino?
  pt:
  - Não temos cardápio vegano.
  - Não guardamos os dados do seu cartão.
  - Não há estacionamento no local. Posso ajudar em algo mais?
  - Não é preciso informar mais dados para a retirada.
  - No momento não enviamos para a Noruega.
  - Não há pedido mínimo. Quer a tabela de preços?
  nl:
  - We hebben geen veganistisch menu.
  - Voor het afhalen is geen extra informatie nodig.
  - Nee, er is geen parkeerplaats. Kan ik nog iets voor u doen?
  - We bewaren geen gegevens van uw kaart.
  - We verzenden momenteel niet naar Noorwegen.
  - Er is geen minimumbedrag. Wilt u de prijslijst?
  pl:
  - Nie mamy menu wegańskiego.
  - Nie przechowujemy danych Twojej karty.
  - Nie, nie ma parkingu. Czy mogę pomóc w czymś jeszcze?
  - Do odbioru nie potrzeba dodatkowych informacji.
  - Obecnie nie wysyłamy do Norwegii.
  - Nie ma minimalnej kwoty zamówienia. Czy przesłać cennik?
  tr:
  - Vegan menümüz yok.
  - Kart bilgilerinizi saklamıyoruz.
  - Hayır, otoparkımız bulunmuyor. Başka bir konuda yardımcı olabilir miyim?
  - Teslim almak için ek bilgiye gerek yok.
  - Şu anda Norveç'e gönderim yapmıyoruz.
  - Minimum sipariş tutarı yok. Fiyat listesini ister misiniz?
  uk:
  - У нас немає веганського меню.
  - Ми не зберігаємо даних вашої картки.
  - Ні, парковки немає. Чи можу ще чимось допомогти?
  - Для отримання додаткової інформації не потрібно.
  - Наразі ми не доставляємо до Норвегії.
  - Мінімальної суми замовлення немає. Надіслати вам ціни?
asks_back:
  en:
  - I don't know your order number, could you give it?
  - No problem, I can look into that. Which order is it?
  - I'm not sure what you mean. Could you rephrase?
  - Happy to check! What's the e-mail address on the account?
  de:
  - Das prüfe ich gern. Wie lautet Ihre Bestellnummer?
  - Gerne! Für wann soll ich reservieren?
  - Ich bin nicht sicher, was Sie meinen. Können Sie das genauer beschreiben?
  - Dafür benötige ich noch Ihre Kundennummer.
  es:
  - ¡Claro! ¿Para qué día sería?
  - Para comprobarlo necesito su número de pedido.
  fr:
  - Bien sûr ! Pour quel jour ?
  - Pourriez-vous me communiquer votre numéro de commande ?
  it:
  - Certo! Per quale giorno?
  - Per verificare mi serve il numero d'ordine.
  pt:
  - Claro! Para qual dia?
  - Para verificar, preciso do número do pedido.
  nl:
  - Natuurlijk! Voor welke dag?
  - Dat zoek ik graag voor u uit. Wat is uw bestelnummer?
  pl:
  - Oczywiście! Na który dzień?
  - Proszę podać numer zamówienia.
  tr:
  - Tabii! Hangi gün için?
  - Sipariş numaranızı paylaşabilir misiniz?
  uk:
  - Звісно! На який день?
  - Будь ласка, вкажіть номер замовлення.
complaint:
  en:
  - this is useless
  - you're not very smart are you
  - That didn't answer my question at all
  - worst customer service ever
  - are you even listening??
  - ugh forget it, stupid thing
  - That's not what I asked.
  - not helpful
  - wow you are really bad at this
  - this bot is a joke
  - you're no help at all
  - omg this is so frustrating
  - did you even read my message
  - terrible bot
  - that doesn't help
  de:
  - Das bringt mir gar nichts
  - so ein Schwachsinn
  - Du hast meine Frage nicht verstanden
  - nutzloser Bot
  - Das hilft mir jetzt auch nicht weiter
  - Das war nicht die Frage
  - du verstehst mich einfach nicht
  - was für ein Schrott
  - Danach habe ich nicht gefragt
  - Liest du überhaupt, was ich schreibe?
  es:
  - vaya bot más inútil
  - no me estás entendiendo
  - esto no sirve para nada
  - qué mal servicio
  - no me ayudas en nada
  - menuda pérdida de tiempo
  - siempre respondes lo mismo
  fr:
  - ça ne répond pas à ma question
  - ça sert à rien
  - ce bot est nul
  - vous ne m'aidez pas du tout
  - tu comprends rien
  - c'est vraiment nul
  - vous répondez à côté
  it:
  - che bot inutile
  - così non mi sei di nessun aiuto
  - non hai risposto alla mia domanda
  - servizio pessimo
  - non capisci niente
  - sei inutile
  - rispondi sempre la stessa cosa
  pt:
  - que bot burro
  - péssimo atendimento
  - isso não ajuda em nada
  - você não está entendendo
  - você não ajuda nada
  - que perda de tempo
  - robô inútil
  nl:
  - wat een waardeloze bot
  - hier schiet ik niks mee op
  - dat is geen antwoord op mijn vraag
  - je snapt er niks van
  - dit helpt niet
  - domme bot
  - je luistert niet
  pl:
  - bezużyteczny bot
  - nic mi to nie daje
  - nie o to pytałem
  - ten bot jest do niczego
  - nic nie rozumiesz
  - szkoda czasu
  - głupi bot
  tr:
  - işe yaramaz bot
  - hiçbir şey bilmiyorsun
  - beni anlamıyorsun
  - çok kötü bir hizmet
  - hiç yardımcı olmadın
  - saçma sapan cevaplar
  - aptal bot
  uk:
  - тупий бот
  - від тебе ніякого толку
  - я не про це питав
  - ти мені зовсім не допоміг
  - ти нічого не розумієш
  - яка маячня
  - марний бот
small_talk:
  en:
  - hey there!
  - thanks a bunch
  - ok cool, that's all for today
  - Good morning :)
  - perfect, thank you so much!
  - hello? anyone?
  - cheers mate
  - just testing this out
  de:
  - Moin moin
  - Super, danke für die schnelle Antwort!
  - Alles klar, schönen Abend noch
  - Hallo, ist da jemand?
  - ok danke dir
  - Guten Tag, ich hätte eine Frage
  es:
  - hola buenas
  - vale, muchas gracias por la ayuda
  - perfecto, eso es todo
  - buenas, ¿hay alguien?
  fr:
  - bonjour !
  - super, merci pour la réponse rapide
  - ok merci, bonne journée
  - salut, ça va ?
  it:
  - ciao!
  - perfetto, grazie mille dell'aiuto
  - ok grazie, buona giornata
  - salve, c'è qualcuno?
  pt:
  - oi, tudo bem?
  - beleza, valeu pela ajuda
  - ok obrigada, bom dia
  - boa tarde!
  nl:
  - hoi hoi
  - top, dank voor het snelle antwoord
  - oké bedankt, fijne dag
  - goedemiddag!
  pl:
  - dzień dobry
  - super, dzięki za szybką odpowiedź
  - ok dziękuję, miłego dnia
  - hej, jest tam ktoś?
  tr:
  - merhaba, kolay gelsin
  - hızlı cevap için teşekkürler
  - tamam sağ olun, iyi günler
  - selam nasılsın
  uk:
  - добрий день!
  - супер, дякую за швидку відповідь
  - добре, дякую, гарного дня
  - привіт, є хтось?
wants_person:
  en:
  - can I get a real human please
  - I'd rather deal with a person
  - agent
  - is there someone I can talk to?
  - let me speak to your manager
  - put me through to customer service
  de:
  - Ich möchte mit einem Menschen sprechen
  - Kann das bitte ein Mitarbeiter übernehmen?
  - Mitarbeiter bitte
  - Gibt es hier auch echte Menschen?
  es:
  - quiero hablar con una persona
  - ¿me pasas con un agente?
  fr:
  - je veux parler à un humain
  - un conseiller svp
  it:
  - voglio parlare con un operatore
  - mi passi una persona vera per favore
  pt:
  - quero falar com um atendente
  - tem como falar com uma pessoa?
  nl:
  - ik wil een medewerker spreken
  - kan ik een echt mens krijgen?
  pl:
  - chcę rozmawiać z człowiekiem
  - poproszę z konsultantem
  tr:
  - bir insanla konuşmak istiyorum
  - müşteri temsilcisine bağlar mısın
  uk:
  - хочу поговорити з людиною
  - покличте оператора будь ласка
