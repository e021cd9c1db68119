# Questions in English and Italian by topic. A language model wrote and labelled them.
heating:
- The heating isn't working
- My radiators are cold
- Il riscaldamento non funziona
- I termosifoni sono freddi da ieri
- no heat in flat 12, it's freezing
leak:
- Water is leaking from the ceiling
- There's a leak under the sink
- C'è una perdita d'acqua in bagno
- Il rubinetto perde
- Hi, a pipe is dripping in my kitchen
mould:
- There is mould on the bedroom wall
- What do I do about damp and mould?
- C'è muffa sulle pareti
- Ho un problema di umidità e muffa
- black mould in the shower
deposit:
- When do I get my deposit back?
- Why haven't you returned my security deposit?
- Quando mi restituite la cauzione?
- Non ho ancora ricevuto il deposito cauzionale
- deposit refund?
notice:
- How much notice do I have to give?
- I want to end my lease
- Voglio disdire il contratto di affitto
- Quanto preavviso devo dare per andarmene?
- I'm moving out in May, how do I terminate the tenancy
pets:
- Can I keep a cat?
- Are pets allowed in the flat?
- Posso tenere un cane in casa?
- Sono ammessi animali domestici?
- thinking of getting a puppy, is that ok
sublet:
- Can I sublet my room?
- Am I allowed to put the flat on Airbnb?
- Posso subaffittare l'appartamento?
- È permesso affittare una stanza ad altri?
- subletting while I'm abroad
locked_out:
- I'm locked out
- I lost my keys, can you let me in?
- Ho perso le chiavi di casa
- Sono rimasto chiuso fuori
- need a spare key
noise:
- My neighbours are too loud
- How do I complain about noise at night?
- I vicini fanno troppo rumore
- Buonasera, di sopra c'è musica alta tutte le notti
- upstairs keeps having loud parties
increase:
- Why is my rent going up?
- Can you raise the rent by 10%?
- Perché l'affitto è aumentato?
- Ho ricevuto un aumento del canone, è corretto?
- rent increase letter
late_rent:
- Can I pay the rent late this month?
- I'll be a week behind with the rent
- Posso pagare l'affitto in ritardo?
- Questo mese non riesco a pagare in tempo
- what happens if my rent is late
paint:
- Can I paint the walls?
- Am I allowed to redecorate?
- Posso dipingere le pareti?
- Vorrei cambiare il colore dei muri
- ok to paint the bedroom blue?
parking:
- Can I rent a parking space?
- Is there a garage for tenants?
- C'è un posto auto?
- Dove posso parcheggiare la macchina?
- how do I get a parking permit
rubbish:
- When is the rubbish collected?
- Where do I put recycling?
- Quando passa la raccolta dei rifiuti?
- Dove butto la spazzatura?
- which day is bin day
lift:
- The lift is broken
- When will the elevator be repaired?
- L'ascensore è guasto
- L'ascensore non funziona di nuovo
- elevator stuck on floor 3
internet:
- Is there fibre internet in the building?
- Which broadband providers can I use?
- C'è la fibra nel palazzo?
- Come attivo internet in casa?
- is wifi included
pests:
- We have mice
- There are cockroaches in the kitchen
- Ci sono scarafaggi in casa
- Ho visto dei topi in cantina
- can you send pest control
viewing:
- Can I book a viewing?
- I'd like to see the flat on Park Lane
- Posso visitare l'appartamento?
- Vorrei fissare una visita per il bilocale
- when can I come and look at the apartment
reference:
- Can I get a landlord reference?
- I need a letter confirming that I'm a tenant
- Mi serve una lettera di referenze
- Potete scrivermi un attestato che sono un vostro inquilino?
- reference for my new landlord please
smoke_alarm:
- The smoke alarm keeps beeping
- Who changes the smoke detector battery?
- Il rilevatore di fumo suona in continuazione
- L'allarme antincendio è scarico
- smoke detector not working
