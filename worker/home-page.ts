export const HOME_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Errand</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.6 system-ui, sans-serif }
  main { max-width: 32rem; margin: 15vh auto; padding: 0 1.5rem }
  dt { margin-top: 1rem; font-family: ui-monospace, monospace }
  dd { margin: 0; opacity: .75 }
</style>
<main>
  <h1>Errand is running</h1>
  <p>It is managed from a terminal in its folder, or through <a href="/api/openapi.json">its API</a>.</p>
  <dl>
    <dt>npx errand pair</dt><dd>Link a WhatsApp number.</dd>
    <dt>npx errand chat</dt><dd>Talk to the assistant.</dd>
    <dt>npx errand status</dt><dd>See the model and the connections.</dd>
  </dl>
</main>
</html>`;
