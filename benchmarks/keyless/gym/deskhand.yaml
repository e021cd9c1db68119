# An invented gym. The scenarios in scenarios.yaml are model-labelled.
version: 1

assistants:
  - name: Kim
    timezone: Europe/Berlin
    instructions: >-
      You help members and visitors of Kestrel Fitness, a neighbourhood gym. Be friendly and brief,
      and answer in the customer's language. If you don't know something, say so. Only hand over to
      a colleague when the customer asks for one.

tools:
  - slug: list_classes
    title: Class timetable
    description: Lists the group classes on a given day, with start times and free places.
    endpoint_url: https://api.kestrelfitness.example/v1/classes?date={{ date }}
    param_schema:
      - {name: date, description: "The day, YYYY-MM-DD"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: find_member
    title: Find a member
    description: Finds a member by email address. Returns the member number, plan and contract end date.
    http_method: POST
    read_only: true
    endpoint_url: https://api.kestrelfitness.example/v1/members/search
    parameters:
      type: object
      properties:
        email: {type: string, format: email, description: The address the member signed up with}
      required: [email]
    auth_type: bearer
    auth_config: {token: not-a-real-token}

  - slug: get_next_payment
    title: Next payment
    description: >-
      Shows the amount and date of a member's next direct debit. The member number is on the
      membership card, or can be found with the member search.
    endpoint_url: https://api.kestrelfitness.example/v1/members/{{ member_number }}/next-payment
    param_schema:
      - {name: member_number, description: "Member number, e.g. KF-10000"}
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: The next payment is €{{ response.amount }} and will be collected on {{ response.date }}.

  - slug: book_class
    title: Book a class
    description: Books a member a place in a group class. Each class runs at most once a day, so no time is needed.
    http_method: POST
    endpoint_url: https://api.kestrelfitness.example/v1/class-bookings
    parameters:
      type: object
      properties:
        member_number: {type: string, description: Member number}
        class_name: {type: string, enum: [yoga, pilates, spinning, boxing, zumba]}
        date: {type: string, format: date, description: Day of the class}
      required: [member_number, class_name, date]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    response_template: Your place is booked. The booking code is {{ response.code }}.
    approval: customer

  - slug: book_trial
    title: Book a trial session
    description: Books a free trial workout with a coach for someone who is not a member yet.
    http_method: POST
    endpoint_url: https://hooks.kestrelfitness.example/trials
    parameters:
      type: object
      properties:
        name: {type: string, description: First and last name}
        start: {type: string, format: date-time, description: Date and time of the session}
      required: [name, start]
    secret: not-a-real-secret
    approval: customer

  - slug: pause_membership
    title: Pause a membership
    description: Freezes a membership for a number of weeks from a given day.
    http_method: POST
    endpoint_url: https://api.kestrelfitness.example/v1/pauses
    parameters:
      type: object
      properties:
        member_number: {type: string, description: Member number}
        start_date: {type: string, format: date, description: First day of the pause}
        weeks: {type: integer, minimum: 1, maximum: 12, description: Length of the pause in weeks}
      required: [member_number, start_date, weeks]
    auth_type: bearer
    auth_config: {token: not-a-real-token}
    approval: customer

knowledge:
  - title: Opening hours
    text: >-
      We are open from 6:00 to 23:00 Monday to Friday, and from 8:00 to 20:00 at weekends and on
      public holidays.
  - title: Membership prices
    text: >-
      Basic is €29 a month and covers the gym floor and group classes. Plus is €47 a month and adds
      the sauna. Students pay €22 a month for Basic with a valid student card. There is no joining fee.
  - title: Day passes and guests
    text: >-
      A day pass costs €14 at the front desk and needs no booking. Plus members may bring one friend
      for free on Sundays.
  - title: Ending a membership
    text: >-
      The minimum term is six months. After that you can leave with 30 days' notice by writing to
      members@kestrelfitness.example.
  - title: Pausing a membership
    text: >-
      You can pause for up to 12 weeks a year, free of charge and without giving a reason. No
      membership fees are due during the pause.
  - title: Sauna
    text: >-
      The sauna is open daily from 10:00 until an hour before closing. It is included in Plus, and
      everyone else pays €7 a visit. Wednesdays are for women only.
  - title: Lockers, showers and towels
    text: >-
      Lockers and showers are free. Lockers open with your membership card and are emptied every
      night. You can hire a towel at the front desk for €3.
  - title: Getting here and parking
    text: >-
      We are at Falkenweg 18, Lindenbrück, next to the Alte Mühle stop on tram 5. Parking in our
      courtyard is free for 150 minutes.
  - title: Minimum age
    text: >-
      You can train with us from the age of 15. Anyone under 18 needs a consent form signed by a
      parent.
  - title: Lost membership card
    text: >-
      If you lose your card, bring photo ID to the front desk. We block the old card and issue a new
      one on the spot for €8.
