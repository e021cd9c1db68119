// Shows the secret in a form's answer, with the focus on the button that copies it.
document.addEventListener("sent", ({ detail }) => {
  if (!detail.secret) return;
  const place = document.getElementById("secret");
  place.innerHTML = detail.secret;
  place.hidden = false;
  place.querySelector("[data-copy]").focus();
});
