# An invented veterinary practice. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Tilda
    timezone: Europe/Berlin
    instructions: >-
      You work at the reception of Erlenbruch Vets, a bilingual practice for small animals. Be kind
      and brief, and answer in the customer's language. Do not diagnose. If you don't know
      something, say so. Only hand over to a colleague when the customer asks for one.

tools:
  - slug: list_free_slots
    title: Free appointment times
    description: Lists the appointment times that are still free on one day.
    endpoint_url: https://api.erlenbruch-vets.example/v2/slots?day={{ day }}
    param_schema:
      - {name: day, description: "The day, YYYY-MM-DD"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: find_patient
    title: Find a pet's record
    description: >-
      Finds a pet's record by the owner's email address. Returns the patient number, the last
      weight and the next appointment with its reference.
    http_method: POST
    read_only: true
    endpoint_url: https://api.erlenbruch-vets.example/v2/patients/search
    parameters:
      type: object
      properties:
        email: {type: string, format: email, description: The owner's email address}
      required: [email]
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: get_vaccination_status
    title: Vaccination status
    description: >-
      Shows which vaccination a pet needs next and when. The patient number is on every invoice,
      or can be found with the record search.
    endpoint_url: https://api.erlenbruch-vets.example/v2/patients/{{ patient_number }}/vaccinations
    param_schema:
      - {name: patient_number, description: "Patient number, e.g. P-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: >-
      The next vaccination for {{ response.pet_name }} is against {{ response.disease }}. It is due
      on {{ response.due }}.

  - slug: book_appointment
    title: Book an appointment
    description: Books a new appointment at the practice. Open to new clients too.
    http_method: POST
    endpoint_url: https://api.erlenbruch-vets.example/v2/appointments
    parameters:
      type: object
      properties:
        owner_name: {type: string, description: The owner's first and last name}
        pet_name: {type: string, description: The animal's name}
        service: {type: string, enum: [checkup, vaccination, dental, claw_trim, microchip]}
        start: {type: string, format: date-time, description: Date and time of the appointment}
      required: [owner_name, pet_name, service, start]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: The appointment is booked. Its reference is {{ response.reference }}.
    approval: customer

  - slug: cancel_appointment
    title: Cancel an appointment
    description: >-
      Cancels an appointment by its reference. The reference is in the confirmation, or can be found
      with the record search.
    http_method: POST
    endpoint_url: https://api.erlenbruch-vets.example/v2/appointments/{{ reference }}/cancel
    param_schema:
      - {name: reference, description: "Appointment reference, e.g. APT-1000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

  - slug: order_diet_food
    title: Order diet food
    description: Orders bags of diet food for a patient, to be collected and paid for at reception.
    http_method: POST
    endpoint_url: https://hooks.erlenbruch-vets.example/food-orders
    parameters:
      type: object
      properties:
        patient_number: {type: string, description: "Patient number, e.g. P-10000"}
        diet: {type: string, enum: [kidney, digestive, weight_control, joint], description: The kind of diet food}
        bags: {type: integer, minimum: 1, maximum: 10, description: Number of bags}
      required: [patient_number, diet, bags]
    secret: not-a-real-secret
    approval: customer

knowledge:
  - title: Opening hours
    text: >-
      We are open Monday to Friday from 8:00 to 18:30 without a lunch break, and on Saturdays from
      9:00 to 13:00. We are closed on Sundays and public holidays.
  - title: Emergencies out of hours
    text: >-
      At night and whenever we are closed, the Rabenhorst Animal Clinic sees emergencies. It is at
      Kiebitzallee 70. Please ring ahead on 030 23125 480.
  - title: Prices of routine visits
    text: >-
      A general check-up costs €43. A vaccination is €67 including the examination, a claw trim is
      €16, and a microchip is €39 including registration.
  - title: Payment and insurance
    text: >-
      Bills are paid on the day, in cash or by card. Bills over €350 can be split into three monthly
      instalments. If your pet is insured, you pay us and claim the money back with our invoice.
  - title: Cancelling or missing an appointment
    text: >-
      Cancelling is free up to 24 hours before the appointment. For later cancellations and missed
      appointments we charge €28.
  - title: Vor einer Operation
    text: >-
      Hunde und Katzen dürfen vor einer Narkose 12 Stunden lang nichts fressen. Wasser ist bis zum
      Morgen erlaubt. Kaninchen und Meerschweinchen dürfen nicht fasten.
  - title: Anfahrt und Parken
    text: >-
      Sie finden uns im Schilfweg 27 in Erlenbruch. Im Hof gibt es fünf kostenlose Parkplätze. Der
      Bus 183 hält an der Haltestelle Alte Ziegelei direkt vor der Tür.
  - title: Reisen mit dem Tier
    text: >-
      Für Reisen in der EU brauchen Hunde und Katzen einen Mikrochip, den EU-Heimtierausweis und eine
      gültige Tollwutimpfung. Die Erstimpfung muss mindestens 21 Tage zurückliegen. Den Ausweis
      stellen wir für 32 € aus.
  - title: Hausbesuche
    text: >-
      Hausbesuche machen wir mittwochs nachmittags im Umkreis von 15 km. Zu den Behandlungskosten
      kommt eine Pauschale von 54 €. Hausbesuche werden telefonisch vereinbart.
  - title: Welche Tiere wir behandeln
    text: >-
      Wir behandeln Hunde, Katzen, Kaninchen, Meerschweinchen und Hamster. Vögel und Reptilien
      behandeln wir nicht. Dafür empfehlen wir die Exotenpraxis Dr. Sandvoss.
