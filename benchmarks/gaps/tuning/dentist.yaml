# Questions in French and Ukrainian by topic. A language model wrote and labelled them.
whitening:
- Faites-vous le blanchiment des dents ?
- Combien coûte un blanchiment ?
- Je voudrais des dents plus blanches
- Чи робите ви відбілювання зубів?
- Скільки коштує відбілювання?
implants:
- Quel est le prix d'un implant ?
- Posez-vous des implants dentaires ?
- Скільки коштує імплант?
- Добрий день, ви ставите імпланти?
- Мені потрібна імплантація зуба
braces:
- Proposez-vous des appareils dentaires pour adultes ?
- Je veux aligner mes dents, faites-vous de l'orthodontie ?
- Чи можна у вас поставити брекети?
- Хочу вирівняти зуби, є ортодонт?
- Скільки носити брекети?
emergency:
- J'ai très mal aux dents, pouvez-vous me prendre aujourd'hui ?
- Acceptez-vous les urgences ?
- Rage de dents, c'est urgent
- Дуже болить зуб, можна прийти сьогодні?
- Чи приймаєте терміново з гострим болем?
children:
- Soignez-vous les enfants ?
- Mon fils a 4 ans, peut-il venir chez vous ?
- Чи є у вас дитячий стоматолог?
- З якого віку ви приймаєте дітей?
- Ви лікуєте зуби дітям?
insurance:
- Acceptez-vous ma mutuelle ?
- Les soins sont-ils remboursés par l'assurance ?
- Est-ce que mon assurance couvre la visite ?
- Ви працюєте зі страховими компаніями?
- Чи покриває страховка лікування?
instalments:
- Peut-on payer en plusieurs fois ?
- Proposez-vous un paiement échelonné ?
- Чи можна оплатити частинами?
- У вас є розстрочка?
- Можна платити щомісяця, а не одразу?
sedation:
- Peut-on être endormi pendant les soins ?
- Faites-vous l'anesthésie générale ?
- J'ai peur du dentiste, proposez-vous une sédation ?
- Чи лікуєте зуби під наркозом?
- Чи є у вас седація?
wisdom_teeth:
- Arrachez-vous les dents de sagesse ?
- Combien coûte l'extraction d'une dent de sagesse ?
- Треба видалити зуб мудрості
- Скільки коштує видалення зуба мудрості?
- Ви видаляєте зуби мудрості?
cleaning:
- Je voudrais un détartrage
- Combien coûte un nettoyage des dents ?
- À quelle fréquence faut-il faire un détartrage ?
- Скільки коштує професійна чистка зубів?
- Хочу зняти зубний камінь
x_ray:
- Faites-vous les radios sur place ?
- Puis-je faire une radio panoramique chez vous ?
- Чи є у вас рентген?
- Можна зробити панорамний знімок?
- Де зробити рентген зуба?
pregnancy:
- Je suis enceinte, puis-je me faire soigner ?
- Les soins sont-ils sans danger pendant la grossesse ?
- Peut-on venir enceinte de 6 mois ?
- Чи можна лікувати зуби вагітним?
- Я вагітна, мені можна до стоматолога?
parking:
- Y a-t-il un parking ?
- Où puis-je me garer ?
- Чи є біля клініки парковка?
- Де можна залишити машину?
- Вітаю, у вас є де припаркуватися?
saturday:
- Êtes-vous ouverts le samedi ?
- Travaillez-vous le week-end ?
- Bonjour, le cabinet est ouvert dimanche ?
- Ви працюєте в суботу?
- Чи відкрита клініка у вихідні?
reschedule:
- Je dois déplacer mon rendez-vous
- Puis-je changer la date de mon rendez-vous du 12 mars ?
- Хочу перенести запис на інший день
- Можна змінити час прийому?
- Це Олена Коваль, мені треба перенести візит
records:
- Puis-je obtenir une copie de mon dossier médical ?
- Pouvez-vous envoyer mon dossier à un autre dentiste ?
- Comment récupérer mon dossier ?
- Як отримати копію медичної картки?
- Мені потрібна виписка з моєї історії хвороби
gums:
- Mes gencives saignent, que faire ?
- Traitez-vous les maladies des gencives ?
- У мене кровоточать ясна
- Ви лікуєте запалення ясен?
- Болять і набрякли ясна, що робити?
filling_lost:
- Mon plombage est tombé
- J'ai perdu un plombage, pouvez-vous le refaire ?
- Le plombage posé chez vous s'est cassé
- У мене випала пломба
- Відкололася пломба, що робити?
english:
- Le dentiste parle-t-il anglais ?
- Avez-vous quelqu'un qui parle anglais ?
- Чи розмовляє лікар англійською?
- Є англомовний стоматолог?
- Мій чоловік говорить лише англійською, це проблема?
eating_after:
- Quand puis-je manger après les soins ?
- Combien de temps attendre avant de manger ?
- Peut-on boire un café juste après ?
- Через скільки можна їсти після лікування?
- Коли можна пити та їсти після процедури?
