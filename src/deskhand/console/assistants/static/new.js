// Presets a new assistant's time zone to the browser's.
const zone = document.querySelector("#new [name=timezone]");
if (zone) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
