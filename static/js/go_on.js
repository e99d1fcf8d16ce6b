// Sends the form that waited for a fresh sign-in. The browser itself does, since the answer may be any kind of page.

document.getElementById("held").submit();
