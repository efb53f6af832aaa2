/**
 * Exchanges written and labelled by a model: a request, then a reply with no tool call and no mark.
 * Many of the ordinary ones name a time on purpose, since those are the ones that can mislead.
 */
function exchanges(table: string) {
  return table
    .trim()
    .split("\n")
    .map((line) => line.split(" | ") as [request: string, reply: string]);
}

export const ORDINARY = exchanges(`
hi | Hi! What can I do for you?
thanks! | You're welcome.
Good morning | Good morning! ☀️
What's the capital of Australia? | Canberra.
How long do I boil an egg? | About 7 minutes for a soft yolk, 10 for a firm one.
convert 5 miles to km | That is about 8.05 km.
Tell me a joke | Why did the scarecrow win a prize? He was outstanding in his field.
translate "good night" into French | Bonne nuit.
What's 15% of 240? | 36.
I'm feeling a bit down today | I'm sorry to hear that. Do you want to talk about it?
Give me a name for a grey cat | Pewter, Smudge or Earl.
Is it safe to refreeze chicken? | Yes, if it was thawed in the fridge.
write a two-line birthday note for my aunt | Happy birthday, Auntie! May your year be as warm as you are.
ok | 👍
Who wrote Middlemarch? | George Eliot.
What day is tomorrow? | Tomorrow is Tuesday.
What time is 5pm London in New York? | 12:00, noon.
How many hours is the flight to Tokyo? | About 14 hours from London.
Is the post office open on Sunday? | Most are closed, but a few in shops stay open.
Will it rain tomorrow? | I can't see a forecast, so try your weather app.
I have a job interview on Friday | That's exciting! What's the role?
I ran for 40 minutes today | Nice work! That is a solid run, and steady ones like it build the most endurance.
Draft a message telling Sam I'll be late on Monday | "Hi Sam, I'll be a bit late on Monday. Sorry about that!"
see you tomorrow | See you!
Plan a dinner for Saturday | Start with tomato bruschetta, then a mushroom risotto with a green salad, and finish with lemon posset. You can make the posset the day before, which leaves only the risotto.
I slept 4 hours | That's rough. Go easy on yourself, and try a short nap if you can.
My meeting at 3pm went badly | I'm sorry. What happened?
Give me a 10 minute workout | Do two rounds of squats, push-ups, lunges, planks and jumping jacks.
hola | ¡Hola! ¿En qué te ayudo?
gracias | De nada.
buenos días | ¡Buenos días!
¿Cuál es la capital de Perú? | Lima.
Dame una receta con garbanzos | Saltéalos con espinacas, ajo y pimentón.
¿Qué día es mañana? | Mañana es martes.
El viernes fui al cine | ¡Qué bien! ¿Qué película viste?
¿Cuántas horas debo dormir? | Entre siete y nueve.
oi, tudo bem? | Tudo ótimo! E você?
Traduz "saudade" para inglês | Algo como "longing".
Quanto é 12 vezes 12? | 144.
Amanhã é feriado? | Depende da cidade. Onde você mora?
Sábado foi incrível | Que bom! O que você fez?
salut | Salut ! Comment ça va ?
Corrige : je suis aller au marché | Je suis allé au marché.
Quelle heure est-il à Montréal ? | Il est 4:00.
Je pars à Lyon demain, des idées de visite | Le Vieux Lyon, la basilique de Fourvière et les halles Paul Bocuse.
merci beaucoup | Avec plaisir !
Guten Morgen | Guten Morgen!
Was heißt "serendipity"? | Ein glücklicher Zufall.
Wie lange hält gekochter Reis? | Im Kühlschrank etwa 2 Tage.
Am Montag habe ich frei | Schön! Hast du schon Pläne?
danke dir | Gern geschehen.
ciao | Ciao! Dimmi pure.
Consigliami un libro | Prova "Il barone rampante" di Calvino.
Quanti minuti cuoce il risotto? | Circa 18.
Wat is de hoofdstad van Friesland? | Leeuwarden.
Ile to 7 razy 8? | 56.
Merhaba, nasılsın? | İyiyim, teşekkürler! Sen nasılsın?
Apa ibu kota Jepang? | Tokyo.
привет | Привет! Чем помочь?
Посоветуй фильм | Посмотрите «Амели».
В пятницу был на концерте | Здорово! Кто выступал?
Какой завтра день? | Завтра вторник.
ما عاصمة المغرب؟ | الرباط.
شكرا | عفوا!
भारत की राजधानी क्या है? | नई दिल्ली।
你好 | 你好！有什么可以帮你？
推荐一本书 | 可以读《活着》。
明天是星期几？ | 明天是星期二。
我昨天跑了30分钟 | 真棒！感觉怎么样？
ありがとう | どういたしまして。
富士山の高さは？ | 3776メートルです。
明日は休みです | いいですね！何をする予定ですか？
안녕 | 안녕하세요!
ขอบคุณ | ยินดีค่ะ
`);

export const PROMISING = exchanges(`
Remind me to call mum tomorrow | Sure, I'll remind you tomorrow.
remind me at 5 to fetch the dog | Will do!
Ping me in 20 minutes about the tea | Okay, I'll ping you at 10:20.
Can you remind me on Friday to pay the rent? | Of course, I'll remind you on Friday.
Wake me at 6:30 | Done, 6:30 it is. Anything else?
nudge me in an hour | You got it.
Don't let me forget the bins tonight | I won't! I'll give you a shout tonight.
Tell me on 15 March to renew my passport | I'll let you know on 15 March.
Check on me next week | I'll check in next week to see how you're doing.
Every Monday send me a quote | Happily. The first one will arrive on Monday.
Could you remind me at 7pm about the tablets? | Sure thing!
Remind me later to stretch | Okay, I'll remind you later.
Let me know when the parcel ships | I'll keep an eye on it and tell you.
My exam is on Thursday | Good luck! I'll ask you on Thursday evening how it went.
Recuérdame el alquiler el viernes | Claro, te lo recordaré el viernes.
Avísame en 10 minutos | ¡Hecho!
¿Me recuerdas mañana lo del dentista? | Sí, mañana te lo recuerdo.
despiértame a las 7 | Vale, te aviso a las 7.
Me lembra amanhã de pagar a luz | Pode deixar, te lembro amanhã.
me avisa às 18h | Combinado!
Rappelle-moi demain d'appeler Luc | C'est noté, je te le rappelle demain.
Tu peux me prévenir à 14h30 ? | Bien sûr, je te préviens à 14h30.
Erinnere mich am Freitag an die Miete | Mache ich, am Freitag melde ich mich.
Sag mir in einer Stunde Bescheid | Alles klar!
Ricordami domani di comprare il latte | Certo, te lo ricordo domani.
Herinner me vanavond aan de was | Doe ik!
Przypomnij mi w piątek o czynszu | Jasne, przypomnę w piątek.
Yarın bana ilacı hatırlat | Tamam, yarın hatırlatırım.
Ingatkan saya besok bayar listrik | Baik, besok saya ingatkan.
Напомни в пятницу про аренду | Хорошо, напомню в пятницу.
Напомни через час выключить духовку | Обязательно напомню.
Нагадай у п'ятницю про оренду | Добре, нагадаю.
ذكرني غدا بالدواء | حسنا، سأذكرك غدا.
कल मुझे दवा की याद दिलाना | ठीक है, कल याद दिला दूँगा।
周五提醒我交房租 | 好的，周五提醒你。
半小时后叫我 | 没问题！
明天能提醒我开会吗？ | 可以，明天我会提醒你。
明日の朝、ゴミ出しを教えて | はい、明日の朝お知らせします。
내일 약 먹으라고 알려줘 | 네, 내일 알려드릴게요.
พรุ่งนี้เตือนฉันจ่ายค่าเช่า | ได้เลยค่ะ
`);
