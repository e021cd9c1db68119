"""The one turn that every stack takes: a question, a call of one of ten tools, and an answer."""

INSTRUCTIONS = "You answer for a shop that sells bicycles. Be brief and friendly."
QUESTION = "Hello, where is my order A-1042? It should have been here on Monday."
ARGUMENTS = {"number": "A-1042"}
RECORD = {"number": "A-1042", "status": "shipped", "carrier": "Parcel Post", "due": "Thursday"}
ANSWER = "Your order A-1042 has shipped with Parcel Post, and it should reach you on Thursday."
PARAMETER = "The number, as the customer gave it"
_THINGS = "order invoice refund parcel repair warranty voucher booking product ticket"
TOOLS = {
    f"find_{thing}": f"Use when a customer asks about one {thing}, and has given its number."
    for thing in _THINGS.split()
}
CALLED = "find_order"
