// The floor for chatbench: a Telegram bot that stores nothing and checks nothing.
// Usage: node chatbench.mjs --phases warm,new,burst,restart -- node floor.mjs

const {
  TELEGRAM_API_ROOT = "http://127.0.0.1:18081",
  OPENAI_BASE_URL = "http://127.0.0.1:18082/v1",
} = process.env;

async function post(url, body) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json();
}

const telegram = (method, body) => post(`${TELEGRAM_API_ROOT}/bot1:x/${method}`, body);

async function answer({ chat, text }) {
  const { choices } = await post(`${OPENAI_BASE_URL}/chat/completions`, {
    messages: [{ role: "user", content: text }],
  });
  await telegram("sendMessage", { chat_id: chat.id, text: choices[0].message.content });
}

for (let offset = 0; ;) {
  const { result } = await telegram("getUpdates", { offset, timeout: 30 });
  for (const update of result) {
    offset = update.update_id + 1;
    void answer(update.message);
  }
}
