// The part of the service worker that shows a push, and opens what it tells of.

addEventListener("push", (event) => {
  const { title, body, tag, path } = event.data.json();
  event.waitUntil(registration.showNotification(title, { body, tag, data: path, icon: `${STATIC}app/icon-192.png` }));
});

// Always in a window of its own, since an open one may hold a form that is half filled in.
addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(clients.openWindow(event.notification.data));
});
