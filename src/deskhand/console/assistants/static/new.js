const zone = document.querySelector("#new [name=timezone]");
if (zone) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
