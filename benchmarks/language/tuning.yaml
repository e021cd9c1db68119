# The messages that the detector's thresholds were tuned on, written and labelled by a model.
first:
  en:
    - Hi, I need help
    - book a table
    - track my order
    - Is SN-48213 still under warranty?
    - My name is Jürgen Müller.
    - cancel order 1182
    - any vegan options?
    - item arrived damaged
    - cant log in
    - what time do u close
    - Where do I park?
    - refund please
    - A table for 4, please
    - reset password
    - late delivery
    - got a problem with my acount
    - Do you have gift cards
    - Can we speak English please?
    - change my booking
    - payment failed
    - how much is it
    - return label
    - Reservation for two at 7pm
    - battery drains fast
    - Yes, I confirm
    - Thanks a lot
    - I have a question
    - send me the menu
  de:
    - Wo kann ich parken?
    - Hat SN-48213 noch Garantie?
    - Was kostet der Versand?
    - Ich habe das Paket von The Shop nicht bekommen
    - tisch reservieren
    - Termin absagen
    - habt ihr was veganes
    - Ware beschädigt
    - kann mich nicht einloggen
    - wann macht ihr zu
    - Zahlung fehlgeschlagen
    - ich hab ne frage
    - Rücksendung bitte
    - Akku ist schnell leer
    - Ja, ich bestätige
    - Können wir Deutsch sprechen?
    - meine bestelung fehlt
    - gibt es gutscheine
    - Buchung ändern
    - Mein Name ist John Smith
    - Der Download vom Update geht nicht
    - morgen um 19 Uhr
    - Vielen Dank
    - schickt mir die karte
    - Status meiner Bestellung
    - zwei Personen
  uk:
    - Так, підтверджую
    - Де можна припаркуватися?
    - Моє замовлення 48213
    - хочу столик на завтра
    - товар пошкоджено
    - не можу увійти
    - коли ви зачиняєтесь
    - оплата не пройшла
    - маю питання
    - Дякую за допомогу
    - є веганське меню?
    - змінити бронювання
    - Можна українською?
    - батарея швидко сідає
    - скільки коштує
    - Мене звати Олена
    - Мій iPhone 15 Pro Max не вмикається
    - завтра о сьомій
    - Добрий день, потрібна допомога
    - хочу повернути товар
    - де ви знаходитесь
    - номер замовлення 1182
    - на двох
    - Доброго вечора
  es:
    - Mi pedido es el 48213
    - ¿Dónde puedo aparcar?
    - quiero reservar una mesa
    - producto dañado
    - no puedo entrar
    - a que hora cierran
    - el pago ha fallado
    - tengo una pregunta
    - tienen opciones veganas
    - cambiar mi reserva
    - ¿Podemos hablar en español?
    - la bateria dura poco
    - cuanto cuesta
    - Me llamo John Smith
    - Sí, confirmo
    - mañana a las ocho
    - necesito ayuda
    - quiero devolver un producto
    - estado de mi pedido
    - para dos personas
    - muchas gracias
    - kiero canselar mi pedido
    - Una mesa para 4, por favor
    - no me llega el correo
    - hay wifi en el hotel
    - donde estan ubicados
  fr:
    - Ma commande est la 48213
    - Où puis-je me garer ?
    - je veux reserver une table
    - produit abîmé
    - impossible de me connecter
    - vous fermez a quelle heure
    - paiement refusé
    - jai une question
    - des options vegan ?
    - modifier ma reservation
    - On peut parler français ?
    - la batterie se vide vite
    - combien ca coute
    - Je m'appelle John Smith
    - Oui, je confirme
    - demain à 20h
    - besoin d'aide
    - retourner un article
    - suivi de commande
    - pour deux personnes
    - merci beaucoup
    - slt jai pa recu mon coli
    - Une table pour 4, s'il vous plaît
    - annuler ma commande
    - il y a du wifi
  it:
    - Il mio ordine è il 48213
    - Dove posso parcheggiare?
    - voglio prenotare un tavolo
    - prodotto danneggiato
    - non riesco ad accedere
    - a che ora chiudete
    - pagamento rifiutato
    - ho una domanda
    - avete piatti vegani
    - modificare la prenotazione
    - Possiamo parlare in italiano?
    - la batteria dura poco
    - quanto costa
    - Mi chiamo John Smith
    - Sì, confermo
    - domani alle otto
    - ho bisogno di aiuto
    - fare un reso
    - stato del mio ordine
    - per due persone
    - grazie mille
    - nn mi arriva la mail
    - Un tavolo per 4, per favore
    - dove siete
    - c'è il wifi
  pt:
    - O meu pedido é o 48213
    - Onde posso estacionar?
    - quero reservar uma mesa
    - produto danificado
    - nao consigo entrar
    - que horas fecham
    - pagamento recusado
    - tenho uma duvida
    - tem opcao vegana
    - alterar minha reserva
    - Podemos falar em português?
    - a bateria dura pouco
    - quanto custa
    - Meu nome é John Smith
    - Sim, confirmo
    - amanhã às oito
    - preciso de ajuda
    - quero devolver um produto
    - status do meu pedido
    - para duas pessoas
    - muito obrigado
    - vc pode me ajudar
    - Uma mesa para 4, por favor
    - cade meu pedido
    - tem wifi no hotel
  nl:
    - Mijn bestelling is 48213
    - Waar kan ik parkeren?
    - ik wil een tafel reserveren
    - product beschadigd
    - kan niet inloggen
    - hoe laat sluiten jullie
    - betaling mislukt
    - ik heb een vraag
    - hebben jullie vegan opties
    - reservering wijzigen
    - Kunnen we Nederlands praten?
    - de batterij is snel leeg
    - wat kost het
    - Mijn naam is John Smith
    - Ja, ik bevestig
    - morgen om acht uur
    - hulp nodig
    - artikel retourneren
    - status van mijn bestelling
    - voor twee personen
    - heel erg bedankt
    - waar is mn pakketje
    - Een tafel voor 4, alstublieft
    - is er wifi
  pl:
    - Moje zamówienie to 48213
    - Gdzie mogę zaparkować?
    - chce zarezerwowac stolik
    - towar uszkodzony
    - nie moge sie zalogowac
    - o ktorej zamykacie
    - płatność odrzucona
    - mam pytanie
    - macie cos weganskiego
    - zmiana rezerwacji
    - Możemy rozmawiać po polsku?
    - bateria szybko pada
    - ile to kosztuje
    - Nazywam się John Smith
    - Tak, potwierdzam
    - jutro o ósmej
    - potrzebuje pomocy
    - zwrot towaru
    - status mojego zamowienia
    - dla dwoch osob
    - bardzo dziękuję
    - Stolik dla 4 osób, proszę
    - czy jest wifi
    - mam problem z kontem
  tr:
    - Sipariş numaram 48213
    - Nereye park edebilirim?
    - masa ayirtmak istiyorum
    - ürün hasarlı
    - giris yapamiyorum
    - kacta kapaniyorsunuz
    - ödeme reddedildi
    - bir sorum var
    - vegan secenek var mi
    - rezervasyonu degistir
    - Türkçe konuşabilir miyiz?
    - sarj cabuk bitiyor
    - fiyati ne kadar
    - Benim adım John Smith
    - Evet, onaylıyorum
    - yarın saat sekizde
    - yardim lazim
    - urunu iade etmek istiyorum
    - siparis durumu
    - iki kisilik
    - çok teşekkürler
    - 4 kişilik bir masa lütfen
    - wifi var mı
    - İPTAL ETMEK İSTİYORUM
other:
  ru:
    - Где мой заказ?
    - Здравствуйте, хочу забронировать столик
    - Да, подтверждаю
    - не могу войти в аккаунт
    - Сколько стоит доставка?
    - мой заказ не пришел
    - Спасибо за помощь
    - Можно вернуть деньги?
  bg:
    - Къде е поръчката ми?
    - Искам да резервирам маса за двама
  be:
    - Дзе мая замова?
    - Я хачу забраніраваць столік
  sr:
    - Где је моја поруџбина?
  kk:
    - Менің тапсырысым қайда?
  sv:
    - Var är min beställning?
    - Jag vill boka ett bord för två
    - jag har glömt mitt lösenord
  da:
    - Hvor er min pakke, jeg har ventet længe
    - Jeg vil gerne bestille et bord
  'no':
    - Jeg har ikke fått pakken min
    - Kan jeg endre bestillingen?
  fi:
    - Missä tilaukseni on?
    - Haluaisin varata pöydän
  cs:
    - Kde je moje objednávka? Ještě nepřišla
    - Chtěl bych si rezervovat stůl
    - zapomnel jsem heslo
  sk:
    - Chcel by som si rezervovať stôl
  hu:
    - Hol van a csomagom?
    - Szeretnék asztalt foglalni
  ro:
    - Unde este comanda mea?
    - Aș dori să rezerv o masă
    - nu am primit coletul
  ca:
    - On és la meva comanda?
    - Voldria reservar una taula per a dos
    - No puc entrar al meu compte
  hr:
    - Gdje je moja narudžba?
  sl:
    - Kje je moje naročilo?
  lt:
    - Kur yra mano užsakymas?
  lv:
    - Kur ir mans pasūtījums?
  et:
    - Kus mu tellimus on?
  sq:
    - Ku është porosia ime?
  az:
    - Sifarişim haradadır? Hələ gəlməyib
  id:
    - Di mana pesanan saya?
    - saya mau pesan meja
  vi:
    - Đơn hàng của tôi ở đâu?
  tl:
    - Nasaan na ang order ko?
  sw:
    - Nataka kujua oda yangu iko wapi
  el:
    - Πού είναι η παραγγελία μου;
  ja:
    - 注文はどこですか
    - 予約をお願いします
  zh:
    - 我的订单在哪里
    - 我想订位
  ko:
    - 제 주문은 어디에 있나요?
  ar:
    - أين طلبي؟
    - أريد حجز طاولة لشخصين
  fa:
    - سفارش من کجاست؟
  he:
    - איפה ההזמנה שלי?
  hi:
    - मेरा ऑर्डर कहाँ है?
  th:
    - คำสั่งซื้อของฉันอยู่ที่ไหน
changes:
  en:
    - Can we speak English please?
    - English please
    - I don't understand
    - Where can I park?
    - Sorry, I only speak English
    - what about my refund
    - Do you have a table tonight?
  de:
    - Wo kann ich parken?
    - Bitte auf Deutsch
    - Ich verstehe das nicht
    - Was kostet der Versand?
    - Hat SN-48213 noch Garantie?
    - Wo ist meine Bestellung?
  uk:
    - Так, підтверджую
    - Можна українською?
    - Я не розумію
    - Де можна припаркуватися?
  es:
    - Mi pedido es el 48213
    - En español, por favor
    - No entiendo nada
    - ¿Dónde puedo aparcar?
    - quiero cancelar mi pedido
  fr:
    - En français s'il vous plaît
    - Je ne comprends pas
    - Où puis-je me garer ?
  it:
    - Parli italiano?
    - Non ho capito niente
    - Dove posso parcheggiare?
  pt:
    - Você fala português?
    - Não estou entendendo
    - Onde posso estacionar?
  nl:
    - Spreekt u Nederlands?
    - Ik begrijp het niet
    - Waar kan ik parkeren?
  pl:
    - Czy mówisz po polsku?
    - Nic nie rozumiem
    - Gdzie mogę zaparkować?
  tr:
    - Türkçe biliyor musunuz?
    - Hiçbir şey anlamadım
    - Nereye park edebilirim?
  ru:
    - Можно по-русски, пожалуйста?
    - Я ничего не понимаю
keeps:
  - ok
  - OK!
  - okay
  - '48213'
  - 'yes'
  - 'no'
  - si
  - ja
  - oui
  - да
  - /human
  - /start
  - 👍
  - 🙂🙂
  - ???
  - Maria Garcia Lopez
  - maria garcia lopez
  - Jürgen Müller
  - Олена Шевченко
  - Jan van der Berg
  - Giuseppe Di Stefano
  - Ayşe Yılmaz
  - Krzysztof Wiśniewski
  - João da Silva Santos
  - john smith
  - Jean-Pierre de la Fontaine
  - Hauptstraße 12, 10115 Berlin
  - 12 rue de la Paix, 75002 Paris
  - Calle de Alcalá 45, 28014 Madrid
  - 221B Baker Street, London
  - ul. Marszałkowska 10, Warszawa
  - Via Giuseppe Garibaldi 7, Milano
  - вул. Хрещатик 22, Київ
  - Rua das Flores 100, Porto
  - maria.garcia@example.com
  - https://shop.example/de/meine-bestellung/status?id=4
  - www.example.com/where-is-my-order
  - SN-48213
  - A 113
  - IT-7
  - DE89 3704 0044 0532 0130 00
  - 1Z999AA10123456784
  - ABCDEF
  - +49 30 123456
  - iPhone 15 Pro Max
  - Samsung Galaxy Watch Ultra
  - Nike Air Force 1 Low White
  - The North Face
  - spaghetti alla carbonara
  - Pizza Quattro Formaggi
  - crème brûlée
  - chili con carne
  - cappuccino
  - 12.03.2027
  - March 3rd, 7pm
  - 2027-03-12 19:30
  - DHL 00340434161094042557 In Transit - Out for Delivery
  - 'Status: Delivered 12/03 14:02 Leipzig DE'
  - 'Error 500: Internal Server Error'
  - sorry
  - cool, thanks
  - super
  - merci
  - ciao
  - danke
  - check-in online
  - Black Friday Sale
  - hahaha
  - hmm
  - asdfghjkl
  - XL
  - PayPal
  - Apple Pay
  - credit card
  - no problem
  - New York
  - Frankfurt am Main
  - Rio de Janeiro
  - MARIA GARCIA LOPEZ
  - Dr. Anna Schmidt-Weber
  - Müller, Hans
  - test
