// Where events are sent: an MQTT broker, and webhooks.

import { button } from "../shared/actions.js";
import { call } from "../shared/api.js";
import { ask } from "../shared/dialogs.js";
import { badge, element, fill, note } from "../shared/dom.js";
import { field, input } from "../shared/fields.js";
import { handOver } from "../shared/handover.js";
import { card, cardList, listView } from "../shared/lists.js";
import { repeat } from "../shared/tasks.js";

const STATES = {
  off: { label: "Off" },
  connecting: { label: "Connecting", tone: "hint" },
  connected: { label: "Connected", tone: "good" },
  offline: { label: "Offline", tone: "bad" },
  unknown: { label: "State unknown", tone: "bad" },
};
const STATE_INTERVAL = 2000;

export function connectionsView(root, { signal }) {
  const parts = listView(root, {
    title: "Connections",
    lead: "Each visit to a door or a camera is sent to these, with the person's name but never a picture.",
  });
  const [state, detail] = [element("span", { role: "status" }), element("p")];
  const readBroker = () => call("GET", "mqtt", { signal });
  const changing = cardList(parts, async () => {
    const [broker, { webhooks }] = await Promise.all([readBroker(), call("GET", "webhooks", { signal })]);
    showState(broker);
    return [brokerCard(broker), ...webhooks.map(webhookCard)];
  });
  parts.tools.append(button("Add a webhook", changing(addWebhook)));

  function showState(broker) {
    if (state.textContent !== STATES[broker.state].label) fill(state, badge(STATES[broker.state]));
    detail.textContent = broker.detail ?? "";
  }

  function brokerCard({ url, from_command_line: fixed }) {
    const turnOff = () =>
      ask({
        title: "Turn MQTT off?",
        content: ["Home Assistant and other listeners get no more events."],
        action: "Turn off",
        danger: true,
        submit: () => call("DELETE", "mqtt"),
      });
    return card({
      title: "MQTT",
      badges: [state],
      details: [
        element("p", {}, url ?? "With a broker, each camera and door appears in Home Assistant by itself."),
        detail,
        fixed && note("This broker was given to sidelight serve with --mqtt, and can be changed only there."),
      ],
      actions: [
        !fixed &&
          button(url ? "Change the broker" : "Connect a broker", changing(setBroker), url ? "" : "primary"),
        !fixed && url && button("Turn off", changing(turnOff), "danger"),
      ],
    });
  }

  function webhookCard({ id, url, problem }) {
    const remove = () =>
      ask({
        title: "Remove this webhook?",
        content: [url],
        action: "Remove",
        danger: true,
        submit: () => call("DELETE", `webhooks/${id}`),
      });
    return card({
      title: "Webhook",
      badges: [problem && badge({ label: "Failing", tone: "bad" })],
      details: [element("p", {}, url), problem && note(problem)],
      actions: [button("Remove", changing(remove), "danger")],
    });
  }

  repeat(STATE_INTERVAL, signal, () =>
    readBroker().then(showState, (error) => showState({ state: "unknown", detail: error.message })),
  );
}

/** Asks for an address, and sends it to the server. */
function askForAddress({ title, example, help, method, path }) {
  const url = input("", { required: true, inputMode: "url", placeholder: example });
  const submit = () => call(method, path, { json: { url: url.value.trim() } });
  return ask({ title, content: [field("Address", url, help)], action: "Save", submit });
}

function setBroker() {
  return askForAddress({
    title: "The MQTT broker",
    example: "mqtt://user:password@192.168.1.10:1883",
    help: "Use mqtts:// for TLS. The password is never shown again.",
    method: "PUT",
    path: "mqtt",
  });
}

async function addWebhook() {
  const made = await askForAddress({
    title: "Add a webhook",
    example: "https://example.org/hooks/door",
    help: "Each event is posted to it as signed JSON.",
    method: "POST",
    path: "webhooks",
  });
  if (!made) return false;
  return handOver({
    title: "The webhook's secret",
    explanation: "Copy it now, as it is not shown again. The receiver checks each event's signature with it.",
    label: "Secret",
    text: made.secret,
  });
}
