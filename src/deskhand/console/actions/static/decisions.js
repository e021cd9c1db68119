// A decided card makes way for the next, which must not get the second half of a double click.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".decision button")) event.preventDefault();
});

// Nor may it inherit the focus, and with it a second Enter.
document.addEventListener("submit", ({ target, submitter }) => {
  if (target.closest(".decision")) submitter?.blur();
});
