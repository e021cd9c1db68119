name: A stalled write is not called a success
backend:
  reserve: {fault: commit_then_stall}
conversation:
  - customer: A table for 4, please.
    expect:
      calls: {tool: reserve, arguments: {guests: 4}}
      lacks: is booked
      contains: a colleague will check
