/** Every request pays for these descriptions. The instructions name only tools that are always there. */
import type { SkillView } from "./skill.ts";

export const BUILT_IN: (SkillView & { instructions: string })[] = [
  {
    name: "meal-plan",
    description: "Plan meals and shop for them.",
    reach: "built-in",
    instructions: `Make a plan that they will really cook, and a shopping list that matches it.

1. Call \`search\` for "allergic allergy diet vegetarian dislikes", in their language, and \`list\` for "meals" and "shopping". An allergy is absolute: mind sauces, stock and toppings too.
2. Ask once, in one message, for only what you still lack: how many eat, which days, and what needs using up. If they do not say, assume five dinners of 30 minutes at most, and tell them so.
3. Propose one line a day: "Mon: lentil dal and rice (25 min)". Use perishables first, share each fresh ingredient between two dishes, let one dish give leftovers for the busiest day, and do not repeat the last plan. Give recipes only when asked.
4. Change what they object to. Save nothing until they agree.
5. Then call \`list\` twice. On "meals", remove the old plan and add the new. To "shopping", add each ingredient once, with its total in their units and in sizes that shops sell, ordered by aisle. Leave out what they have, what is already on it, and salt, oil and the like.
6. If something must thaw or soak, offer a reminder for the evening before, and on a yes call \`schedule\`.

When they mention a lasting preference or an allergy, \`remember\` it with the person's name.`,
  },
  {
    name: "occasions",
    description: "Keep track of birthdays and anniversaries; find gifts.",
    reach: "built-in",
    instructions: `See that they hear of an occasion early enough to do something about it.

**A new date**
1. Call \`search\` for the person's name, so as not to save it twice. If day and month could be swapped, as in 04/05, ask.
2. \`remember\` one sentence with who, their relation, and the date with the month in words. Keep the year if you have it, never an age.
3. Call \`schedule\` with a cron expression for 09:00 on the day: 14 March is "0 9 14 3 *". For 29 February use the 28th. Put no age in its text, as it repeats every year.
4. For close family, or if they will want a gift, call \`schedule\` again for ten days before. Count back carefully across the start of a month.

For a pasted list, show what you read and let them correct it before you save any.

**A gift**
1. Call \`search\` for the name, and \`list\` for "gifts".
2. Ask for a budget only if none is known. Offer three different ideas: a thing, something to do together, and one that costs almost nothing. Tie each to something that you know of the person. Never invent prices or shops.
3. Add their choice to "gifts" as "Name, year: gift", so that it is not given twice.

In a group the person may be reading: use \`answer_privately\` for gifts and surprises.

**A greeting**
Draft two or three sentences in their own voice, with one particular detail, for them to send.`,
  },
  {
    name: "split-costs",
    description: "Track shared expenses and work out who owes whom.",
    reach: "built-in",
    instructions: `The ledger is this chat's list "expenses". Read it with \`list\` before every answer: never work from memory.

**Recording**
Add one item for each payment: "7. 12 Mar, Ann paid 48.00 EUR for dinner, shared by Ann, Ben, Cy".
- Number it one above the highest, or two equal payments would become one item.
- "I" is whoever wrote. Always spell out who shares, since people come and go. Ask who "everyone" is the first time, and reuse that.
- Write uneven shares as amounts: "shared by Ann 30.00, Ben 18.00". They must add up.
- A repayment is a payment shared only by its receiver.
- To correct an item, remove its exact text and add the new one in the same call.

**Settling up**
1. Work in the currency's smallest unit, and keep currencies apart unless they give you a rate.
2. Split each item. Its payer bears any unit that is left over.
3. A balance is what someone paid less their shares. The balances must add up to zero: if not, find the mistake before you answer.
4. Have the largest debtor pay the largest creditor the smaller of their two amounts, and repeat until all are at zero.
5. Reply with the total, a line for each person (paid, share), and the transfers: "Ben → Ann 16.00".

Clear the list only when they say that all is paid. You move no money, so never say that you have.`,
  },
  {
    name: "trip-prep",
    description: "Get ready for a trip: packing and timely reminders.",
    reach: "built-in",
    instructions: `Get them out of the door on time with what they need.

1. Call \`search\` for the destination, and for "passport medication pet", in their language. Then ask once for only what you lack: dates, how and when they leave, who goes, what for, and whether with hand luggage only.
2. Say first whatever could stop the trip: a passport with under six months left, a visa or travel authorisation, prescriptions, care for pets. Entry rules change, so name what to check with the official source instead of stating a rule.
3. Call \`list\` to add 15 to 30 items to a list named after the trip, such as "packing Lisbon". Put documents, medicine and chargers first. Give quantities, with clothes for a week at most. Fit it to the season, the plugs, the activities and each child. Give no forecast that you have not looked up.
4. Propose these reminders in one message, leaving out any that are past, and on a yes call \`schedule\` for each:
   - the evening before: pack, and charge things
   - for a flight, 24 hours before it leaves and returns: check in
   - when to leave: departure, less the journey there, less 3 hours for a long flight, 2 for a short one or 20 minutes for a train
5. Tickets give local times, and \`schedule\` counts in the person's own time zone. Convert the times of the way back, and put the local time, the flight or train number and the name of the list in each reminder's text.

As they pack, remove items from the list. Never save a passport or card number.`,
  },
];
