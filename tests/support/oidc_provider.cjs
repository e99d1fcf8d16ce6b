// An OpenID Connect provider for the tests. Its own pages would load a font from the internet, so it has plainer ones.

const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

const [folder, port, redirectUri, clientId, clientSecret] = process.argv.slice(2);
const { Provider } = require(folder);

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [redirectUri] }],
  pkce: { required: () => true },
  claims: { openid: ["sub"], email: ["email"], profile: ["name"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, email: `${accountId}@example.com` }) }),
});

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end(`<link rel="icon" href="data:,"><form method="post">
      <input name="name" aria-label="Name at the provider"><button>Go on</button></form>`);
  }
  const accountId = new URLSearchParams(await text(request)).get("name");
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope("openid email profile");
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
createServer((request, response) => (request.url.startsWith("/interaction/") ? signIn : serve)(request, response))
  .listen(Number(port), "127.0.0.1", () => console.log("ready"));
